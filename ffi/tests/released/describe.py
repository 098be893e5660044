"""Prints a library's ABI as C sees it, for abidiff: describe.py LIBRARY [RELEASED.abi]

The library needs full debug information. Rust's modules and the insides of handles are left out.
With a released description, so are the fields that its growable structs have gained at their ends.
"""

import subprocess
import sys
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement


def is_growable(struct: Element) -> bool:
    first = struct.find("data-member[@layout-offset-in-bits='0']/var-decl")
    return first is not None and first.get("name") == "size"


class Description:
    def __init__(self, whole: Element, released_bits: dict[str, int]) -> None:
        self.types = {it.attrib["id"]: it for it in whole.iterfind(".//*[@id]")}
        self.released_bits = released_bits
        self.copied: set[str] = set()
        self.root = Element("abi-corpus", whole.attrib)
        self.root.extend(whole.findall("elf-function-symbols"))
        self.unit = SubElement(self.root, "abi-instr", {"address-size": "64", "path": "chunkfold"})
        functions = whole.findall(".//function-decl[@elf-symbol-id]")
        if len(functions) != len(whole.findall(".//elf-symbol")):
            sys.exit("the library lacks debug information for some of its functions")
        for function in sorted(functions, key=lambda it: it.attrib["name"]):
            self.add(function)

    def add(self, element: Element) -> None:
        for part in element.iterfind(".//*[@type-id]"):
            self.add_type(part.attrib["type-id"])
        if "type-id" in element.attrib:
            self.add_type(element.attrib["type-id"])
        self.unit.append(element)

    def add_type(self, key: str) -> None:
        if key in self.copied:
            return
        self.copied.add(key)
        found = self.types[key]
        name = found.get("name", "")
        if found.tag == "class-decl" and is_growable(found):
            self.drop_trailing_fields(found)
        elif found.tag in ("class-decl", "enum-decl") and name != "chunkfold_str":
            opaque = {"name": name, "id": key, "is-struct": "yes", "is-declaration-only": "yes"}
            found = Element("class-decl", opaque)
        for method in found.findall("member-function"):
            found.remove(method)
        self.add(found)

    def drop_trailing_fields(self, struct: Element) -> None:
        bits = int(struct.attrib["size-in-bits"])
        bits = min(bits, self.released_bits.get(struct.attrib["name"], bits))
        struct.set("size-in-bits", str(bits))
        for field in struct.findall("data-member"):
            if int(field.attrib["layout-offset-in-bits"]) >= bits:
                struct.remove(field)


def main(library: str, *released: str) -> None:
    flags = ["--no-show-locs", "--no-corpus-path", "--drop-undefined-syms"]
    whole = ElementTree.fromstring(subprocess.check_output(["abidw", *flags, library]))
    bits = {
        struct.attrib["name"]: int(struct.attrib["size-in-bits"])
        for path in released
        for struct in ElementTree.parse(path).iterfind(".//class-decl[@size-in-bits]")
    }
    root = Description(whole, bits).root
    ElementTree.indent(root)
    print(ElementTree.tostring(root, encoding="unicode").replace('"', "'").replace(" />", "/>"))


if __name__ == "__main__":
    main(*sys.argv[1:])
