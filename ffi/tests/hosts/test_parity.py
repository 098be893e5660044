"""C and C++ give what the command line in $CHUNKFOLD_CLI gives."""

import json
import os
import subprocess
import unittest

from support import DIALECTS, FURTHER, QUIRKS, RECORDED, needs_recorded, run

CLI = os.environ["CHUNKFOLD_CLI"]
BODIES = [".sse", ".body"]


def parse(lines):
    return [json.loads(line) for line in lines.split("\n") if line]


class Parity(unittest.TestCase):
    def compare(self, folder, dialects, piece_lens):
        for dialect in dialects:
            files = sorted(it for it in (folder / dialect).iterdir() if it.suffix in BODIES)
            self.assertTrue(files)
            command = [CLI, "assemble", "--json", "--from", dialect, *files]
            reports = parse(
                subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout.decode()
            )
            self.assertEqual(len(reports), len(files))
            for program in ["report-c", "report-cpp"]:
                for piece_len in piece_lens:
                    self.compare_one(reports, program, dialect, piece_len, *files)

    def compare_one(self, reports, *command):
        status, text, errors = run(*command)
        self.assertEqual((status, errors), (0, ""))
        twice = [report for report in reports for _ in range(2)]
        for number, (wanted, got) in enumerate(zip(twice, parse(text), strict=True)):
            # Each second stream is given chunks, which cannot take back a call that is withdrawn.
            if number % 2 == 1 and len(got["blocks"]) > len(wanted["blocks"]):
                self.assertEqual(got["outcome"]["kind"], "failed")
                continue
            unprinted = {key: wanted[key] for key in ["source", "violations"]}
            with self.subTest(command[:3], source=wanted["source"]):
                self.assertEqual(got | unprinted, wanted)

    def test_every_quirk(self):
        self.compare(QUIRKS, DIALECTS + FURTHER, ["1", "4096"])

    @needs_recorded
    def test_every_recorded_stream(self):
        self.compare(RECORDED, DIALECTS, ["61"])
        self.compare(RECORDED.with_name("recorded-native"), FURTHER, ["61"])
