package chunkfold

// #include "binding.h"
import "C"

import "strings"

// ToolFailure has the two faces of a failed tool call. Its JSON is the model's face alone: a
// tool-result block. For a rejected [Verdict], Text is the verdict's Answer.
type ToolFailure struct {
	ToolCallID string
	Text       string // for the model: "Error: <message>"
	Name       string // for logs: the error's kind, such as "ToolArgsError"; empty for a foreign error
	Code       Code   // for code and logs; empty for a foreign error
}

// AnswerError answers a call with any error. Of a [*Failure], the model sees only the message.
func AnswerError(toolCallID string, err error) ToolFailure {
	var p pins
	defer p.Unpin()
	node, _ := p.node(err)
	buffer, capacity := p.buffer(roomFor(int(node.message.len)))
	out := C.chunkfold_tool_failure{size: C.sizeof_chunkfold_tool_failure}
	C.chunkfold_answer_error(&node, 1, buffer, capacity, &out)
	return toolFailureOf(toolCallID, &out)
}

// AnswerUnknownTool answers a call to a tool that the host does not have.
func AnswerUnknownTool(toolCallID, tool string) ToolFailure {
	var p pins
	defer p.Unpin()
	name := p.wording(tool)
	buffer, capacity := p.buffer(roomFor(int(name.len)))
	out := C.chunkfold_tool_failure{size: C.sizeof_chunkfold_tool_failure}
	C.chunkfold_answer_unknown_tool(name, buffer, capacity, &out)
	return toolFailureOf(toolCallID, &out)
}

// AnswerInvalidArgs answers a call whose arguments the host refuses, with a sentence for each
// thing that is wrong.
func AnswerInvalidArgs(toolCallID string, violations ...string) ToolFailure {
	var p pins
	defer p.Unpin()
	list, count := wordings(&p, violations)
	buffer, capacity := p.buffer(roomFor(int(p.wording(strings.Join(violations, "; ")).len)))
	out := C.chunkfold_tool_failure{size: C.sizeof_chunkfold_tool_failure}
	C.chunkfold_answer_invalid_args(list, count, buffer, capacity, &out)
	return toolFailureOf(toolCallID, &out)
}

// MarshalJSON writes the tool-result block that tells the model.
func (f ToolFailure) MarshalJSON() ([]byte, error) {
	var p pins
	defer p.Unpin()
	id, answer := p.view(f.ToolCallID), p.wording(f.Text)
	text, result := written(func(buffer *C.char, capacity C.size_t, length *C.size_t) status {
		return C.chunkfold_write_tool_failure(id, answer, buffer, capacity, length)
	})
	return text, errorOf(result)
}

func toolFailureOf(toolCallID string, out *C.chunkfold_tool_failure) ToolFailure {
	return ToolFailure{toolCallID, stringOf(out.text), stringOf(out.name), Code(stringOf(out.code))}
}
