package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"chunkfold"
)

const (
	mostTurns      = 16
	attemptTimeout = 10 * time.Minute
)

type agent struct {
	baseURL, key, model string
	policy              chunkfold.RetryPolicy
	files               fs.FS
	out, log            io.Writer
	messages            []message
}

type message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
}

type toolCall struct {
	ID       string            `json:"id"`
	Type     string            `json:"type"`
	Function map[string]string `json:"function"`
}

// answer runs turns until the model asks for no more tools.
func (a *agent) answer(ctx context.Context, question string) error {
	stream, err := chunkfold.NewStream(chunkfold.Config{Format: chunkfold.FormatOpenAIChat})
	if err != nil {
		return err
	}
	a.messages = append(a.messages, message{Role: "user", Content: question})
	for range mostTurns {
		if err := a.turn(ctx, stream); err != nil {
			return err
		}
		switch outcome := stream.Outcome(); outcome.Kind {
		case chunkfold.OutcomeToolCalls:
			a.runTools(textOf(stream.Blocks()), outcome.Verdicts)
		case chunkfold.OutcomeCompleted:
			a.keep(stream.Blocks())
			return nil
		case chunkfold.OutcomeTruncated:
			a.keep(stream.Blocks())
			return errors.New("a token limit cut the reply")
		case chunkfold.OutcomeInterrupted:
			a.keep(stream.InterruptedBlocks())
			return outcome.Err()
		case chunkfold.OutcomeFailed:
			return outcome.Err()
		default:
			return fmt.Errorf("the reply finished as %q", stream.Finish().Kind)
		}
	}
	return fmt.Errorf("no answer after %d turns", mostTurns)
}

// turn asks for a reply until there is one or the policy gives up, and leaves it in the stream.
func (a *agent) turn(ctx context.Context, stream *chunkfold.Stream) error {
	for retries := 0; ; retries++ {
		stream.Reset()
		if err := a.attempt(ctx, stream); err != nil {
			return err
		}
		failure := stream.Outcome().Err()
		delay, retry := a.policy.Delay(failure, retries)
		if !retry {
			return nil
		}
		fmt.Fprintf(a.log, "%v; retrying in %v\n", failure, delay)
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return chunkfold.TransportFailure(ctx, ctx.Err())
		}
	}
}

// attempt sends one request. Once that is built, whatever goes wrong shows in the outcome.
func (a *agent) attempt(ctx context.Context, stream *chunkfold.Stream) error {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	request, err := a.request(ctx)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		stream.Fail(chunkfold.TransportFailure(ctx, err))
		return nil
	}
	defer response.Body.Close()

	stream.SetResponse(response)
	lineEnd := ""
	for chunk := range stream.Chunks(ctx, response.Body) {
		if chunk.Type == chunkfold.ChunkTextDelta {
			fmt.Fprint(a.out, chunk.Text)
			lineEnd = "\n"
		}
	}
	fmt.Fprint(a.out, lineEnd)
	return nil
}

func (a *agent) request(ctx context.Context) (*http.Request, error) {
	body, err := json.Marshal(map[string]any{"model": a.model, "messages": a.messages, "tools": tools, "stream": true})
	if err != nil {
		return nil, err
	}
	url := strings.TrimSuffix(a.baseURL, "/") + "/chat/completions"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if scheme := request.URL.Scheme; scheme != "http" && scheme != "https" {
		return nil, fmt.Errorf("the base URL %q must start with http:// or https://", a.baseURL)
	}
	request.Header.Set("Content-Type", "application/json")
	if a.key != "" {
		request.Header.Set("Authorization", "Bearer "+a.key)
	}
	return request, nil
}

// runTools answers every call, since a provider refuses a conversation in which one has no result.
func (a *agent) runTools(text string, calls []chunkfold.Verdict) {
	reply := message{Role: "assistant", Content: text}
	var results []message
	for _, call := range calls {
		function := map[string]string{"name": call.Name, "arguments": call.Arguments}
		if call.Runnable {
			fmt.Fprintf(a.log, "calling %s %s\n", call.Name, call.Arguments)
		} else {
			fmt.Fprintf(a.log, "rejected %s: %s\n", call.Name, call.Code)
			function["arguments"] = "{}" // Some servers refuse a history that holds broken JSON.
		}
		reply.ToolCalls = append(reply.ToolCalls, toolCall{call.ID, "function", function})
		results = append(results, message{Role: "tool", ToolCallID: call.ID, Content: resultOf(call, a.files)})
	}
	a.messages = append(append(a.messages, reply), results...)
}

func (a *agent) keep(blocks []chunkfold.Block) {
	if text := textOf(blocks); text != "" {
		a.messages = append(a.messages, message{Role: "assistant", Content: text})
	}
}

func textOf(blocks []chunkfold.Block) string {
	var text strings.Builder
	for _, block := range blocks {
		if block.Type == chunkfold.BlockText {
			text.WriteString(block.Text)
		}
	}
	return text.String()
}
