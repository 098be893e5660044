package chunkfold

// #include "binding.h"
import "C"

import (
	"encoding/json"
	"slices"
	"strings"
)

// ChunkType says which of the seven chunks it is. The list is closed.
type ChunkType string

const (
	ChunkBlockStart     ChunkType = "block-start"     // Index and BlockType
	ChunkTextDelta      ChunkType = "text-delta"      // Index and Text
	ChunkReasoningDelta ChunkType = "reasoning-delta" // Index and Text
	ChunkToolCallDelta  ChunkType = "tool-call-delta" // Index, ID, any Name, and more arguments in Text
	ChunkBlockEnd       ChunkType = "block-end"       // Index, and the whole Block or else its BlockType
	ChunkUsage          ChunkType = "usage"           // Usage
	ChunkFinish         ChunkType = "finish"          // Finish, and any ReplayState
)

var chunkTypes = [...]ChunkType{
	C.CHUNKFOLD_CHUNK_BLOCK_START:     ChunkBlockStart,
	C.CHUNKFOLD_CHUNK_TEXT_DELTA:      ChunkTextDelta,
	C.CHUNKFOLD_CHUNK_REASONING_DELTA: ChunkReasoningDelta,
	C.CHUNKFOLD_CHUNK_TOOL_CALL_DELTA: ChunkToolCallDelta,
	C.CHUNKFOLD_CHUNK_BLOCK_END:       ChunkBlockEnd,
	C.CHUNKFOLD_CHUNK_USAGE:           ChunkUsage,
	C.CHUNKFOLD_CHUNK_FINISH:          ChunkFinish,
}

// Chunk is one step of a streamed reply. Only the fields that its type names are read.
// Its JSON is chunk JSON.
type Chunk struct {
	Type        ChunkType
	Index       int64 // the block's key, from 0 to 2^53-1; never a position or a size
	BlockType   BlockType
	Text        string // a pushed delta may begin or end inside a character
	ID          string // the call's id, repeated in every delta
	Name        string // the tool's name, which one delta must give
	Block       *Block // nil for "as streamed": the block is what its deltas made it
	Usage       *Usage
	Finish      Finish
	ReplayState json.RawMessage // what the provider needs back in the next request

	// JSON can split a surrogate pair between deltas. The halves around the text ride along here,
	// so that a decoded chunk can be pushed or written without loss.
	low, high uint16
	// joined is the start of Text that a joiner made of such halves.
	joined string
}

// FinishKind says why a reply ended. A kind with no constant is kept by name.
type FinishKind string

const (
	FinishStop           FinishKind = C.CHUNKFOLD_FINISH_STOP
	FinishToolCalls      FinishKind = C.CHUNKFOLD_FINISH_TOOL_CALLS
	FinishMaxTokens      FinishKind = C.CHUNKFOLD_FINISH_MAX_TOKENS
	FinishError          FinishKind = C.CHUNKFOLD_FINISH_ERROR
	FinishAborted        FinishKind = C.CHUNKFOLD_FINISH_ABORTED
	FinishPaused         FinishKind = C.CHUNKFOLD_FINISH_PAUSED
	FinishActionRequired FinishKind = C.CHUNKFOLD_FINISH_ACTION_REQUIRED
	FinishStored         FinishKind = C.CHUNKFOLD_FINISH_STORED
)

// Finish is what a sender says of its reply's end. Only the [Outcome] says whether it can be used.
type Finish struct {
	Kind    FinishKind `json:"kind"`
	Failure *Failure   `json:"failure,omitempty"` // only of the kinds error and aborted
}

// MarshalJSON refuses a block-end "as streamed", since chunk JSON carries whole blocks.
func (c Chunk) MarshalJSON() ([]byte, error) {
	if c.Type == ChunkBlockEnd && c.Block == nil {
		return nil, &InvalidField{Field: "Block", Requirement: "must be set for a block-end to be JSON"}
	}
	var p pins
	defer p.Unpin()
	in := p.chunk(&c)
	text, result := written(func(buffer *C.char, capacity C.size_t, length *C.size_t) status {
		return C.chunkfold_write_chunk(&in, buffer, capacity, length)
	})
	return text, errorOf(result)
}

// UnmarshalJSON reads one chunk as [FormatChunks] does. What is not a chunk gives a [*Failure].
func (c *Chunk) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	if !isObject(text) {
		return &Failure{Code: CodeMalformedResponse, Message: "a chunk must be a JSON object"}
	}
	// A decoder reports what it cannot read as an error finish. A stream tells the two apart.
	var stream Stream
	_, chunk, result := stream.step(text)
	if result != statusOK {
		return stream.End().Err()
	}
	*c = chunk
	return nil
}

func (p *pins) chunk(chunk *Chunk) C.chunkfold_chunk {
	in := C.chunkfold_chunk{
		size: C.sizeof_chunkfold_chunk,
		// The library refuses the number that an unknown type gets.
		chunk_type: C.chunkfold_chunk_type(slices.Index(chunkTypes[:], chunk.Type)),
		index:      C.int64_t(chunk.Index),
	}
	switch chunk.Type {
	case ChunkTextDelta, ChunkReasoningDelta, ChunkToolCallDelta:
		text, asDecoded := strings.CutPrefix(chunk.Text, chunk.joined)
		if asDecoded {
			in.low_surrogate = C.uint16_t(chunk.low)
		}
		in.text, in.high_surrogate = p.view(text), C.uint16_t(chunk.high)
		in.id, in.name = p.view(chunk.ID), p.view(chunk.Name)
	case ChunkBlockStart, ChunkBlockEnd:
		in.block_type, in.block = p.view(string(chunk.BlockType)), p.block(chunk.Block)
	case ChunkUsage:
		in.usage = p.usage(chunk.Usage)
	case ChunkFinish:
		in.finish_kind, in.failure = p.view(string(chunk.Finish.Kind)), p.failure(chunk.Finish.Failure)
		in.replay_state = p.view(string(chunk.ReplayState))
	}
	return in
}

func chunkOf(out *C.chunkfold_chunk) Chunk {
	return Chunk{
		Type:        chunkTypes[out.chunk_type],
		Index:       int64(out.index),
		BlockType:   BlockType(stringOf(out.block_type)),
		Text:        stringOf(out.text),
		ID:          stringOf(out.id),
		Name:        stringOf(out.name),
		Block:       blockOf(out.block),
		Usage:       usageOf(out.usage),
		Finish:      Finish{FinishKind(stringOf(out.finish_kind)), failureOf(out.failure)},
		ReplayState: bytesOf(out.replay_state),
		low:         uint16(out.low_surrogate),
		high:        uint16(out.high_surrogate),
	}
}
