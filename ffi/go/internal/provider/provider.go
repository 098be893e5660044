// Package provider stands in for a model's provider in tests, on loopback.
package provider

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Reply is the script of one response.
type Reply struct {
	Status int // 200 if 0
	Header map[string]string
	Body   string
	// Stall, if not nil, holds Rest back until it is closed or the client has gone.
	Stall chan struct{}
	Rest  string
	// Drop cuts the connection instead of ending the body.
	Drop bool
}

// Request is what a client sent.
type Request struct {
	Path   string
	Header http.Header
	Body   []byte
}

// Server plays its replies in order, and repeats the last.
type Server struct {
	URL      string
	mutex    sync.Mutex
	replies  []Reply
	requests []Request
}

// Start starts a server that lasts as long as the test.
func Start(t testing.TB, replies ...Reply) *Server {
	s := &Server{replies: replies}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Requests gives the requests so far.
func (s *Server) Requests() []Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	s.mutex.Lock()
	reply := s.replies[min(len(s.requests), len(s.replies)-1)]
	s.requests = append(s.requests, Request{request.URL.Path, request.Header, body})
	s.mutex.Unlock()

	w.Header().Set("Content-Type", "text/event-stream")
	for name, value := range reply.Header {
		w.Header().Set(name, value)
	}
	w.WriteHeader(max(reply.Status, http.StatusOK))
	trickle(w, reply.Body)
	if reply.Stall != nil {
		select {
		case <-reply.Stall:
		case <-request.Context().Done():
			return
		}
	}
	trickle(w, reply.Rest)
	if reply.Drop {
		panic(http.ErrAbortHandler)
	}
}

func trickle(w http.ResponseWriter, text string) {
	for piece := range slices.Chunk([]byte(text), 13) {
		w.Write(piece)
		w.(http.Flusher).Flush()
	}
}

// Text is a Chat Completions event with a text delta.
func Text(text string) string {
	return event(`{"choices":[{"index":0,"delta":{"content":` + quote(text) + `}}]}`)
}

// Call is a Chat Completions event with a tool call.
func Call(id, name, arguments string) string {
	call := `{"id":` + quote(id) + `,"function":{"name":` + quote(name) + `,"arguments":` + quote(arguments) + `}}`
	return event(`{"choices":[{"index":0,"delta":{"tool_calls":[` + call + `]}}]}`)
}

// Usage is a Chat Completions event that counts 9 tokens in and 4 out.
const Usage = `data: {"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":4}}` + "\n\n"

// Finish is the end of a Chat Completions stream, with [Usage].
func Finish(reason string) string {
	return event(`{"choices":[{"index":0,"delta":{},"finish_reason":`+quote(reason)+`}]}`) + Usage + event("[DONE]")
}

func event(data string) string { return "data: " + data + "\n\n" }

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}
