package chunkfold_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"

	"chunkfold"
	"chunkfold/internal/provider"
)

func respond(status int, body string) *http.Response {
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
}

func Example() {
	ctx := context.Background()
	response := respond(200, provider.Text("Let me look.\n")+provider.Call("call_1", "ls", `{"path":"/tmp"}`)+provider.Finish("tool_calls"))

	stream, err := chunkfold.NewStream(chunkfold.Config{Format: chunkfold.FormatOpenAIChat})
	if err != nil {
		log.Fatal(err)
	}
	stream.SetResponse(response)
	for chunk := range stream.Chunks(ctx, response.Body) {
		if chunk.Type == chunkfold.ChunkTextDelta {
			fmt.Print(chunk.Text)
		}
	}
	outcome := stream.Outcome()
	if err := outcome.Err(); err != nil {
		log.Fatal(err)
	}
	for _, call := range outcome.Verdicts {
		if call.Runnable {
			fmt.Println("run", call.Name, "with", call.Arguments)
		} else {
			fmt.Println("tell the model:", call.Answer)
		}
	}
	// Output:
	// Let me look.
	// run ls with {"path":"/tmp"}
}

func ExampleNewMeter() {
	ctx, client := context.Background(), io.Discard
	response := respond(200, provider.Text("Hi")+provider.Finish("stop"))

	meter, err := chunkfold.NewMeter(chunkfold.FormatOpenAIChat)
	if err != nil {
		log.Fatal(err)
	}
	meter.SetResponse(response)
	if _, err := io.Copy(io.MultiWriter(client, meter), response.Body); err != nil {
		meter.Fail(chunkfold.TransportFailure(ctx, err))
	}
	fmt.Println(meter.End().Kind)
	if usage := meter.Usage(); usage != nil {
		fmt.Println(usage.InputTokens, usage.OutputTokens)
	}
	// Output:
	// completed
	// 9 4
}

func ExampleStream_Push() {
	var stream chunkfold.Stream
	stream.Push(chunkfold.Chunk{Type: chunkfold.ChunkToolCallDelta, ID: "call_1", Name: "rm", Text: `{"path":"/tmp/bu`})

	var failure *chunkfold.Failure
	if errors.As(stream.End().Err(), &failure) {
		_, retry := chunkfold.PatientRetryPolicy().Delay(failure, 0)
		fmt.Println(failure.Code, retry)
	}
	// Output: STREAM_CLOSED true
}

func ExampleStream_InterruptedMessage() {
	var stream chunkfold.Stream
	stream.Push(chunkfold.Chunk{Type: chunkfold.ChunkTextDelta, Text: "So far"})
	stream.Cancel()

	stored, err := json.Marshal(stream.InterruptedMessage("msg_1", chunkfold.Source{Provider: "p", Model: "m"}))
	fmt.Println(string(stored), err)
	// Output: {"id":"msg_1","role":"assistant","content":[{"type":"text","text":"So far"}],"source":{"kind":"model","provider":"p","model":"m"}} <nil>
}

func ExampleClassify() {
	failure := chunkfold.Classify(chunkfold.ProviderError{
		Status:     429,
		RetryAfter: "7",
		Body:       `{"error":{"message":"Quota exceeded for requests per minute"}}`,
	})
	delay, retry := chunkfold.DefaultRetryPolicy().Delay(failure, 0)
	fmt.Println(failure.Code, delay, retry)
	// Output: RATE_LIMIT 7s true
}

func ExampleToolSet() {
	request := []byte(`{"tools": [{"name": "set_pin", "input_schema": {"properties": {"pin": {"maximum": 31}}}}]}`)
	var stream chunkfold.Stream
	stream.Push(chunkfold.Chunk{Type: chunkfold.ChunkToolCallDelta, ID: "call_1", Name: "set_pin", Text: `{"pin":40}`})
	stream.Push(chunkfold.Chunk{Type: chunkfold.ChunkFinish, Finish: chunkfold.Finish{Kind: chunkfold.FinishToolCalls}})
	stream.End()

	tools, err := chunkfold.NewToolSet(request)
	if err != nil {
		log.Fatal(err)
	}
	for _, call := range stream.VerdictsAgainst(tools) {
		fmt.Println(call.Runnable, call.Answer)
	}
	// Output: false Error: invalid arguments: "pin" must be at most 31
}

func ExampleStream_TurnWithResults() {
	var stream chunkfold.Stream
	stream.Push(chunkfold.Chunk{Type: chunkfold.ChunkToolCallDelta, ID: "call_1", Name: "time"})
	stream.Push(chunkfold.Chunk{Type: chunkfold.ChunkFinish, Finish: chunkfold.Finish{Kind: chunkfold.FinishToolCalls}})
	stream.End()

	turn, err := stream.TurnWithResults(chunkfold.FormatAnthropic, chunkfold.ToolResult{ID: "call_1", Text: "noon"})
	if err != nil {
		log.Fatal(err)
	}
	for _, item := range turn.Items {
		fmt.Println(string(item))
	}
	// Output:
	// {"role":"assistant","content":[{"type":"tool_use","id":"call_1","name":"time","input":{}}]}
	// {"role":"user","content":[{"type":"tool_result","tool_use_id":"call_1","content":"noon"}]}
}

func ExampleGateway_ModifyResponse() {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error":{"message":"Slow down"}}`, http.StatusTooManyRequests)
	}))
	defer upstream.Close()
	upstreamURL, _ := url.Parse(upstream.URL)

	gateway := chunkfold.Gateway{From: chunkfold.FormatOpenAIChat, To: chunkfold.FormatAnthropic, KeepAlive: 15 * time.Second}
	proxy := httputil.NewSingleHostReverseProxy(upstreamURL)
	proxy.ModifyResponse = gateway.ModifyResponse

	client := httptest.NewRecorder()
	proxy.ServeHTTP(client, httptest.NewRequest(http.MethodPost, "/v1/chat/completions", nil))
	fmt.Println(client.Code, client.Body)
	// Output: 429 {"type":"error","error":{"type":"rate_limit_error","message":"Slow down"}}
}

func ExampleStream_PreviewFrom() {
	ctx := context.Background()
	response := respond(200, provider.Call("call_1", "ls", `{"path":"/t`)+provider.Call("call_1", "", `mp"}`))
	stream, _ := chunkfold.NewStream(chunkfold.Config{Format: chunkfold.FormatOpenAIChat})

	shown := map[int64]int{}
	for chunk := range stream.Chunks(ctx, response.Body) {
		if chunk.Type == chunkfold.ChunkToolCallDelta && chunk.Text != "" {
			more, closers := stream.PreviewFrom(chunk.Index, shown[chunk.Index])
			shown[chunk.Index] += len(more)
			fmt.Printf("add [%s] close [%s]\n", more, closers)
		}
	}
	// Output:
	// add [{"path":"/t] close ["}]
	// add [mp"}] close []
}
