package chunkfold

// #include "binding.h"
import "C"

import (
	"cmp"
	"context"
	"io"
	"iter"
	"net/http"
	"unsafe"
)

// Stream decodes, checks and assembles one reply. It starts small, and grows to its limits.
//
// Give it a body with [Stream.Write] or [Stream.Chunks], or typed chunks with [Stream.Push]. Their
// errors are safe to ignore, as the [Outcome] accounts for them, and what was assembled stays
// readable. The zero value has the default [Config].
type Stream struct{ owner owner }

var streamKind = &kind{
	size: func(room *C.chunkfold_config, size *C.size_t) status { return C.chunkfold_stream_size(room, size) },
	init: func(memory words, room *C.chunkfold_config) status {
		return C.chunkfold_stream_init(memory.first(), memory.size(), C.CHUNKFOLD_VERSION, room, new(*C.chunkfold_stream))
	},
	resume: func(memory, from words) status { return C.chunkfold_stream_resume_from(memory.stream(), from.stream()) },
	setUp: func(h *handle, config Config) error {
		if config.ReadPastDamage {
			C.chunkfold_stream_read_past_damage(h.stream(), 1)
		}
		if config.HandChunksOn {
			C.chunkfold_stream_hand_chunks_on(h.stream(), 1)
		}
		guard := C.chunkfold_stream_set_guard(h.stream(), C.chunkfold_guard(config.Guard))
		return cmp.Or(
			require(guard == statusOK, "Guard", "must be one of the Guard constants"),
			config.applyKeep(func(keep C.chunkfold_keep) status { return C.chunkfold_stream_set_keep(h.stream(), keep) }),
			config.Markup.apply(func(markup C.chunkfold_markup) status { return C.chunkfold_stream_set_markup(h.stream(), markup) }),
			h.applyMarkupTools(config, func(tools *C.chunkfold_tools) status { return C.chunkfold_stream_set_markup_tools(h.stream(), tools) }),
			config.applyAllow(func(rule C.chunkfold_str) status { return C.chunkfold_stream_allow(h.stream(), rule) }),
		)
	},
}

// NewStream makes a stream. A bad config gives an [*InvalidField].
func NewStream(config Config) (*Stream, error) {
	s := new(Stream)
	if err := s.owner.open(streamKind, config); err != nil {
		return nil, err
	}
	return s, nil
}

// NewMeter makes a stream that keeps nothing of a provider's reply. It gives the usage, the finish
// and the outcome of a reply of any length in a few kilobytes, and hands out no call.
func NewMeter(format Format) (*Stream, error) {
	return NewStream(Config{Format: format, Keep: KeepNothing})
}

func (s *Stream) lock() *handle { return s.owner.lock(streamKind) }

// SetResponse notes a response's status, its request id, and its Retry-After, Retry-After-Ms and
// X-Should-Retry, for a failure to carry. Call it before any bytes. An error status fails the
// stream, classified with as much of the body as arrives.
func (s *Stream) SetResponse(response *http.Response) {
	h := s.lock()
	defer h.unlock()
	facts := h.response(response)
	h.responseBody = bodyOf(response)
	C.chunkfold_stream_set_response(h.stream(), &facts)
}

// Write takes the next piece of the body, of any size. It allocates only to grow.
//
// A bad body is no error here: it shows in the outcome. Bytes after the reply's own end are taken
// and ignored. A limit gives a [*Failure] with [CodeLimitExceeded]. After End, Cancel or Fail, the
// error is [ErrEnded].
func (s *Stream) Write(bytes []byte) (int, error) {
	h := s.lock()
	defer h.unlock()
	if h.ended {
		return 0, ErrEnded
	}
	rest, result := h.feed(bytes)
	return len(bytes) - len(rest), errorOf(result)
}

// WriteMessage is as Write, for one whole message of a WebSocket. An event that is unfinished at its
// end fails the stream with [CodeMalformedResponse], and is never joined to the next message.
func (s *Stream) WriteMessage(message []byte) error {
	h := s.lock()
	defer h.unlock()
	if h.ended {
		return ErrEnded
	}
	_, result := h.feed(message)
	if result == statusOK {
		C.chunkfold_stream_end_message(h.stream())
		_, result = h.feed(nil)
	}
	return errorOf(result)
}

func (h *handle) feed(bytes []byte) ([]byte, status) {
	return h.taking(bytes, func(rest []byte) (taken C.size_t, result status) {
		input := readable(rest)
		result = C.chunkfold_stream_feed(h.stream(), unsafe.Pointer(&input[0]), C.size_t(len(rest)), &taken)
		return taken, result
	})
}

// Chunks reads a body to the reply's end, and yields each chunk once it is assembled. A block-end
// comes with its whole block.
//
// When the loop is over, the stream has ended: read its [Stream.Outcome]. A read error fails it as
// [TransportFailure] says. Cancelling ctx, or leaving the loop before the finish, cancels it. Only
// [Config.IdleTimeout] or the body itself can stop a Read that is blocked, as the body of a request
// made with ctx does.
//
// After the reply's end, the rest of a response's body is read and dropped, so that its connection
// can be used again. If that takes over 250 ms or 256 KiB, the body is closed instead.
func (s *Stream) Chunks(ctx context.Context, body io.Reader) iter.Seq[Chunk] {
	return func(yield func(Chunk) bool) {
		readChunks(ctx, body, s, yield)
		s.End()
	}
}

// MessageChunks is as Chunks, for the messages of a WebSocket, each taken as by [Stream.WriteMessage].
// next gives the next one, or [io.EOF] once the socket has closed. It is not called after the reply's
// end, so the socket can serve another. [Config.IdleTimeout] does not apply.
func (s *Stream) MessageChunks(ctx context.Context, next func() ([]byte, error)) iter.Seq[Chunk] {
	return func(yield func(Chunk) bool) {
		readMessages(ctx, next, s, yield)
		s.End()
	}
}

func (s *Stream) step(bytes []byte) (rest []byte, chunk Chunk, result status) {
	h := s.lock()
	defer h.unlock()
	out := C.chunkfold_chunk{size: C.sizeof_chunkfold_chunk}
	rest, result = h.viewed().taking(bytes, func(rest []byte) (taken C.size_t, result status) {
		input := readable(rest)
		result = C.chunkfold_stream_step(h.stream(), unsafe.Pointer(&input[0]), C.size_t(len(rest)), &taken, &out)
		return taken, result
	})
	return rest, chunkOf(&out), result
}

func (s *Stream) endMessage() {
	h := s.lock()
	defer h.unlock()
	C.chunkfold_stream_end_message(h.stream())
}

func (s *Stream) endInput() {
	h := s.lock()
	defer h.unlock()
	C.chunkfold_stream_end_input(h.stream())
}

// Push checks and assembles a typed chunk, and gives the rules that it broke.
//
// A limit gives a [*Failure] with [CodeLimitExceeded], and a stream that has ended gives
// [ErrEnded]. Any other error means that the chunk is malformed, and fails the stream.
func (s *Stream) Push(chunk Chunk) ([]Violation, error) {
	h := s.lock()
	defer h.unlock()
	if result := h.growing(func() status { return h.push(&chunk) }); result != statusOK {
		return nil, errorOf(result)
	}
	return violations(func(position C.size_t, out C.chunkfold_violation) (C.chunkfold_violation, status) {
		result := C.chunkfold_stream_latest_violation(h.stream(), position, &out)
		return out, result
	}), nil
}

// push passes a plain delta by value, which spares it cgo's search of a struct for pointers.
func (h *handle) push(chunk *Chunk) status {
	if chunk.low == 0 && chunk.high == 0 && chunk.joined == "" {
		switch chunk.Type {
		case ChunkTextDelta:
			return C.chunkfold_stream_push_text_delta(h.stream(), C.int64_t(chunk.Index), argument(chunk.Text))
		case ChunkReasoningDelta:
			return C.chunkfold_stream_push_reasoning_delta(h.stream(), C.int64_t(chunk.Index), argument(chunk.Text))
		}
	}
	in := h.chunk(chunk)
	defer h.Unpin()
	return C.chunkfold_stream_push(h.stream(), &in)
}

// End marks the end of input, and gives the outcome. Calling it again changes nothing.
func (s *Stream) End() Outcome {
	h := s.lock()
	defer h.unlock()
	if !h.ended {
		h.ended = true
		C.chunkfold_stream_end_input(h.stream())
		h.feed(nil) // The last chunks may need more room.
		C.chunkfold_stream_end(h.stream())
	}
	return h.outcome()
}

// Cancel ends the stream because the host no longer wants the reply. The usage so far is kept.
func (s *Stream) Cancel() {
	s.Fail(context.Canceled)
}

// Fail ends the stream with the host's own error, as [Normalize] reads it, so an aborted one
// cancels it. The first failure stands, and the outcome's failure wraps its cause.
func (s *Stream) Fail(err error) {
	s.stop(Normalize(err))
}

func (s *Stream) stop(finish Finish) {
	h := s.lock()
	defer h.unlock()
	if !h.ended {
		h.feed(nil) // The rest of an event may wait, and need more room.
	}
	h.ended, h.hostFailure = true, cmp.Or(h.hostFailure, finish.Failure)
	if finish.Kind == FinishAborted {
		C.chunkfold_stream_cancel(h.stream())
	} else {
		C.chunkfold_stream_fail(h.stream(), h.failure(finish.Failure))
	}
}

// Reset starts a new reply with the same config, in the memory that the stream has grown to.
func (s *Stream) Reset() {
	h := s.lock()
	defer h.unlock()
	h.ended, h.hostFailure, h.responseBody = false, nil, nil
	C.chunkfold_stream_reset(h.stream())
}
