package chunkfold

// #include "binding.h"
import "C"

// EscapeCallID gives a call's id as the dialect can take it. One with characters that the dialect
// refuses is escaped, and one that is too long is hashed. Any other stays.
func EscapeCallID(id string, to Format) string {
	var format C.chunkfold_format
	C.chunkfold_format_from_name(argument(string(to)), &format)
	return rewritten(id, func(buffer *C.char, capacity C.size_t, length *C.size_t) status {
		return C.chunkfold_escape_call_id(argument(id), format, buffer, capacity, length)
	})
}

// RestoreCallID gives the id that an escaped one was made from. Any other stays.
func RestoreCallID(id string) string {
	return rewritten(id, func(buffer *C.char, capacity C.size_t, length *C.size_t) status {
		return C.chunkfold_restore_call_id(argument(id), buffer, capacity, length)
	})
}

func rewritten(id string, write func(*C.char, C.size_t, *C.size_t) status) string {
	if text, result := written(write); result == statusOK {
		return string(text)
	}
	return id
}
