package chunkfold

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"chunkfold/internal/want"
)

// thinksAndCalls is long enough to outgrow a new stream and a writer's buffer.
var thinksAndCalls = `{"type":"message","stop_reason":"tool_use","content":[` +
	`{"type":"thinking","thinking":"` + strings.Repeat("é", 5000) + `","signature":"a\/b"},` +
	`{"type":"tool_use","id":"a","name":"ls","input":{}}]}`

func fromAnthropic(t *testing.T, body string) *Stream {
	stream, err := NewStream(Config{Format: FormatAnthropic})
	want.Equal(t, err, nil)
	stream.Write([]byte(body))
	stream.End()
	return stream
}

func loaded(t *testing.T, stored []byte, config Config) *Stream {
	stream, err := Load(stored, config)
	want.Equal(t, err, nil)
	return stream
}

func turnOf(t *testing.T, stream *Stream, to Format) Turn {
	turn, err := stream.Turn(to)
	want.Equal(t, err, nil)
	return turn
}

func TestALoadedReplyHasTheSameOutcomeAndTurn(t *testing.T) {
	for body, dialect := range map[string]Format{thinksAndCalls: FormatAnthropic, thinksAndCalls[:99]: ""} {
		live := fromAnthropic(t, body)
		again := loaded(t, live.Save(), Config{})
		want.Equal(t, again.Outcome(), live.Outcome())
		want.Equal(t, []Format{live.Dialect(), again.Dialect()}, []Format{FormatAnthropic, dialect})
		want.Equal(t, turnOf(t, again, FormatAnthropic), turnOf(t, live, FormatAnthropic))
	}
}

func TestALoadedMessageGivesATurnAndNoCall(t *testing.T) {
	message, err := json.Marshal(fromAnthropic(t, thinksAndCalls).Message("m", Source{}))
	want.Equal(t, err, nil)
	stream := loaded(t, message, Config{})
	want.Equal(t, stream.Outcome(), Outcome{Kind: OutcomeOther})
	want.Equal(t, stream.Finish().Kind, FinishStored)
	want.Equal(t, strings.Contains(string(turnOf(t, stream, FormatAnthropic).Items[0]), `"signature":"a\/b"`), true)
}

func TestWhatCannotBeLoadedFailsTheOutcome(t *testing.T) {
	saved := fromAnthropic(t, thinksAndCalls).Save()
	want.Equal(t, loaded(t, saved, Config{MaxBytes: 99}).Outcome().Failure.Code, CodeLimitExceeded)
	want.Equal(t, loaded(t, nil, Config{}).Outcome().Failure.Code, CodeStreamClosed)
	want.Equal(t, loaded(t, []byte("{oops"), Config{}).Outcome().Failure.Code, CodeMalformedResponse)
}

func TestATurnInAnotherDialectWithItsResults(t *testing.T) {
	turn, err := fromAnthropic(t, thinksAndCalls).TurnWithResults(FormatOpenAIResponses, ToolResult{"a", "no\xff", true})
	want.Equal(t, err, nil)
	want.Equal(t, turn, Turn{
		Items: []json.RawMessage{
			[]byte(`{"type":"function_call","call_id":"a","name":"ls","arguments":"{}"}`),
			[]byte(`{"type":"function_call_output","call_id":"a","output":"Error: no` + "\uFFFD" + `"}`),
		},
		Losses: map[string]int{"reasoning": 1, "signature": 1},
	})
}

func TestATurnNamesTheCallThatIsWronglyAnswered(t *testing.T) {
	stream := fromAnthropic(t, thinksAndCalls)
	for message, results := range map[string][]ToolResult{
		`a call has no result: "a"`:              nil,
		`the turn has no call with this id: "b"`: {{ID: "b"}},
		`the call already has a result: "a"`:     {{ID: "a"}, {ID: "a"}},
		`text is not UTF-8`:                      {{ID: "\xff"}},
	} {
		_, err := stream.TurnWithResults(FormatGemini, results...)
		want.Equal(t, err.Error(), "chunkfold: "+message)
	}
	for _, format := range []Format{"", FormatChunks, "other"} {
		_, err := stream.Turn(format)
		want.Equal(t, errors.As(err, new(*InvalidField)), true)
	}
}
