package chunkfold

// #include "binding.h"
import "C"

import (
	"context"
	"io"
	"unicode/utf16"
)

const readSize = 4096

// stepper is a stream or a decoder.
type stepper interface {
	lock() *handle
	step(bytes []byte) (rest []byte, chunk Chunk, result status)
	endInput()
	stop(finish Finish)
}

// readChunks steps through a body until the stepper has ended.
func readChunks(ctx context.Context, source io.Reader, s stepper, yield func(Chunk) bool) {
	h := s.lock()
	body := newUpstream(ctx, source, h.responseBody, h.idleTimeout)
	h.responseBody = nil
	h.unlock()
	var (
		buffer    = make([]byte, readSize)
		input     []byte
		readError error
		halves    = joiner{}
		wanted    = true
	)
	for {
		rest, chunk, result := s.step(input)
		input = rest
		switch {
		case result == statusOK:
			halves.join(&chunk)
			if wanted && !yield(chunk) {
				wanted = false
				if chunk.Type != ChunkFinish {
					s.stop(Normalize(context.Canceled))
					return
				}
			}
		case result == C.CHUNKFOLD_ENDED && readError == nil && !wasStopped(s):
			body.drain()
			return
		case result != C.CHUNKFOLD_NEEDS_INPUT:
			return
		case readError == io.EOF:
			s.endInput()
		case readError != nil:
			s.stop(Normalize(TransportFailure(ctx, readError)))
		case ctx.Err() != nil:
			readError = ctx.Err()
		default:
			var count int
			count, readError = body.Read(buffer)
			input = buffer[:count]
		}
	}
}

func wasStopped(s stepper) bool {
	h := s.lock()
	defer h.unlock()
	return h.ended
}

// joiner holds, for each block, the half of a surrogate pair on which its last delta ended.
type joiner map[int64]uint16

// mostHalves bounds a joiner, whatever the input.
const mostHalves = 4096

// join starts a delta's text with the character that it completes, so that printing each delta
// prints the block.
func (j joiner) join(chunk *Chunk) {
	if chunk.Text == "" && chunk.low == 0 && chunk.high == 0 {
		return
	}
	var units []uint16
	for _, unit := range [...]uint16{j[chunk.Index], chunk.low} {
		if unit != 0 {
			units = append(units, unit)
		}
	}
	if units != nil {
		chunk.joined = string(utf16.Decode(units))
		chunk.Text = chunk.joined + chunk.Text
	}
	delete(j, chunk.Index)
	if chunk.high != 0 && len(j) < mostHalves {
		j[chunk.Index] = chunk.high
	}
}
