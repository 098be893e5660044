package main

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"chunkfold"
)

// endpoint is a provider's API, known by the end of its path.
type endpoint struct {
	suffix               string
	format               chunkfold.Format
	keyHeader, keyPrefix string
}

var endpoints = []endpoint{
	{"/chat/completions", chunkfold.FormatOpenAIChat, "Authorization", "Bearer "},
	{"/responses", chunkfold.FormatOpenAIResponses, "Authorization", "Bearer "},
	{"/messages", chunkfold.FormatAnthropic, "X-Api-Key", ""},
	{":streamGenerateContent", chunkfold.FormatGemini, "X-Goog-Api-Key", ""},
	{":generateContent", chunkfold.FormatGemini, "X-Goog-Api-Key", ""},
	{"/interactions", chunkfold.FormatGeminiInteractions, "X-Goog-Api-Key", ""},
	{"/converse", chunkfold.FormatBedrockConverse, "Authorization", "Bearer "},
	{"/converse-stream", chunkfold.FormatBedrockConverse, "Authorization", "Bearer "},
	{"/invoke", chunkfold.FormatBedrockAnthropic, "Authorization", "Bearer "},
	{"/invoke-with-response-stream", chunkfold.FormatBedrockAnthropic, "Authorization", "Bearer "},
	{"/api/chat", chunkfold.FormatOllama, "Authorization", "Bearer "},
	{"/v2/chat", chunkfold.FormatCohere, "Authorization", "Bearer "},
}

func endpointOf(request *http.Request) (endpoint, bool) {
	for _, known := range endpoints {
		if request.Method == http.MethodPost && strings.HasSuffix(request.URL.Path, known.suffix) {
			return known, true
		}
	}
	return endpoint{}, false
}

// record is what is printed for one reply.
type record struct {
	Path    string                `json:"path"`
	Outcome chunkfold.OutcomeKind `json:"outcome"`
	Usage   *chunkfold.Usage      `json:"usage"`
	Failure *chunkfold.Failure    `json:"failure,omitempty"`
}

// newProxy gives the key only to requests that it meters. Any other passes through as it is.
func newProxy(upstream *url.URL, key string, records io.Writer) http.Handler {
	ledger := log.New(records, "", 0)
	proxy := &httputil.ReverseProxy{
		FlushInterval: -1,
		BufferPool:    smallBuffers{},
		Rewrite: func(request *httputil.ProxyRequest) {
			request.SetURL(upstream)
			api, metered := endpointOf(request.Out)
			if !metered {
				return
			}
			request.Out.Header.Set("Accept-Encoding", "identity") // A meter cannot read gzip.
			if key != "" {
				request.Out.Header.Set(api.keyHeader, api.keyPrefix+key)
			}
		},
		ModifyResponse: func(response *http.Response) error {
			api, metered := endpointOf(response.Request)
			if !metered {
				return nil
			}
			meter, err := chunkfold.NewMeter(api.format)
			if err != nil {
				return err
			}
			meter.SetResponse(response)
			response.Body = &meteredBody{response.Body, response.Request.Context(), response.Request.URL.Path, meter, ledger}
			return nil
		},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		// Otherwise the first bytes of a quick reply close the request's body while it is still being
		// sent on, which cuts the reply.
		http.NewResponseController(w).EnableFullDuplex()
		defer request.Body.Close()
		proxy.ServeHTTP(w, request)
	})
}

// meteredBody shows a meter each piece on its way to the client, and holds none back.
type meteredBody struct {
	body   io.ReadCloser
	ctx    context.Context
	path   string
	meter  *chunkfold.Stream
	ledger *log.Logger
}

func (m *meteredBody) Read(buffer []byte) (int, error) {
	count, err := m.body.Read(buffer)
	m.meter.Write(buffer[:count]) // The outcome accounts for any error.
	if err == io.EOF {
		m.meter.End()
	} else if err != nil && !m.meter.Progress().Ended {
		m.meter.Fail(chunkfold.TransportFailure(m.ctx, err))
	}
	return count, err
}

func (m *meteredBody) Close() error {
	if !m.meter.Progress().Ended {
		m.meter.Cancel() // The client has gone.
	}
	outcome := m.meter.Outcome()
	line, _ := json.Marshal(record{m.path, outcome.Kind, m.meter.Usage(), outcome.Failure})
	m.ledger.Print(string(line))
	return m.body.Close()
}

// smallBuffers stands in for the 32 KiB that each reply would hold, as events are short.
type smallBuffers struct{}

func (smallBuffers) Get() []byte { return make([]byte, 4096) }
func (smallBuffers) Put([]byte)  {}
