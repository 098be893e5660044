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

// Decoder turns a response's bytes into chunks, and keeps no text. To act on a reply, use a
// [Stream]. The zero value has the default [Config].
type Decoder struct{ owner owner }

var decoderKind = &kind{
	size: func(room *C.chunkfold_config, size *C.size_t) status { return C.chunkfold_decoder_size(room, size) },
	init: func(memory words, room *C.chunkfold_config) status {
		return C.chunkfold_decoder_init(memory.first(), memory.size(), C.CHUNKFOLD_VERSION, room, new(*C.chunkfold_decoder))
	},
	resume: func(memory, from words) status {
		return C.chunkfold_decoder_resume_from(memory.decoder(), from.decoder())
	},
	setUp: func(h *handle, config Config) error {
		if config.ReadPastDamage {
			C.chunkfold_decoder_read_past_damage(h.decoder(), 1)
		}
		return cmp.Or(
			config.applyKeep(func(keep C.chunkfold_keep) status { return C.chunkfold_decoder_set_keep(h.decoder(), keep) }),
			config.Markup.apply(func(markup C.chunkfold_markup) status { return C.chunkfold_decoder_set_markup(h.decoder(), markup) }),
			h.applyMarkupTools(config, func(tools *C.chunkfold_tools) status { return C.chunkfold_decoder_set_markup_tools(h.decoder(), tools) }),
		)
	},
}

// NewDecoder makes a decoder, from the config's Format, MaxScratch, Keep, ReadPastDamage, Markup,
// MarkupTools and IdleTimeout.
func NewDecoder(config Config) (*Decoder, error) {
	d := new(Decoder)
	if err := d.owner.open(decoderKind, config); err != nil {
		return nil, err
	}
	return d, nil
}

func (d *Decoder) lock() *handle { return d.owner.lock(decoderKind) }

// SetResponse is as [Stream.SetResponse]. An error status makes the finish an error.
func (d *Decoder) SetResponse(response *http.Response) {
	h := d.lock()
	defer h.unlock()
	facts := h.response(response)
	h.responseBody = bodyOf(response)
	C.chunkfold_decoder_set_response(h.decoder(), &facts)
}

// Chunks reads a body to the reply's end, and yields each chunk. A block-end may be "as streamed".
//
// A provider's body always ends in exactly one finish, which also reports a read error, a
// cancelled ctx or a limit. Leaving the loop before the finish gives up the rest of the body.
// Otherwise a response's body is drained as by [Stream.Chunks].
func (d *Decoder) Chunks(ctx context.Context, body io.Reader) iter.Seq[Chunk] {
	return func(yield func(Chunk) bool) { readChunks(ctx, body, d, yield) }
}

// MessageChunks is as Chunks, for the messages of a WebSocket. See [Stream.MessageChunks].
func (d *Decoder) MessageChunks(ctx context.Context, next func() ([]byte, error)) iter.Seq[Chunk] {
	return func(yield func(Chunk) bool) { readMessages(ctx, next, d, yield) }
}

// Reset starts a new body with the same config, in the memory that the decoder has grown to.
func (d *Decoder) Reset() {
	h := d.lock()
	defer h.unlock()
	h.ended, h.responseBody = false, nil
	C.chunkfold_decoder_reset(h.decoder())
}

func (d *Decoder) step(bytes []byte) (rest []byte, chunk Chunk, result status) {
	h := d.lock()
	defer h.unlock()
	out := C.chunkfold_chunk{size: C.sizeof_chunkfold_chunk}
	decode := func(rest []byte) (taken C.size_t, result status) {
		input := readable(rest)
		result = C.chunkfold_decoder_decode(h.decoder(), unsafe.Pointer(&input[0]), C.size_t(len(rest)), &taken, &out)
		return taken, result
	}
	rest, result = h.viewed().taking(bytes, decode)
	if result == C.CHUNKFOLD_FULL_SCRATCH {
		C.chunkfold_decoder_end(h.decoder()) // This gives up, with the finish LIMIT_EXCEEDED.
		rest, result = h.taking(nil, decode)
	}
	return rest, chunkOf(&out), result
}

func (d *Decoder) endMessage() {
	h := d.lock()
	defer h.unlock()
	C.chunkfold_decoder_end_message(h.decoder())
}

func (d *Decoder) endInput() {
	h := d.lock()
	defer h.unlock()
	C.chunkfold_decoder_end(h.decoder())
}

func (d *Decoder) stop(finish Finish) {
	h := d.lock()
	defer h.unlock()
	h.ended = true
	if finish.Kind == FinishAborted {
		C.chunkfold_decoder_cancel(h.decoder())
	} else {
		C.chunkfold_decoder_fail(h.decoder(), h.failure(finish.Failure))
	}
}
