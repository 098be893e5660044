package chunkfold

// #include "binding.h"
import "C"

import (
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// The room that a handle starts with. Each part doubles when it is full, up to its limit.
const (
	firstBytes   = 2048
	firstBlocks  = 4
	firstScratch = 2048
)

// kind holds the functions in which streams, decoders, checkers and tool sets differ.
type kind struct {
	size   func(room *C.chunkfold_config, size *C.size_t) status
	init   func(memory words, room *C.chunkfold_config) status
	resume func(memory, from words) status
	setUp  func(h *handle, config Config) error
}

// words is the memory of a C handle. The library keeps no pointer to it, so the collector owns it.
type words []uint64

func (w words) first() unsafe.Pointer         { return unsafe.Pointer(&w[0]) }
func (w words) size() C.size_t                { return C.size_t(len(w)) * 8 }
func (w words) stream() *C.chunkfold_stream   { return (*C.chunkfold_stream)(w.first()) }
func (w words) decoder() *C.chunkfold_decoder { return (*C.chunkfold_decoder)(w.first()) }
func (w words) checker() *C.chunkfold_checker { return (*C.chunkfold_checker)(w.first()) }

// handle is a C handle that grows. Its mutex guards every field, and every view into its memory.
type handle struct {
	mutex sync.Mutex
	words
	pins                        // of arguments
	viewPin      runtime.Pinner // of the memory, and never of a copy that it has outgrown
	kind         *kind
	room, limits C.chunkfold_config

	// ended says that the host has ended the reply, and hostFailure is the first that it gave.
	ended       bool
	hostFailure *Failure

	idleTimeout  time.Duration
	responseBody io.ReadCloser // of the response that was set, until Chunks has read it
}

// owner points to a handle, so that a copy of a public type shares the lock as well as the memory.
type owner struct{ handle atomic.Pointer[handle] }

// open gives the owner a handle, unless it has one.
func (o *owner) open(kind *kind, config Config) error {
	limits, err := config.limits()
	if err != nil {
		return err
	}
	room := limits
	room.max_bytes = min(limits.max_bytes, firstBytes)
	room.max_blocks = min(limits.max_blocks, firstBlocks)
	room.max_scratch = min(limits.max_scratch, firstScratch)
	if config.Keep == KeepNothing {
		room.max_bytes, room.max_blocks = 0, 0
		room.max_scratch = min(limits.max_scratch, C.CHUNKFOLD_METER_BYTES)
	}
	h := &handle{kind: kind, limits: limits, idleTimeout: config.IdleTimeout}
	h.mutex.Lock()
	defer h.unlock()
	if err := errorOf(h.moveTo(room)); err != nil {
		return err
	}
	if err := kind.setUp(h, config); err != nil {
		return err
	}
	o.handle.CompareAndSwap(nil, h)
	return nil
}

// lock must be followed by unlock. An owner that is a zero value gets the default config.
func (o *owner) lock(kind *kind) *handle {
	h := o.handle.Load()
	for ; h == nil; h = o.handle.Load() {
		if err := o.open(kind, Config{}); err != nil {
			panic(err) // The library does not match its header.
		}
	}
	h.mutex.Lock()
	return h
}

func (h *handle) unlock() {
	h.Unpin()
	h.viewPin.Unpin()
	h.mutex.Unlock()
}

// viewed lets the library hand out views of the memory, which last until unlock.
func (h *handle) viewed() *handle {
	h.viewPin.Pin(h.first())
	return h
}

func (h *handle) moveTo(room C.chunkfold_config) status {
	var size C.size_t
	if result := h.kind.size(&room, &size); result != statusOK {
		return result
	}
	memory := make(words, (size+7)/8)
	h.viewPin.Unpin()
	h.viewPin.Pin(memory.first())
	result := h.kind.init(memory, &room)
	if result == statusOK && h.words != nil {
		result = h.kind.resume(memory, h.words)
	}
	if result == statusOK {
		h.words, h.room = memory, room
	}
	return result
}

// grew says whether the result was a lack of room, which has now been made.
func (h *handle) grew(result status) bool {
	room := h.room
	switch result {
	case C.CHUNKFOLD_FULL_BYTES:
		room.max_bytes = min(max(2*room.max_bytes, 1), h.limits.max_bytes)
	case C.CHUNKFOLD_FULL_BLOCKS:
		room.max_blocks = min(max(2*room.max_blocks, 1), h.limits.max_blocks)
	case C.CHUNKFOLD_FULL_SCRATCH:
		room.max_scratch = min(max(2*room.max_scratch, 1), h.limits.max_scratch)
	default:
		return false
	}
	return room != h.room && h.moveTo(room) == statusOK
}

// growing repeats a call that takes a whole chunk or none of it, until that fits or a limit is hit.
func (h *handle) growing(call func() status) status {
	for {
		if result := call(); !h.grew(result) {
			return result
		}
	}
}

// taking is growing for a call that takes some of the input. It gives what is left.
func (h *handle) taking(input []byte, call func(rest []byte) (C.size_t, status)) ([]byte, status) {
	for {
		taken, result := call(input)
		input = input[taken:]
		if !h.grew(result) {
			return input, result
		}
	}
}
