package chunkfold

// #include "binding.h"
import "C"

import (
	"bytes"
	"encoding/json"
	"slices"
)

// BlockType names a block's type. Any with no constant, such as "image", is opaque.
type BlockType string

const (
	BlockText      BlockType = C.CHUNKFOLD_TYPE_TEXT      // Text
	BlockReasoning BlockType = C.CHUNKFOLD_TYPE_REASONING // Text
	BlockToolCall  BlockType = C.CHUNKFOLD_TYPE_TOOL_CALL // ID, Name, Arguments and any Namespace
)

var blockKinds = map[BlockType]C.chunkfold_block_kind{
	BlockText:      C.CHUNKFOLD_BLOCK_TEXT,
	BlockReasoning: C.CHUNKFOLD_BLOCK_REASONING,
	BlockToolCall:  C.CHUNKFOLD_BLOCK_TOOL_CALL,
}

// Block is one part of a reply. A tool call here may be incomplete: run only a [Verdict] that is
// runnable.
type Block struct {
	Type      BlockType
	Text      string
	ID        string          // what a call's result must quote
	Name      string          // the tool's name
	Arguments string          // as the model wrote them
	JSON      json.RawMessage // a whole opaque block: one object whose "type" is Type
	Namespace string          // the group that a call's tool belongs to, if any
}

// A block's JSON is that of the chunk that ends it, less this start and a closing brace.
const blockEndStart = `{"type":"block-end","index":0,"block":`

// MarshalJSON writes the block as chunk JSON and messages hold it.
func (b Block) MarshalJSON() ([]byte, error) {
	text, err := Chunk{Type: ChunkBlockEnd, Block: &b}.MarshalJSON()
	return bytes.TrimSuffix(bytes.TrimPrefix(text, []byte(blockEndStart)), []byte("}")), err
}

// UnmarshalJSON keeps an opaque block whole. What is not a block gives a [*Failure].
func (b *Block) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	var end Chunk
	err := end.UnmarshalJSON(slices.Concat([]byte(blockEndStart), text, []byte("}")))
	if end.Block != nil {
		*b = *end.Block
	}
	return err
}

func (p *pins) block(block *Block) *C.chunkfold_block {
	if block == nil {
		return nil
	}
	kind, known := blockKinds[block.Type]
	if !known {
		kind = C.CHUNKFOLD_BLOCK_OPAQUE
	}
	return pinned(p, C.chunkfold_block{
		size:           C.sizeof_chunkfold_block,
		kind:           kind,
		block_type:     p.view(string(block.Type)),
		text:           p.view(block.Text),
		id:             p.view(block.ID),
		name:           p.view(block.Name),
		arguments:      p.view(block.Arguments),
		json:           p.view(string(block.JSON)),
		tool_namespace: p.view(block.Namespace),
	})
}

func blockOf(out *C.chunkfold_block) *Block {
	if out == nil {
		return nil
	}
	return &Block{
		Type:      BlockType(stringOf(out.block_type)),
		Text:      stringOf(out.text),
		ID:        stringOf(out.id),
		Name:      stringOf(out.name),
		Arguments: stringOf(out.arguments),
		JSON:      bytesOf(out.json),
		Namespace: stringOf(out.tool_namespace),
	}
}
