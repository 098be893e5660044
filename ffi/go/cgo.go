package chunkfold

// The functions named below are called for each write or chunk. The directives let their arguments
// stay on the stack.

/*
#cgo noescape chunkfold_stream_feed
#cgo nocallback chunkfold_stream_feed
#cgo noescape chunkfold_stream_push
#cgo nocallback chunkfold_stream_push
#cgo noescape chunkfold_stream_step
#cgo nocallback chunkfold_stream_step
#cgo noescape chunkfold_stream_latest_violation
#cgo nocallback chunkfold_stream_latest_violation
#cgo noescape chunkfold_decoder_decode
#cgo nocallback chunkfold_decoder_decode
#cgo noescape chunkfold_checker_push
#cgo nocallback chunkfold_checker_push
#cgo noescape chunkfold_checker_latest_violation
#cgo nocallback chunkfold_checker_latest_violation
#include "binding.h"
*/
import "C"

import (
	"errors"
	"math"
	"runtime"
	"strings"
	"time"
	"unsafe"
)

// ErrEnded is the error of input to a stream that has ended.
var ErrEnded = errors.New("chunkfold: the stream has ended")

type status = C.chunkfold_status

const statusOK status = C.CHUNKFOLD_OK

func errorOf(result status) error {
	switch result {
	case statusOK:
		return nil
	case C.CHUNKFOLD_ENDED:
		return ErrEnded
	}
	message := C.GoString(C.chunkfold_status_message(result))
	switch result {
	case C.CHUNKFOLD_FULL_BYTES, C.CHUNKFOLD_FULL_BLOCKS, C.CHUNKFOLD_FULL_SCRATCH, C.CHUNKFOLD_LIMIT:
		return &Failure{Code: CodeLimitExceeded, Message: message}
	}
	return errors.New("chunkfold: " + message)
}

// pins holds Go memory in place while a C struct points to it, as cgo demands.
type pins struct{ runtime.Pinner }

func (p *pins) view(text string) C.chunkfold_str {
	view := argument(text)
	if view.ptr != nil {
		p.Pin(view.ptr)
	}
	return view
}

// argument is a view that needs no pin, as it is passed by value.
func argument(text string) C.chunkfold_str {
	if text == "" {
		return C.chunkfold_str{}
	}
	return C.chunkfold_str{ptr: (*C.char)(unsafe.Pointer(unsafe.StringData(text))), len: C.size_t(len(text))}
}

// wording is view for text that is only shown, where a stray byte should not be an error.
func (p *pins) wording(text string) C.chunkfold_str {
	return p.view(strings.ToValidUTF8(text, "\uFFFD"))
}

func (p *pins) buffer(capacity int) (*C.char, C.size_t) {
	first := &make([]C.char, capacity)[0]
	p.Pin(first)
	return first, C.size_t(capacity)
}

func pinned[T any](p *pins, value T) *T {
	p.Pin(&value)
	return &value
}

func wordings[T ~string](p *pins, texts []T) (*C.chunkfold_str, C.size_t) {
	if len(texts) == 0 {
		return nil, 0
	}
	views := make([]C.chunkfold_str, len(texts))
	for at, text := range texts {
		views[at] = p.wording(string(text))
	}
	p.Pin(&views[0])
	return &views[0], C.size_t(len(views))
}

func stringOf(view C.chunkfold_str) string { return stringFrom(view, 0) }

// stringFrom copies only what lies from the offset on, which is kept within the view.
func stringFrom(view C.chunkfold_str, offset int) string {
	all := unsafe.Slice((*byte)(unsafe.Pointer(view.ptr)), view.len)
	return string(all[min(max(offset, 0), len(all)):])
}

// bytesOf gives nil for an empty view.
func bytesOf(view C.chunkfold_str) []byte {
	return append([]byte(nil), unsafe.Slice((*byte)(unsafe.Pointer(view.ptr)), view.len)...)
}

// readable gives bytes whose first one has an address. Only when cgo sees &bytes[0] does it leave
// unchecked the object around them, which may well hold pointers.
func readable(bytes []byte) []byte {
	if len(bytes) == 0 {
		return noBytes[:]
	}
	return bytes
}

var noBytes [1]byte

// written gives what write puts in a buffer, which grows until that fits.
func written(write func(buffer *C.char, capacity C.size_t, length *C.size_t) status) ([]byte, status) {
	for capacity := 256; ; capacity *= 4 {
		buffer := make([]byte, capacity)
		var length C.size_t
		result := write((*C.char)(unsafe.Pointer(&buffer[0])), C.size_t(capacity), &length)
		if result != C.CHUNKFOLD_BUFFER_TOO_SMALL {
			return buffer[:length], result
		}
	}
}

// clamp keeps a number that is too large for C from wrapping round to a valid one.
func clamp[To ~uint16 | ~uint32, From ~int | ~int64](number From) To {
	return To(min(uint64(number), uint64(^To(0))))
}

// milliseconds rounds up, so that a short delay does not turn into none.
func milliseconds(delay time.Duration) int64 {
	if delay <= 0 {
		return 0
	}
	return (delay - 1).Milliseconds() + 1
}

func durationOf[T ~uint32 | ~uint64](ms T) time.Duration {
	return time.Duration(min(uint64(ms), math.MaxInt64/uint64(time.Millisecond))) * time.Millisecond
}
