package chunkfold

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"chunkfold/internal/want"
)

const pinTool = `{"name":"set_pin","parameters":{"properties":{"pin":{"maximum":31},"note":{"pattern":"^a"}}}}`

func calling(t *testing.T, calls ...Block) *Stream {
	stream := new(Stream)
	for at, call := range calls {
		call.Type, call.ID = BlockToolCall, fmt.Sprint(at)
		push(t, stream, Chunk{Type: ChunkBlockEnd, Index: int64(at), Block: &call})
	}
	push(t, stream, finish(FinishToolCalls))
	stream.End()
	return stream
}

func TestCallsAreJudgedAgainstAToolSetThatStreamsShare(t *testing.T) {
	tools, err := NewToolSet([]byte(`{"tools":[` + pinTool + `]}`))
	want.Equal(t, err, nil)
	want.Equal(t, tools.AddName("crm", "find"), nil)
	want.Equal(t, tools.Unchecked(), []string{`tool "set_pin": "pattern" is not checked at #/properties/note/pattern`})

	var judges sync.WaitGroup
	defer judges.Wait()
	for range 4 {
		stream := calling(t, Block{Name: "set_pin", Arguments: `{"pin":32}`}, Block{Name: "find"}, Block{Name: "find", Namespace: "crm"})
		judges.Add(1)
		go func() {
			defer judges.Done()
			want.Equal(t, stream.VerdictsAgainst(tools), []Verdict{
				{ID: "0", Name: "set_pin", Arguments: `{"pin":32}`, Code: CodeInvalidArgs, Answer: `Error: invalid arguments: "pin" must be at most 31`},
				{ID: "1", Name: "find", Arguments: "{}", Code: CodeUnknownTool, Answer: `Error: unknown tool "find"`},
				{Runnable: true, ID: "2", Name: "find", Arguments: "{}", Namespace: "crm"},
			})
		}()
	}
}

func TestAToolSetGrowsAndKeepsItsToolsAfterAnError(t *testing.T) {
	var tools ToolSet
	numbers := strings.Repeat("1,", 9999) + "2"
	stream := calling(t, Block{Name: "set_pin"}, Block{Name: "big", Arguments: `{"a":[` + numbers + `]}`})
	want.Equal(t, stream.VerdictsAgainst(&tools)[0].Code, CodeUnknownTool)
	want.Equal(t, tools.Add([]byte(pinTool)), nil)
	want.Equal(t, tools.Add([]byte(`{"name":"big","parameters":{"const":{"a":[`+numbers+`]}}}`)), nil)
	err := tools.Add([]byte(`{"name":"set_pin","parameters":{"required":1}}`))
	want.Equal(t, err.Error(), `chunkfold: tool "set_pin": expected an array of strings at #/required`)
	want.Equal(t, tools.Add([]byte("\xff")).Error(), "chunkfold: text is not UTF-8")
	want.Equal(t, stream.VerdictsAgainst(&tools), stream.Outcome().Verdicts)
	want.Equal(t, stream.VerdictsAgainst(nil), stream.Outcome().Verdicts)
	want.Equal(t, len(new(Stream).VerdictsAgainst(&tools)), 0)
}

func TestABlockIsStoredWithItsNamespace(t *testing.T) {
	text, err := calling(t, Block{Name: "find", Namespace: "crm"}).Blocks()[0].MarshalJSON()
	want.Equal(t, err, nil)
	want.Equal(t, string(text), `{"type":"tool-call","id":"0","name":"find","arguments":"","namespace":"crm"}`)
}
