package chunkfold

// #include "binding.h"
import "C"

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Turn is a reply, and perhaps its tools' results, as they stand in the next request.
type Turn struct {
	// Items are to be appended to the request's messages, input or contents. A failed reply has none.
	Items []json.RawMessage
	// Losses counts what the items lack of the reply, by kinds such as "reasoning".
	Losses map[string]int
}

// ToolResult is what the model is told of one call.
type ToolResult struct {
	ID      string // the [Verdict]'s
	Text    string // bytes that are not UTF-8 become U+FFFD
	IsError bool   // the model sees "Error: " and the text, unless that begins so
}

// Turn writes the reply in a dialect, its own or another.
func (s *Stream) Turn(to Format) (Turn, error) {
	return s.turn(to, false, nil)
}

// TurnWithResults also answers each call of the turn. A runnable call must have exactly one result.
// A rejected call has its own answer, unless it is given an error.
func (s *Stream) TurnWithResults(to Format, results ...ToolResult) (Turn, error) {
	return s.turn(to, true, results)
}

// Dialect gives the dialect that the stream decodes. Of chunks or a loaded reply, it is the one that
// the replay state names, or "".
func (s *Stream) Dialect() Format {
	h := s.lock()
	defer h.unlock()
	var format C.chunkfold_format
	var name C.chunkfold_str
	C.chunkfold_stream_dialect(h.stream(), &format)
	C.chunkfold_format_name(format, &name)
	return Format(stringOf(name))
}

func (s *Stream) turn(to Format, answers bool, results []ToolResult) (turn Turn, err error) {
	h := s.lock()
	defer h.unlock()
	texts, room := make([]string, len(results)), 0
	for at, result := range results {
		texts[at] = strings.ToValidUTF8(result.Text, "\uFFFD")
		room += len(texts[at])
	}
	writer, err := h.newTurn(to, room)
	if err != nil {
		return turn, err
	}
	if answers {
		C.chunkfold_turn_answer_calls(writer)
	}
	for at, result := range results {
		var isError C.uint8_t
		if result.IsError {
			isError = 1
		}
		if added := C.chunkfold_turn_add_result(writer, h.stream(), argument(result.ID), argument(texts[at]), isError); added != statusOK {
			return turn, h.turnError(writer, added, result.ID)
		}
	}
	array, result := drained(func(buffer *C.char, capacity C.size_t, length *C.size_t, done *C.uint8_t) status {
		return C.chunkfold_turn_write(writer, h.stream(), buffer, capacity, length, done)
	})
	if result != statusOK {
		return turn, h.turnError(writer, result, "")
	}
	turn.Losses = map[string]int{}
	var kind C.chunkfold_str
	var count C.uint64_t
	for C.chunkfold_turn_loss(writer, C.size_t(len(turn.Losses)), &kind, &count) == statusOK {
		turn.Losses[stringOf(kind)] = int(count)
	}
	err = json.Unmarshal(array, &turn.Items)
	return turn, err
}

// newTurn makes a writer with room for this many bytes of results. It lasts until unlock.
func (h *handle) newTurn(to Format, results int) (writer *C.chunkfold_turn, err error) {
	config := C.chunkfold_config{size: C.sizeof_chunkfold_config}
	var scratch, size C.size_t
	C.chunkfold_format_from_name(argument(string(to)), &config.format)
	C.chunkfold_stream_turn_workspace_len(h.stream(), &scratch)
	config.max_scratch = scratch + C.size_t(results)
	if result := C.chunkfold_turn_size(&config, &size); result != statusOK {
		return nil, errorOf(result)
	}
	memory := make(words, (size+7)/8)
	h.Pin(memory.first())
	result := C.chunkfold_turn_init(memory.first(), memory.size(), C.CHUNKFOLD_VERSION, &config, &writer)
	if result == C.CHUNKFOLD_ERR_FORMAT {
		return nil, &InvalidField{Field: "Format", Requirement: fmt.Sprintf("must be a dialect that the library has, not %q", to)}
	}
	return writer, errorOf(result)
}

// turnError names the call: the one with this id, or the one that has no result.
func (h *handle) turnError(writer *C.chunkfold_turn, result status, id string) error {
	var why C.chunkfold_str
	var index C.int64_t
	if C.chunkfold_turn_error(writer, &why, &index) != statusOK {
		return errorOf(result)
	}
	missing := C.chunkfold_block{size: C.sizeof_chunkfold_block}
	if C.chunkfold_stream_block(h.viewed().stream(), index, &missing) == statusOK {
		id = stringOf(missing.id)
	}
	return fmt.Errorf("chunkfold: %s: %q", stringOf(why), id)
}
