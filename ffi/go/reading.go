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
	endMessage()
	endInput()
	stop(finish Finish)
}

// feed is where a stepper's input comes from.
type feed struct {
	next func() ([]byte, error)
	// isMessages says that each piece is a whole message.
	isMessages bool
	// drain is called if the reply ends before its input does.
	drain func()
}

// readChunks steps through a body until the stepper has ended.
func readChunks(ctx context.Context, source io.Reader, s stepper, yield func(Chunk) bool) {
	h := s.lock()
	body := newUpstream(ctx, source, h.responseBody, h.idleTimeout)
	h.responseBody = nil
	h.unlock()
	buffer := make([]byte, readSize)
	next := func() ([]byte, error) {
		count, err := body.Read(buffer)
		return buffer[:count], err
	}
	stepThrough(ctx, feed{next: next, drain: body.drain}, s, yield)
}

// readMessages leaves what follows the reply's end, as that belongs to the socket's next reply.
func readMessages(ctx context.Context, next func() ([]byte, error), s stepper, yield func(Chunk) bool) {
	stepThrough(ctx, feed{next: next, isMessages: true, drain: func() {}}, s, yield)
}

func stepThrough(ctx context.Context, from feed, s stepper, yield func(Chunk) bool) {
	var (
		input     []byte
		inMessage bool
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
			from.drain()
			return
		case result != C.CHUNKFOLD_NEEDS_INPUT:
			return
		case inMessage:
			inMessage = false
			s.endMessage()
		case readError == io.EOF:
			s.endInput()
		case readError != nil:
			s.stop(Normalize(TransportFailure(ctx, readError)))
		case ctx.Err() != nil:
			readError = ctx.Err()
		default:
			input, readError = from.next()
			// A message that an error cut short is that error's to explain.
			inMessage = from.isMessages && readError == nil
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
