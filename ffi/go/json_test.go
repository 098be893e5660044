package chunkfold

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"chunkfold/internal/want"
)

func TestChunkJSONRoundTrips(t *testing.T) {
	for _, text := range []string{
		`{"type":"block-start","index":9007199254740991,"blockType":"image"}`,
		`{"type":"text-delta","index":0,"text":"` + strings.Repeat(`\n`, 5000) + `"}`,
		`{"type":"text-delta","index":0,"text":"\uDE00 \uD83D"}`,
		`{"type":"reasoning-delta","index":1,"text":""}`,
		`{"type":"tool-call-delta","index":2,"id":"call_1","name":"ls","argumentsDelta":"{\"pa"}`,
		`{"type":"tool-call-delta","index":2,"id":"","argumentsDelta":""}`,
		`{"type":"block-end","index":0,"block":{"type":"reasoning","text":""}}`,
		`{"type":"block-end","index":0,"block":{"type":"tool-call","id":"a","name":"ls","arguments":"{}"}}`,
		`{"type":"block-end","index":0,"block":{"text":[1e999],"type":"image"}}`,
		`{"type":"usage","usage":{"inputTokens":9,"outputTokens":4}}`,
		`{"type":"usage","usage":{"inputTokens":0,"outputTokens":0,"cacheReadTokens":0,"cacheWriteTokens":2,"reasoningTokens":3}}`,
		`{"type":"finish","reason":{"kind":"stop"},"replayState":{"response":{},"blocks":[null]}}`,
		`{"type":"finish","reason":{"kind":"error","failure":{"message":"m","code":"C","status":429,"providerRetryAfterMs":7,"requestId":"r"}}}`,
	} {
		var chunk Chunk
		want.Equal(t, json.Unmarshal([]byte(text), &chunk), nil)
		written, err := json.Marshal(chunk)
		want.Equal(t, err, nil)
		want.Equal(t, strings.ToLower(string(written)), strings.ToLower(text))
	}
}

func TestWhatIsNotAChunkOrABlockIsRefused(t *testing.T) {
	for _, text := range []string{`{}`, `[{"type":"text-delta","index":0,"text":""}]`, `7`, `{"type":"text-delta","index":0}`, `{"type":"nonsense"}`} {
		want.Equal(t, codeOf(json.Unmarshal([]byte(text), new(Chunk))), CodeMalformedResponse)
	}
	for _, text := range []string{`{}`, `[]`, `"text"`, `{"type":"text","text":7}`} {
		want.Equal(t, codeOf(json.Unmarshal([]byte(text), new(Block))), CodeMalformedResponse)
	}
}

func TestWhatHasNoJSONIsRefused(t *testing.T) {
	for _, value := range []any{
		Chunk{}, Chunk{Type: ChunkBlockEnd, BlockType: BlockText}, Block{}, Block{Type: "image", JSON: []byte(`{"type":"text"}`)}, Source{Other: []byte("7")},
	} {
		if text, err := json.Marshal(value); err == nil {
			t.Errorf("%+v was written as %s", value, text)
		}
	}
}

func TestMessagesRoundTrip(t *testing.T) {
	const (
		text   = `{"type":"text","text":"Hi"}`
		blocks = `[` + text + `,{"type":"image","n":1},{"type":"tool-call","id":"a","name":"ls","arguments":""}]`
		replay = `{"response":{"id":"r"},"blocks":[1,2,3]}`
	)
	stream := new(Stream)
	push(t, stream,
		textDelta(0, "Hi"),
		Chunk{Type: ChunkBlockEnd, Index: 1, Block: &Block{Type: "image", JSON: []byte(`{"type":"image","n":1}`)}},
		callDelta(2, "a", "ls", ""),
		Chunk{Type: ChunkFinish, Finish: Finish{Kind: FinishToolCalls}, ReplayState: []byte(replay)})
	model, other := Source{Provider: "p", Model: "m"}, Source{Other: []byte(`{"kind":"plugin","model":7}`)}
	for rest, message := range map[string]Message{
		blocks + `,"source":{"kind":"model","provider":"p","model":"m","replayState":` + replay + `}`: stream.Message("1", model),
		blocks + `,"source":{"kind":"plugin","model":7}`:                                              stream.Message("1", other),
		`[` + text + `],"source":{"kind":"model","provider":"p","model":"m"}`:                         stream.InterruptedMessage("1", model),
		`[],"source":{"kind":"model","provider":"","model":""}`:                                       new(Stream).Message("1", Source{}),
	} {
		stored := `{"id":"1","role":"assistant","content":` + rest + `}`
		want.JSON(t, message, stored)
		var read Message
		want.Equal(t, json.Unmarshal([]byte(stored), &read), nil)
		want.Equal(t, read, message)
	}
}

func TestStoredDataOpensWhole(t *testing.T) {
	stored, err := os.ReadFile("../../tests/data/stored/message-1.json")
	want.Equal(t, err, nil)
	var message Message
	want.Equal(t, json.Unmarshal(stored, &message), nil)
	want.JSON(t, message, string(stored))

	stored, err = os.ReadFile("../../tests/data/stored/chunks-1.jsonl")
	want.Equal(t, err, nil)
	for line := range strings.Lines(string(stored)) {
		var chunk Chunk
		want.Equal(t, json.Unmarshal([]byte(line), &chunk), nil)
		want.JSON(t, chunk, line)
	}
}

func TestADelayRoundsUpToAMillisecond(t *testing.T) {
	want.JSON(t, Failure{Code: "C", Message: "m", ProviderRetryAfter: time.Microsecond}, `{"message":"m","code":"C","providerRetryAfterMs":1}`)
	var failure Failure
	want.Equal(t, json.Unmarshal([]byte(`{"providerRetryAfterMs":1.5}`), &failure), nil)
	want.Equal(t, failure.ProviderRetryAfter, 2*time.Millisecond)
	want.Equal(t, json.Unmarshal([]byte(`{"providerRetryAfterMs":1e30}`), &failure), nil)
	want.Equal(t, failure.ProviderRetryAfter > 100*365*24*time.Hour, true)
}
