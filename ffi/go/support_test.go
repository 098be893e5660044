package chunkfold

import (
	"errors"
	"testing"

	"chunkfold/internal/want"
)

func newStream(t testing.TB, config Config) *Stream {
	t.Helper()
	stream, err := NewStream(config)
	want.Equal(t, err, nil)
	return stream
}

func chatStream(t testing.TB) *Stream { return newStream(t, Config{Format: FormatOpenAIChat}) }

func push(t testing.TB, stream *Stream, chunks ...Chunk) {
	t.Helper()
	for _, chunk := range chunks {
		_, err := stream.Push(chunk)
		want.Equal(t, err, nil)
	}
}

func textDelta(index int64, text string) Chunk {
	return Chunk{Type: ChunkTextDelta, Index: index, Text: text}
}

func callDelta(index int64, id, name, arguments string) Chunk {
	return Chunk{Type: ChunkToolCallDelta, Index: index, ID: id, Name: name, Text: arguments}
}

func finish(kind FinishKind) Chunk { return Chunk{Type: ChunkFinish, Finish: Finish{Kind: kind}} }

func codeOf(err error) Code {
	failure := new(Failure)
	errors.As(err, &failure)
	return failure.Code
}

func fieldOf(err error) string {
	invalid := new(InvalidField)
	errors.As(err, &invalid)
	return invalid.Field
}

func rulesOf(violations []Violation) (names []string) {
	for _, violation := range violations {
		names = append(names, violation.Rule)
	}
	return names
}

// report is all that a stream says, in the shape of `chunkfold assemble --json`.
func report(stream *Stream) map[string]any {
	outcome := stream.Outcome()
	runnable, rejected := []any{}, []any{}
	for _, verdict := range outcome.Verdicts {
		call := map[string]any{"id": verdict.ID, "name": verdict.Name, "arguments": verdict.Arguments}
		if verdict.Namespace != "" {
			call["namespace"] = verdict.Namespace
		}
		if verdict.Runnable {
			runnable = append(runnable, call)
		} else {
			call["code"] = verdict.Code
			rejected = append(rejected, call)
		}
	}
	return map[string]any{
		"blocks":            stream.Blocks(),
		"interruptedBlocks": stream.InterruptedBlocks(),
		"usage":             stream.Usage(),
		"finish":            stream.Finish(),
		"replayState":       stream.ReplayState(),
		"outcome":           map[string]any{"kind": outcome.Kind, "failure": outcome.Failure, "toolCalls": runnable, "rejectedToolCalls": rejected},
	}
}
