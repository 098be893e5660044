package chunkfold

// #include "binding.h"
import "C"

import "unsafe"

// DetectFormat tells the format from the first bytes of a body; whole says that no more will come.
// If needsInput, ask again with a longer start of the same body. Otherwise an empty format is a body
// of no known format. An error, a web page or an empty body gives a dialect, as all of them fail on
// it in the same way.
func DetectFormat(start []byte, whole bool) (format Format, needsInput bool) {
	var (
		isWhole C.uint8_t
		number  C.chunkfold_format
		name    C.chunkfold_str
	)
	if whole {
		isWhole = 1
	}
	result := C.chunkfold_format_detect(unsafe.Pointer(unsafe.SliceData(start)), C.size_t(len(start)), isWhole, &number)
	C.chunkfold_format_name(number, &name)
	return Format(stringOf(name)), result == C.CHUNKFOLD_NEEDS_INPUT
}
