package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"chunkfold"
	"chunkfold/internal/provider"
	"chunkfold/internal/want"
)

var (
	listing = provider.Call("call_1", "list_files", `{"path":"src"}`)
	listed  = provider.Reply{Body: listing + provider.Finish("tool_calls")}
	done    = provider.Reply{Body: provider.Text("Two ") + provider.Text("files.") + provider.Finish("stop")}
)

type message struct {
	Role, Content string
	ToolCalls     []toolCall `json:"tool_calls"`
	ToolCallID    string     `json:"tool_call_id"`
}

type toolCall struct {
	ID, Type string
	Function map[string]string
}

func kept(t *testing.T, a *agent) (messages []message) {
	items, _ := json.Marshal(a.items)
	want.Equal(t, json.Unmarshal(items, &messages), nil)
	return messages
}

func start(t *testing.T, replies ...provider.Reply) (*agent, *provider.Server) {
	server := provider.Start(t, replies...)
	policy := chunkfold.PatientRetryPolicy()
	policy.InitialDelay = time.Millisecond
	files := fstest.MapFS{"src/a.go": {}, "src/b.go": {}}
	return &agent{format: chunkfold.FormatOpenAIChat, baseURL: server.URL + "/v1/", key: "key", model: "m", policy: policy, files: files, out: new(strings.Builder), log: new(strings.Builder)}, server
}

func printed(w io.Writer) string { return w.(*strings.Builder).String() }

func lastSent(t *testing.T, server *provider.Server) []message {
	requests := server.Requests()
	var body struct{ Messages []message }
	want.Equal(t, json.Unmarshal(requests[len(requests)-1].Body, &body), nil)
	return body.Messages
}

func codeOf(err error) chunkfold.Code {
	failure := new(chunkfold.Failure)
	errors.As(err, &failure)
	return failure.Code
}

// onWrite does something whenever the agent prints.
type onWrite func()

func (react onWrite) Write(text []byte) (int, error) {
	react()
	return len(text), nil
}

func TestRunsAToolAndSendsItsResult(t *testing.T) {
	a, server := start(t, listed, done)
	want.Equal(t, a.answer(t.Context(), "What is in src?"), nil)
	want.Equal(t, printed(a.out), "Two files.\n")
	want.Equal(t, lastSent(t, server), []message{
		{Role: "user", Content: "What is in src?"},
		{Role: "assistant", ToolCalls: []toolCall{{"call_1", "function", map[string]string{"name": "list_files", "arguments": `{"path":"src"}`}}}},
		{Role: "tool", ToolCallID: "call_1", Content: "a.go\nb.go\n"},
	})
	first := server.Requests()[0]
	want.Equal(t, []string{first.Path, first.Header.Get("Authorization")}, []string{"/v1/chat/completions", "Bearer key"})
}

func TestSendsSignaturesBackInEachOtherDialect(t *testing.T) {
	for _, test := range []struct {
		format                                 chunkfold.Format
		path, keyHeader, calls, answer, result string
	}{
		{
			chunkfold.FormatAnthropic, "/v1/messages", "X-Api-Key",
			`{"type":"message","stop_reason":"tool_use","content":[{"type":"thinking","thinking":"","signature":"c2ln"},
				{"type":"tool_use","id":"a","name":"list_files","input":{"path":"src"}}]}`,
			`{"type":"message","stop_reason":"end_turn","content":[{"type":"text","text":"Two."}]}`,
			`"tool_use_id":"a","content":"a.go\nb.go\n"`,
		},
		{
			chunkfold.FormatOpenAIResponses, "/v1/responses", "Authorization",
			`{"object":"response","status":"completed","output":[{"type":"reasoning","id":"r","encrypted_content":"c2ln"},
				{"type":"function_call","call_id":"a","name":"list_files","arguments":"{\"path\":\"src\"}"}]}`,
			`{"object":"response","status":"completed","output":[{"type":"message","content":[{"text":"Two."}]}]}`,
			`"call_id":"a","output":"a.go\nb.go\n"`,
		},
		{
			chunkfold.FormatGemini, "/v1/models/m:streamGenerateContent", "X-Goog-Api-Key",
			`{"candidates":[{"finishReason":"STOP","content":{"parts":[
				{"functionCall":{"name":"list_files","args":{"path":"src"}},"thoughtSignature":"c2ln"}]}}]}`,
			`{"candidates":[{"finishReason":"STOP","content":{"parts":[{"text":"Two."}]}}]}`,
			`"response":{"output":"a.go\nb.go\n"}`,
		},
	} {
		a, server := start(t, provider.Reply{Body: test.calls}, provider.Reply{Body: test.answer})
		a.format = test.format
		want.Equal(t, a.answer(t.Context(), "?"), nil)
		want.Equal(t, printed(a.out), "Two.\n")
		second := server.Requests()[1]
		want.Equal(t, second.Path, test.path)
		for _, part := range []string{"c2ln", test.result} {
			want.Equal(t, strings.Contains(string(second.Body), part), true)
		}
		want.Equal(t, strings.HasSuffix(second.Header.Get(test.keyHeader), "key"), true)
	}
}

func TestAnswersCallsThatItDoesNotRun(t *testing.T) {
	for _, test := range []struct{ name, arguments, answer string }{
		{"list_files", `{"path":"src"`, "Error: invalid arguments: they must be one complete JSON object"},
		{"list_files", `{"path":7}`, `Error: invalid arguments: "path" must be a string`},
		{"list_files", `{"path":".."}`, "Error: open ..: file does not exist"},
		{"remove", `{}`, `Error: unknown tool "remove"`},
	} {
		a, server := start(t, provider.Reply{Body: provider.Call("bad", test.name, test.arguments) + listed.Body}, done)
		want.Equal(t, a.answer(t.Context(), "?"), nil)
		sent := lastSent(t, server)
		want.Equal(t, sent[2:], []message{{Role: "tool", ToolCallID: "bad", Content: test.answer}, {Role: "tool", ToolCallID: "call_1", Content: "a.go\nb.go\n"}})
		want.Equal(t, json.Valid([]byte(sent[1].ToolCalls[0].Function["arguments"])), true)
	}
}

func TestRetriesACutStreamAndRunsNoneOfItsCalls(t *testing.T) {
	for code, cut := range map[string]provider.Reply{"TRANSPORT": {Body: listing, Drop: true}, "STREAM_CLOSED": {Body: listing}} {
		a, server := start(t, cut, done)
		want.Equal(t, a.answer(t.Context(), "?"), nil)
		want.Equal(t, len(server.Requests()), 2)
		want.Equal(t, kept(t, a), []message{{Role: "user", Content: "?"}, {Role: "assistant", Content: "Two files."}})
		want.Equal(t, strings.Split(printed(a.log), ":")[0], code)
	}
}

func TestWaitsAsLongAsTheProviderAsks(t *testing.T) {
	limited := provider.Reply{Status: http.StatusTooManyRequests, Header: map[string]string{"Retry-After": "1"}, Body: `{"error":{"message":"slow down"}}`}
	a, _ := start(t, limited, done)
	began := time.Now()
	want.Equal(t, a.answer(t.Context(), "?"), nil)
	want.Equal(t, printed(a.log), "RATE_LIMIT: slow down; retrying in 1s\n")
	want.Equal(t, time.Since(began) >= time.Second, true)
}

func TestGivesUpByThePolicy(t *testing.T) {
	for status, end := range map[int][]any{401: {chunkfold.CodeAuth, 1}, 503: {chunkfold.CodeServer, 6}} {
		a, server := start(t, provider.Reply{Status: status, Body: "no"})
		want.Equal(t, []any{codeOf(a.answer(t.Context(), "?")), len(server.Requests())}, end)
	}
}

func TestKeepsTheTextOfACancelledReply(t *testing.T) {
	a, server := start(t, provider.Reply{Body: listing + provider.Text("So far"), Stall: make(chan struct{})})
	ctx, cancel := context.WithCancelCause(t.Context())
	a.out = onWrite(func() { time.AfterFunc(10*time.Millisecond, func() { cancel(errors.New("enough")) }) })
	want.Equal(t, codeOf(a.answer(ctx, "?")), chunkfold.CodeAborted)
	want.Equal(t, kept(t, a)[1:], []message{{Role: "assistant", Content: "So far"}})
	want.Equal(t, len(server.Requests()), 1)
}

func TestACancelEndsTheWaitForARetry(t *testing.T) {
	a, _ := start(t, provider.Reply{Status: http.StatusTooManyRequests, Header: map[string]string{"Retry-After": "60"}})
	ctx, cancel := context.WithCancel(t.Context())
	a.log = onWrite(cancel)
	want.Equal(t, codeOf(a.answer(ctx, "?")), chunkfold.CodeAborted)
}

func TestKeepsTheTextOfATruncatedReplyButRunsNoCall(t *testing.T) {
	a, _ := start(t, provider.Reply{Body: provider.Text("First") + listing + provider.Finish("length")})
	want.Equal(t, a.answer(t.Context(), "?").Error(), "a token limit cut the reply")
	want.Equal(t, kept(t, a)[1:], []message{{Role: "assistant", Content: "First"}})
}

func TestControlCharactersDoNotReachTheTerminal(t *testing.T) {
	var screen strings.Builder
	io.WriteString(terminal{&screen}, "a\x1b[2J\u009b\tb\n")
	want.Equal(t, screen.String(), "a\uFFFD[2J\uFFFD\tb\n")
}
