package chunkfold

import (
	"bufio"
	"compress/gzip"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"chunkfold/internal/want"
)

const (
	saysHi  = `data: {"id":"r1","choices":[{"delta":{"content":"Hi"}}]}` + "\n\n"
	callsLs = `data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a.b","function":{"name":"ls","arguments":"{}"}}]}}]}` + "\n\n"
	endsUp  = `data: {"choices":[{"delta":{},"finish_reason":"tool_calls"}],"usage":{"prompt_tokens":9,"completion_tokens":4}}` + "\n\ndata: [DONE]\n\n"
)

var toAnthropic = Gateway{From: FormatOpenAIChat, To: FormatAnthropic}

// gateways has one of each kind.
var gateways = []Gateway{toAnthropic, {From: FormatOpenAIChat}}

// clientOutcome is what a client makes of a gateway's output.
func clientOutcome(t *testing.T, g Gateway, body io.Reader) Outcome {
	t.Helper()
	format := g.To
	if format == "" {
		format = g.From
	}
	stream := newStream(t, Config{Format: format})
	_, err := io.Copy(stream, body)
	want.Equal(t, err, nil)
	return stream.End()
}

func TestAGatewayWriterGivesTextAtOnceAndCallsAtTheEnd(t *testing.T) {
	for _, g := range gateways {
		var told []Summary
		g.OnEnd = func(summary Summary) { told = append(told, summary) }
		client := httptest.NewRecorder()
		writer, err := g.NewWriter(client, nil)
		want.Equal(t, err, nil)
		io.WriteString(writer, saysHi+callsLs)
		want.Equal(t, client.Flushed && strings.Contains(client.Body.String(), `"Hi"`), true)
		want.Equal(t, strings.Contains(client.Body.String(), `"ls"`), false)
		io.WriteString(writer, endsUp)
		want.Equal(t, writer.Close(), nil)
		want.Equal(t, writer.Close(), nil)
		_, err = io.WriteString(writer, "more")
		want.Equal(t, err, ErrEnded)

		verdicts := clientOutcome(t, g, client.Body).Verdicts
		want.Equal(t, RestoreCallID(verdicts[0].ID), "a.b")
		want.Equal(t, told, []Summary{writer.Summary()})
		want.Equal(t, told[0].Failure, (*Failure)(nil))
		want.Equal(t, []any{told[0].Outcome, told[0].ID, told[0].RunnableCalls}, []any{OutcomeToolCalls, "r1", 1})
		want.Equal(t, told[0].Usage.OutputTokens, uint64(4))
		want.Equal(t, told[0].Losses["id"] == 1, g.To != "")
	}
}

func TestAGatewayReaderEndsABrokenBodyInAnError(t *testing.T) {
	broken := errors.New("dial 192.0.2.1: reset")
	for _, g := range gateways {
		told := make(chan Summary, 1)
		g.OnEnd = func(summary Summary) { told <- summary }
		reader, err := g.NewReader(io.MultiReader(iotest.OneByteReader(strings.NewReader(saysHi+callsLs)), iotest.ErrReader(broken)))
		want.Equal(t, err, nil)
		body, err := io.ReadAll(reader)
		want.Equal(t, err, nil)
		want.Equal(t, clientOutcome(t, g, strings.NewReader(string(body))).Failure.Code, CodeServer)
		want.Equal(t, strings.Contains(string(body), `"ls"`) || strings.Contains(string(body), "192.0"), false)
		failure := (<-told).Failure
		want.Equal(t, failure.Code == CodeTransport && errors.Is(failure, broken), true)
	}
}

func TestACutErrorBodyKeepsTheProvidersAdvice(t *testing.T) {
	refusal := &http.Response{StatusCode: http.StatusServiceUnavailable, Header: http.Header{"X-Should-Retry": {"false"}}}
	for _, g := range gateways {
		writer, err := g.NewWriter(io.Discard, refusal)
		want.Equal(t, err, nil)
		io.WriteString(writer, `{"error":{"mess`)
		writer.Fail(TransportFailure(t.Context(), io.ErrUnexpectedEOF))
		failure := writer.Summary().Failure
		want.Equal(t, []any{failure.Code, errors.Is(failure, ErrShouldNotRetry)}, []any{CodeServer, true})
	}
}

func TestAGatewayLetsOnlyDeclaredCallsThrough(t *testing.T) {
	for _, g := range gateways {
		for declared, calls := range map[string]int{`["ls"]`: 1, `["rm"]`: 0, `[]`: 0} {
			g.Tools, _ = NewToolSet([]byte(declared))
			reader, _ := g.NewReader(strings.NewReader(saysHi + callsLs + endsUp))
			want.Equal(t, len(clientOutcome(t, g, reader).Verdicts), calls)
		}
	}
}

func TestAGatewayKeepsASilentStreamAliveUntilTheClientLeaves(t *testing.T) {
	for _, g := range gateways {
		told := make(chan Summary, 1)
		g.KeepAlive, g.OnEnd = time.Millisecond, func(summary Summary) { told <- summary }
		upstream, silent := io.Pipe()
		reader, _ := g.NewReader(upstream)
		lines := bufio.NewScanner(reader)
		for seen := 0; seen < 3 && lines.Scan(); {
			if lines.Text() == "event: ping" || lines.Text() == ": keep-alive" {
				seen++
			}
		}
		want.Equal(t, reader.Close(), nil)
		want.Equal(t, (<-told).Failure != nil, true)
		_, err := io.WriteString(silent, saysHi)
		want.Equal(t, err, io.ErrClosedPipe)
	}
}

func TestAGoodBodyIsRelayedAsItIs(t *testing.T) {
	body := ": hello\n\n" + saysHi + callsLs + endsUp
	reader, _ := Gateway{From: FormatOpenAIChat}.NewReader(iotest.OneByteReader(strings.NewReader(body)))
	relayed, err := io.ReadAll(reader)
	want.Equal(t, err, nil)
	want.Equal(t, string(relayed), body)
}

func TestOnlyADialectsBytesAreRelayed(t *testing.T) {
	_, err := Gateway{}.NewWriter(io.Discard, nil)
	want.Equal(t, fieldOf(err), "From")
	writer, _ := Gateway{From: FormatGemini}.NewWriter(io.Discard, nil)
	writer.Push(textDelta(0, "Hi"))
	want.Equal(t, writer.Summary().Failure.Code, CodeInvariant)
}

func TestTypedChunksAreTranslated(t *testing.T) {
	var body strings.Builder
	writer, _ := Gateway{To: FormatOpenAIChat, Whole: true, ID: "r", Model: "m", Created: time.Unix(7, 0)}.NewWriter(&body, nil)
	want.Equal(t, errors.Join(writer.Push(textDelta(0, "Hi")), writer.Push(finish(FinishStop)), writer.Close()), nil)
	want.Equal(t, body.String(), `{"id":"r","object":"chat.completion","created":7,"model":"m","choices":`+
		`[{"index":0,"message":{"role":"assistant","content":"Hi"},"finish_reason":"stop"}]}`+"\n")
}

func TestABadGatewayNamesItsField(t *testing.T) {
	for field, g := range map[string]Gateway{
		"From":     {From: "nonsense", To: FormatGemini},
		"To":       {From: FormatGemini, To: FormatChunks},
		"MaxBytes": {From: FormatGemini, To: FormatGemini, MaxBytes: -1},
	} {
		_, err := g.NewReader(strings.NewReader(""))
		want.Equal(t, fieldOf(err), field)
	}
}

func TestCallIDsAreEscapedOnlyWhereNeeded(t *testing.T) {
	want.Equal(t, EscapeCallID("a.b", FormatAnthropic), "cfx_a-2Eb")
	want.Equal(t, EscapeCallID("a.b", FormatGemini), "a.b")
	want.Equal(t, RestoreCallID("call_1"), "call_1")
}

// through gives a client's response from an upstream behind a reverse proxy.
func through(t *testing.T, g Gateway, upstream http.HandlerFunc) *http.Response {
	t.Helper()
	behind := httptest.NewServer(upstream)
	t.Cleanup(behind.Close)
	target, _ := url.Parse(behind.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse, proxy.ErrorLog = g.ModifyResponse, log.New(io.Discard, "", 0)
	front := httptest.NewServer(proxy)
	t.Cleanup(front.Close)
	response, err := front.Client().Get(front.URL)
	want.Equal(t, err, nil)
	t.Cleanup(func() { response.Body.Close() })
	return response
}

func TestAReverseProxyStreamsWhileTheUpstreamIsOpen(t *testing.T) {
	for _, g := range gateways {
		seen := make(chan struct{})
		response := through(t, g, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
			io.WriteString(w, saysHi+callsLs)
			w.(http.Flusher).Flush()
			<-seen
			panic(http.ErrAbortHandler)
		})
		var head strings.Builder
		for !strings.Contains(head.String(), `"Hi"`) {
			_, err := io.CopyN(&head, response.Body, 1)
			want.Equal(t, err, nil)
		}
		close(seen)
		outcome := clientOutcome(t, g, io.MultiReader(strings.NewReader(head.String()), response.Body))
		want.Equal(t, outcome.Failure.Message, "the connection failed")
	}
}

func TestAReverseProxyGivesAWholeReplyItsStatus(t *testing.T) {
	reply := `{"choices":[{"message":{"tool_calls":[{"id":"a","function":{"name":"ls","arguments":"{}"}}]},"finish_reason":"stop"}]}`
	for _, g := range gateways {
		for _, each := range []struct {
			body, encoding string
			sent, got      int
		}{
			{reply, "", 200, 200},
			{reply, "gzip", 200, 200},
			{reply, "br", 200, 502},
			{strings.Replace(reply, `"{}"`, `"{"`, 1), "", 200, 500},
			{`{"error":{"message":"Overloaded"}}`, "", 503, 503},
		} {
			response := through(t, g, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Encoding", each.encoding)
				w.WriteHeader(each.sent)
				if each.encoding != "gzip" {
					io.WriteString(w, each.body)
					return
				}
				packer := gzip.NewWriter(w)
				io.WriteString(packer, each.body)
				packer.Close()
			})
			want.Equal(t, response.StatusCode, each.got)
			want.Equal(t, len(clientOutcome(t, g, response.Body).Verdicts) == 1, each.got == 200)
		}
	}
}
