package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"chunkfold"
	"chunkfold/internal/provider"
	"chunkfold/internal/want"
)

const chat = "/v1/chat/completions"

var counted = &chunkfold.Usage{InputTokens: 9, OutputTokens: 4}

// ledger receives the proxy's records.
type ledger chan record

func (l ledger) Write(line []byte) (int, error) {
	var entry record
	err := json.Unmarshal(line, &entry)
	l <- entry
	return len(line), err
}

// post sends one request through a new proxy.
func post(t *testing.T, path string, reply provider.Reply) (*http.Response, ledger, *provider.Server) {
	upstream, records := provider.Start(t, reply), make(ledger, 1)
	base, _ := url.Parse(upstream.URL)
	proxy := httptest.NewServer(newProxy(base, "key", records))
	t.Cleanup(proxy.Close)
	client := http.Client{Timeout: time.Minute}
	response, err := client.Post(proxy.URL+path, "application/json", strings.NewReader(`{"stream":true}`))
	want.Equal(t, err, nil)
	t.Cleanup(func() { response.Body.Close() })
	return response, records, upstream
}

// receive reads just this text, so it returns though the body is still open.
func receive(t *testing.T, response *http.Response, text string) {
	t.Helper()
	got := make([]byte, len(text))
	_, err := io.ReadFull(response.Body, got)
	want.Equal(t, err, nil)
	want.Equal(t, string(got), text)
}

func TestBytesPassUnchangedAndUndelayed(t *testing.T) {
	// The provider stalls in the middle of an event until the client has every byte so far.
	body := "\ufeff: ping\r\n\r\n" + provider.Text("Hé") + ": \xff\n" + provider.Finish("stop") + "after the end"
	reply := provider.Reply{Body: body[:40], Stall: make(chan struct{}), Rest: body[40:]}
	response, records, upstream := post(t, chat, reply)
	receive(t, response, reply.Body)
	close(reply.Stall)
	rest, err := io.ReadAll(response.Body)
	want.Equal(t, []any{string(rest), err}, []any{reply.Rest, nil})
	want.Equal(t, <-records, record{Path: chat, Outcome: chunkfold.OutcomeCompleted, Usage: counted})

	sent := upstream.Requests()[0]
	want.Equal(t, []string{sent.Path, string(sent.Body), sent.Header.Get("Accept-Encoding")}, []string{chat, `{"stream":true}`, "identity"})
}

func TestMetersTheFurtherDialects(t *testing.T) {
	for path, sample := range map[string]string{
		"/v1beta/interactions":                 "gemini-interactions/plain-calls.sse",
		"/model/m/converse":                    "bedrock-converse/whole.body",
		"/model/m/converse-stream":             "bedrock-converse/plain-calls.body",
		"/model/m/invoke":                      "bedrock-anthropic/whole.body",
		"/model/m/invoke-with-response-stream": "bedrock-anthropic/plain-calls.body",
		"/api/chat":                            "ollama/plain-calls.body",
		"/v2/chat":                             "cohere/plain-calls.sse",
	} {
		body, err := os.ReadFile("../../../../cli/streams/" + sample)
		want.Equal(t, err, nil)
		response, records, _ := post(t, path, provider.Reply{Body: string(body)})
		receive(t, response, string(body))
		io.Copy(io.Discard, response.Body)
		got := <-records
		want.Equal(t, []any{path, got.Failure == nil, got.Usage != nil}, []any{path, true, true})
	}
}

func TestMetersEachDialect(t *testing.T) {
	const tokens = `"usage":{"input_tokens":9,"output_tokens":4}`
	for _, test := range []struct{ path, header, key, body string }{
		{chat, "Authorization", "Bearer key", `{"choices":[{"index":0,"message":{"content":"Hi"},"finish_reason":"stop"}],"usage":{"prompt_tokens":9,"completion_tokens":4}}`},
		{"/v1/responses", "Authorization", "Bearer key", `data: {"type":"response.output_text.delta","output_index":0,"delta":"Hi"}` + "\n\n" + `data: {"type":"response.completed","response":{` + tokens + "}}\n\n"},
		{"/v1/messages", "X-Api-Key", "key", `{"type":"message","content":[{"type":"text","text":"Hi"}],"stop_reason":"end_turn",` + tokens + `}`},
		{"/v1beta/models/m:streamGenerateContent", "X-Goog-Api-Key", "key", `data: {"candidates":[{"content":{"parts":[{"text":"Hi"}]},"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":9,"candidatesTokenCount":4}}` + "\n\n"},
	} {
		response, records, upstream := post(t, test.path, provider.Reply{Body: test.body})
		receive(t, response, test.body)
		want.Equal(t, <-records, record{Path: test.path, Outcome: chunkfold.OutcomeCompleted, Usage: counted})
		want.Equal(t, upstream.Requests()[0].Header.Get(test.header), test.key)
	}
}

func TestARefusalPassesThrough(t *testing.T) {
	reply := provider.Reply{Status: 429, Header: map[string]string{"Retry-After": "7", "X-Request-Id": "req_1"}, Body: `{"error":{"message":"slow down"}}`}
	response, records, _ := post(t, chat, reply)
	receive(t, response, reply.Body)
	want.Equal(t, []any{response.StatusCode, response.Header.Get("Retry-After")}, []any{429, "7"})
	want.Equal(t, (<-records).Failure, &chunkfold.Failure{Code: chunkfold.CodeRateLimit, Message: "slow down", Status: 429, ProviderRetryAfter: 7 * time.Second, RequestID: "req_1"})
}

func TestADroppedConnectionReachesTheClientAsOne(t *testing.T) {
	reply := provider.Reply{Body: provider.Text("Hi") + provider.Usage, Drop: true}
	response, records, _ := post(t, chat, reply)
	body, err := io.ReadAll(response.Body)
	want.Equal(t, []any{string(body), err}, []any{reply.Body, io.ErrUnexpectedEOF})
	entry := <-records
	want.Equal(t, []any{entry.Outcome, entry.Failure.Code, entry.Usage}, []any{chunkfold.OutcomeFailed, chunkfold.CodeTransport, counted})
}

func TestAClientThatLeavesIsStillMetered(t *testing.T) {
	for end, outcome := range map[string]chunkfold.OutcomeKind{provider.Usage: chunkfold.OutcomeInterrupted, provider.Finish("stop"): chunkfold.OutcomeCompleted} {
		reply := provider.Reply{Body: provider.Text("Hi") + end, Stall: make(chan struct{})}
		response, records, _ := post(t, chat, reply)
		receive(t, response, reply.Body)
		response.Body.Close()
		entry := <-records
		want.Equal(t, []any{entry.Outcome, entry.Usage}, []any{outcome, counted})
	}
}

func TestOtherRequestsGetNeitherTheKeyNorARecord(t *testing.T) {
	response, records, upstream := post(t, "/v1/embeddings", provider.Reply{Body: "{}"})
	body, err := io.ReadAll(response.Body)
	want.Equal(t, []any{string(body), err, len(records)}, []any{"{}", nil, 0})
	want.Equal(t, upstream.Requests()[0].Header.Get("Authorization"), "")
}
