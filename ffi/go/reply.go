package chunkfold

// #include "binding.h"
import "C"

import "encoding/json"

// Blocks gives the kept blocks, open or closed, in first-seen order. A max-tokens finish drops
// every tool call.
func (s *Stream) Blocks() []Block {
	h := s.lock()
	defer h.unlock()
	return h.blocks()
}

// InterruptedBlocks gives what is worth keeping of a cancelled reply: the text and reasoning that
// is not blank.
func (s *Stream) InterruptedBlocks() []Block {
	h := s.lock()
	defer h.unlock()
	return h.collect(func(cursor *C.size_t, out *C.chunkfold_block) status {
		return C.chunkfold_stream_next_interrupted_block(h.stream(), cursor, out)
	})
}

func (h *handle) blocks() []Block {
	return h.collect(func(cursor *C.size_t, out *C.chunkfold_block) status {
		return C.chunkfold_stream_next_block(h.stream(), cursor, out)
	})
}

// collect never gives nil, whose JSON would not be an array.
func (h *handle) collect(next func(cursor *C.size_t, out *C.chunkfold_block) status) []Block {
	h.viewed()
	blocks := []Block{}
	var cursor C.size_t
	out := C.chunkfold_block{size: C.sizeof_chunkfold_block}
	for next(&cursor, &out) == statusOK {
		blocks = append(blocks, *blockOf(&out))
	}
	return blocks
}

// Block gives the block with this index, kept or not, or nil. It copies the whole block, so a live
// display should use [Stream.TextFrom] instead.
func (s *Stream) Block(index int64) *Block {
	h := s.lock()
	defer h.unlock()
	out := C.chunkfold_block{size: C.sizeof_chunkfold_block}
	if C.chunkfold_stream_block(h.viewed().stream(), C.int64_t(index), &out) != statusOK {
		return nil
	}
	return blockOf(&out)
}

// TextFrom gives a block's text, or a call's arguments, from a byte offset on. It copies only that,
// so a display that passes the length of what it has pays for each delta once.
//
// Deltas only lengthen the text. A block-end may replace it, and comes with the whole block.
func (s *Stream) TextFrom(index int64, offset int) string {
	h := s.lock()
	defer h.unlock()
	out := C.chunkfold_block{size: C.sizeof_chunkfold_block}
	C.chunkfold_stream_block(h.viewed().stream(), C.int64_t(index), &out)
	if out.kind == C.CHUNKFOLD_BLOCK_TOOL_CALL {
		return stringFrom(out.arguments, offset)
	}
	return stringFrom(out.text, offset)
}

// Preview gives a copy of a call's arguments so far, closed into valid JSON, or "" if the index has
// no call. Show it; never run it. After each delta, use [Stream.PreviewFrom] instead.
func (s *Stream) Preview(index int64) string {
	arguments, closers := s.PreviewFrom(index, 0)
	return arguments + closers
}

// PreviewFrom is to [Stream.Preview] as [Stream.TextFrom] is to a block. Append more to what it gave
// before, and pass that length as the next offset. The closers, such as `"}`, make it valid JSON.
func (s *Stream) PreviewFrom(index int64, offset int) (more, closers string) {
	h := s.lock()
	defer h.unlock()
	out := C.chunkfold_preview{size: C.sizeof_chunkfold_preview}
	C.chunkfold_stream_preview(h.viewed().stream(), C.int64_t(index), &out)
	return stringFrom(out.arguments, offset), C.GoString(&out.closers[0])
}

// Identity gives the provider's id for the reply and its model, each "" until an event has given it.
func (s *Stream) Identity() (id, model string) {
	h := s.lock()
	defer h.unlock()
	var idView, modelView C.chunkfold_str
	C.chunkfold_stream_identity(h.viewed().stream(), &idView, &modelView)
	return stringOf(idView), stringOf(modelView)
}

// Usage gives the usage so far, or nil.
func (s *Stream) Usage() *Usage {
	h := s.lock()
	defer h.unlock()
	out := C.chunkfold_usage{size: C.sizeof_chunkfold_usage}
	if C.chunkfold_stream_usage(h.stream(), &out) != statusOK {
		return nil
	}
	return usageOf(&out)
}

// Finish gives the last finish, or nil. To learn whether the reply can be used, ask
// [Stream.Outcome] instead.
func (s *Stream) Finish() *Finish {
	h := s.lock()
	defer h.unlock()
	var kind C.chunkfold_str
	failure := C.chunkfold_failure{size: C.sizeof_chunkfold_failure}
	if C.chunkfold_stream_finish(h.viewed().stream(), &kind, &failure) != statusOK {
		return nil
	}
	return &Finish{FinishKind(stringOf(kind)), failureOf(&failure)}
}

// ReplayState gives what the provider needs back with the kept blocks, or nil.
func (s *Stream) ReplayState() json.RawMessage {
	h := s.lock()
	defer h.unlock()
	return h.replayState()
}

func (h *handle) replayState() json.RawMessage {
	text, result := written(func(buffer *C.char, capacity C.size_t, length *C.size_t) status {
		return C.chunkfold_stream_write_replay_state(h.stream(), buffer, capacity, length)
	})
	if result != statusOK {
		return nil
	}
	return text
}

// Violations gives the first few. [Stream.Progress] counts them all.
func (s *Stream) Violations() []Violation {
	h := s.lock()
	defer h.unlock()
	return violations(func(position C.size_t, out C.chunkfold_violation) (C.chunkfold_violation, status) {
		result := C.chunkfold_stream_violation(h.stream(), position, &out)
		return out, result
	})
}

// Progress is how far a stream has come.
type Progress struct {
	Ended          bool // whether it takes no more chunks, as after a provider's terminal marker
	ContentLen     int  // what counts against MaxBytes
	SeenCount      int  // what counts against MaxBlocks
	ChunkCount     uint64
	ViolationCount uint64
}

// Progress gives how far the stream has come.
func (s *Stream) Progress() Progress {
	h := s.lock()
	defer h.unlock()
	out := C.chunkfold_progress{size: C.sizeof_chunkfold_progress}
	C.chunkfold_stream_progress(h.stream(), &out)
	return Progress{out.ended != 0, int(out.content_len), int(out.seen_count), uint64(out.chunk_count), uint64(out.violation_count)}
}
