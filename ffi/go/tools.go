package chunkfold

// #include "binding.h"
import "C"

import "errors"

// mostUnchecked bounds the work of [ToolSet.Unchecked], as each report reads the set again.
const mostUnchecked = 1000

// ToolSet holds the tools that a request declared, in up to 64 MiB. [Stream.VerdictsAgainst] judges
// calls by it, and many streams can share one. The zero value declares no tool.
type ToolSet struct{ owner owner }

var toolSetKind = &kind{
	size: func(room *C.chunkfold_config, size *C.size_t) status { return C.chunkfold_tools_size(room, size) },
	init: func(memory words, room *C.chunkfold_config) status {
		return C.chunkfold_tools_init(memory.first(), memory.size(), C.CHUNKFOLD_VERSION, room, new(*C.chunkfold_tools))
	},
	resume: func(memory, from words) status {
		return C.chunkfold_tools_resume_from(memory.tools(), from.tools())
	},
	setUp: func(*handle, Config) error { return nil },
}

func (w words) tools() *C.chunkfold_tools { return (*C.chunkfold_tools)(w.first()) }

// NewToolSet makes a set of the tools in this JSON, as [ToolSet.Add] reads it.
func NewToolSet(json []byte) (*ToolSet, error) {
	t := new(ToolSet)
	if err := t.Add(json); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *ToolSet) lock() *handle { return t.owner.lock(toolSetKind) }

// Add copies in the tools of a whole request, of its "tools" or of one tool, in any dialect's
// spelling. A list may also hold bare names. Of two schemas for one tool, the later counts. The
// error of a malformed schema names the tool and the place. After any error, nothing was added.
func (t *ToolSet) Add(json []byte) error {
	h := t.lock()
	defer h.unlock()
	text := argument(string(json))
	result := h.growing(func() status { return C.chunkfold_tools_add(h.tools(), text) })
	var why C.chunkfold_str
	if result == C.CHUNKFOLD_ERR_FIELD && C.chunkfold_tools_error(h.viewed().tools(), &why) == statusOK {
		return errors.New("chunkfold: " + stringOf(why))
	}
	return errorOf(result)
}

// AddName adds a tool that takes any arguments, unless the set has a schema for it. The namespace
// is empty if it has none.
func (t *ToolSet) AddName(namespace, name string) error {
	h := t.lock()
	defer h.unlock()
	return errorOf(h.growing(func() status {
		return C.chunkfold_tools_add_name(h.tools(), argument(namespace), argument(name))
	}))
}

// Unchecked gives a sentence on each of the first 1,000 keywords that are not checked, such as
// "pattern". They never cause a rejection.
func (t *ToolSet) Unchecked() (reports []string) {
	h := t.lock()
	defer h.unlock()
	for position := range C.size_t(mostUnchecked) {
		text, result := written(func(buffer *C.char, capacity C.size_t, length *C.size_t) status {
			return C.chunkfold_tools_write_unchecked(h.tools(), position, buffer, capacity, length)
		})
		if result != statusOK {
			break
		}
		reports = append(reports, string(text))
	}
	return reports
}

// VerdictsAgainst gives the [Outcome]'s verdicts, with each call also held against the declared
// tools. An undeclared tool is [CodeUnknownTool], arguments that break its schema or hold a key
// twice are [CodeInvalidArgs], and a check that would take too long is [CodeLimitExceeded].
// With nil, the verdicts stay as they are.
func (s *Stream) VerdictsAgainst(tools *ToolSet) (verdicts []Verdict) {
	if tools == nil {
		return s.Outcome().Verdicts
	}
	h := s.lock()
	defer h.unlock()
	var room, cursor C.size_t
	if C.chunkfold_stream_workspace_len(h.viewed().stream(), &room); room == 0 {
		return nil
	}
	workspace, capacity := h.buffer(int(room))
	set := tools.lock()
	defer set.unlock()
	out := C.chunkfold_verdict{size: C.sizeof_chunkfold_verdict}
	for C.chunkfold_stream_next_verdict_against(h.stream(), set.tools(), &cursor, workspace, capacity, &out) == statusOK {
		verdicts = append(verdicts, verdictOf(&out))
	}
	return verdicts
}
