package chunkfold

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"chunkfold/internal/provider"
	"chunkfold/internal/want"
)

var wholeReply = provider.Text("Hi") + provider.Finish("stop")

func get(t *testing.T, url string) *http.Response {
	t.Helper()
	response, err := http.Get(url)
	want.Equal(t, err, nil)
	return response
}

// readers are the ways to read a response. Each gives the code that the reply ended with.
func readers(t *testing.T, idle time.Duration) map[string]func(*http.Response) Code {
	config := Config{Format: FormatOpenAIChat, IdleTimeout: idle}
	passed := func(isWhole bool) func(*http.Response) Code {
		return func(response *http.Response) Code {
			var summary Summary
			gateway := Gateway{From: FormatOpenAIChat, To: FormatAnthropic, Whole: isWhole, IdleTimeout: idle, OnEnd: func(p Summary) { summary = p }}
			want.Equal(t, gateway.ModifyResponse(response), nil)
			io.Copy(io.Discard, response.Body)
			return codeOf(Outcome{Failure: summary.Failure}.Err())
		}
	}
	return map[string]func(*http.Response) Code{
		"a stream": func(response *http.Response) Code {
			stream := newStream(t, config)
			last(stream.Chunks(t.Context(), response.Body))
			return codeOf(stream.Outcome().Err())
		},
		"a wrapped body, left at the finish": func(response *http.Response) Code {
			stream := newStream(t, config)
			stream.SetResponse(response)
			for chunk := range stream.Chunks(t.Context(), io.TeeReader(response.Body, io.Discard)) {
				if chunk.Type == ChunkFinish {
					break
				}
			}
			return codeOf(stream.Outcome().Err())
		},
		"a decoder": func(response *http.Response) Code {
			end := last(newDecoder(t, config).Chunks(t.Context(), response.Body))
			return codeOf(Outcome{Failure: end.Finish.Failure}.Err())
		},
		"a gateway":       passed(false),
		"a whole gateway": passed(true),
	}
}

func TestFiveTurnsTakeOneConnection(t *testing.T) {
	for name, read := range readers(t, time.Minute) {
		// More follows the marker than one read takes.
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			w.Header().Set("Peer", request.RemoteAddr)
			io.WriteString(w, wholeReply+strings.Repeat("\n", 40_000))
		}))
		defer server.Close()
		peers := map[string]bool{}
		for range 5 {
			response := get(t, server.URL)
			want.Equal(t, read(response), Code(""))
			response.Body.Close()
			peers[response.Header.Get("Peer")] = true
		}
		want.Equal(t, []any{name, len(peers)}, []any{name, 1})
	}
}

func TestABodyThatStaysOpenAfterTheReplyIsGivenUp(t *testing.T) {
	server := provider.Start(t, provider.Reply{Body: wholeReply, Stall: make(chan struct{})})
	for name, read := range readers(t, 0) {
		want.Equal(t, []any{name, read(get(t, server.URL))}, []any{name, Code("")})
	}
}

// padding is a body's endless rest.
type padding struct{ count int }

func (p *padding) Read(to []byte) (int, error) {
	p.count += len(to)
	return len(to), nil
}

func TestDrainingIsBoundedAndOnlyFollowsTheReplysOwnEnd(t *testing.T) {
	for cancels, count := range map[bool]int{false: drainBytes, true: 0} {
		stream, rest := chatStream(t), new(padding)
		for range stream.Chunks(t.Context(), io.NopCloser(io.MultiReader(strings.NewReader(wholeReply), rest))) {
			if cancels {
				stream.Cancel()
			}
		}
		want.Equal(t, rest.count, count)
	}
}

func TestAPipeKeepsItsNextReply(t *testing.T) {
	reader, writer := io.Pipe()
	go func() {
		defer writer.Close()
		io.WriteString(writer, wholeReply)
		io.WriteString(writer, wholeReply)
	}()
	for range 2 {
		stream := chatStream(t)
		last(stream.Chunks(t.Context(), reader))
		want.Equal(t, stream.Outcome().Kind, OutcomeCompleted)
	}
}

func TestSilenceIsATimeout(t *testing.T) {
	server := provider.Start(t, provider.Reply{Body: provider.Call("a", "ls", "{}"), Stall: make(chan struct{})})
	for name, read := range readers(t, 20*time.Millisecond) {
		want.Equal(t, []any{name, read(get(t, server.URL))}, []any{name, CodeTimeout})
	}
	_, err := NewStream(Config{IdleTimeout: -1})
	want.Equal(t, fieldOf(err), "IdleTimeout")
}

func TestATimeoutKeepsTheTextAndIsRetried(t *testing.T) {
	silent, writer := io.Pipe()
	defer writer.Close()
	stream := newStream(t, Config{Format: FormatOpenAIChat, IdleTimeout: 20 * time.Millisecond})
	stream.Write([]byte(provider.Text("Hi")))
	last(stream.Chunks(t.Context(), silent))
	err := stream.Outcome().Err()
	_, retry := DefaultRetryPolicy().Delay(err, 0)
	want.Equal(t, []any{codeOf(err), errors.Is(err, context.DeadlineExceeded), retry, stream.TextFrom(0, 0)}, []any{CodeTimeout, true, true, "Hi"})
}

func TestACancelWhoseCauseIsADeadlineIsATimeout(t *testing.T) {
	server := provider.Start(t, provider.Reply{Body: provider.Text("Hi"), Stall: make(chan struct{})})
	for cause, code := range map[error]Code{context.DeadlineExceeded: CodeTimeout, io.EOF: CodeAborted} {
		ctx, cancel := context.WithCancelCause(t.Context())
		response, stream := get(t, server.URL), chatStream(t)
		defer response.Body.Close()
		for range stream.Chunks(ctx, response.Body) {
			cancel(cause)
		}
		cancel(nil)
		err := stream.Outcome().Err()
		want.Equal(t, []any{codeOf(err), errors.Is(err, context.Canceled)}, []any{code, code == CodeAborted})
	}
}

func TestAnUntrustedCertificateIsNotRetried(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	_, refusal := http.Get(server.URL)
	failure, stream := TransportFailure(t.Context(), refusal), chatStream(t)
	stream.Fail(failure)
	for _, err := range []error{failure, stream.Outcome().Err()} {
		_, retry := PatientRetryPolicy().Delay(err, 0)
		want.Equal(t, []any{codeOf(err), retry, errors.Is(err, refusal)}, []any{CodeTransport, false, true})
		want.Equal(t, strings.Contains(err.Error(), "provider asks"), false)
	}
}
