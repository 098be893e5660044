package chunkfold

// #include "binding.h"
import "C"

import "cmp"

// OutcomeKind says how a stream turned out. Treat one that you do not know as [OutcomeOther].
type OutcomeKind string

const (
	OutcomeCompleted   OutcomeKind = "completed"   // The reply is whole, and asks for no tool.
	OutcomeToolCalls   OutcomeKind = "tool-calls"  // The reply is whole, and asks for tools.
	OutcomeTruncated   OutcomeKind = "truncated"   // A token limit cut it. Its calls are dropped.
	OutcomeInterrupted OutcomeKind = "interrupted" // It was cancelled. Keep the interrupted blocks.
	OutcomeFailed      OutcomeKind = "failed"      // It cannot be used.
	OutcomeOther       OutcomeKind = "other"       // Its finish is of another kind: read that.
)

var outcomeKinds = map[C.chunkfold_outcome]OutcomeKind{
	C.CHUNKFOLD_OUTCOME_COMPLETED:   OutcomeCompleted,
	C.CHUNKFOLD_OUTCOME_TOOL_CALLS:  OutcomeToolCalls,
	C.CHUNKFOLD_OUTCOME_TRUNCATED:   OutcomeTruncated,
	C.CHUNKFOLD_OUTCOME_INTERRUPTED: OutcomeInterrupted,
	C.CHUNKFOLD_OUTCOME_FAILED:      OutcomeFailed,
}

// Outcome is the one answer that a host needs.
type Outcome struct {
	Kind     OutcomeKind
	Failure  *Failure  // only if failed or interrupted
	Verdicts []Verdict // the calls in stream order, only if the kind is tool-calls
}

// Err gives the failure as an error, or nil.
func (o Outcome) Err() error {
	if o.Failure == nil {
		return nil
	}
	return o.Failure
}

// Verdict is a tool call, and whether it may be run.
type Verdict struct {
	// Runnable says that the call has a name, an id of its own, and arguments that are one complete
	// JSON object. If not, do not run it, and send the model Answer as the call's failed result.
	Runnable  bool
	ID        string
	Name      string
	Arguments string // never repaired; a runnable call's empty arguments are {}
	Code      Code   // why it is rejected, such as CodeUnknownTool or CodeInvalidArgs
	Answer    string
	Namespace string // the tool's group, if any; two can hold tools of one name, so route on both
}

// Outcome gives how the stream turned out, or would if the input ended now.
func (s *Stream) Outcome() Outcome {
	h := s.lock()
	defer h.unlock()
	return h.outcome()
}

func (h *handle) outcome() Outcome {
	var kind C.chunkfold_outcome
	failure := C.chunkfold_failure{size: C.sizeof_chunkfold_failure}
	C.chunkfold_stream_outcome(h.viewed().stream(), &kind, &failure)
	outcome := Outcome{Kind: cmp.Or(outcomeKinds[kind], OutcomeOther), Failure: failureOf(&failure)}
	if outcome.Failure == nil && (outcome.Kind == OutcomeFailed || outcome.Kind == OutcomeInterrupted) {
		outcome.Failure = new(Failure) // The sender's own was empty, and Err must not be nil.
	}
	outcome.Failure.takeCause(h.hostFailure)

	var cursor C.size_t
	out := C.chunkfold_verdict{size: C.sizeof_chunkfold_verdict}
	for C.chunkfold_stream_next_verdict(h.stream(), &cursor, &out) == statusOK {
		outcome.Verdicts = append(outcome.Verdicts, verdictOf(&out))
	}
	return outcome
}

func verdictOf(out *C.chunkfold_verdict) Verdict {
	return Verdict{
		Runnable:  out.runnable != 0,
		ID:        stringOf(out.id),
		Name:      stringOf(out.name),
		Arguments: stringOf(out.arguments),
		Code:      Code(stringOf(out.code)),
		Answer:    stringOf(out.answer),
		Namespace: stringOf(out.tool_namespace),
	}
}
