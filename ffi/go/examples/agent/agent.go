package main

import (
	"bytes"
	"cmp"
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
	idleTimeout    = 5 * time.Minute
)

type agent struct {
	format              chunkfold.Format
	baseURL, key, model string
	policy              chunkfold.RetryPolicy
	files               fs.FS
	out, log            io.Writer
	items               []json.RawMessage
}

// answer runs turns until the model asks for no more tools.
func (a *agent) answer(ctx context.Context, question string) error {
	stream, err := chunkfold.NewStream(chunkfold.Config{Format: a.format, IdleTimeout: idleTimeout})
	if err != nil {
		return err
	}
	declared, _ := json.Marshal(dialects[a.format].body(a.model, nil))
	tools, err := chunkfold.NewToolSet(declared)
	if err != nil {
		return err
	}
	asked, _ := json.Marshal(dialects[a.format].question(question))
	a.items = append(a.items, asked)
	for range mostTurns {
		if err := a.turn(ctx, stream); err != nil {
			return err
		}
		outcome := stream.Outcome()
		if outcome.Kind == chunkfold.OutcomeOther {
			return fmt.Errorf("the reply finished as %q", stream.Finish().Kind)
		}
		var results []chunkfold.ToolResult
		for _, call := range stream.VerdictsAgainst(tools) {
			fmt.Fprintln(a.log, cmp.Or(call.Code, "calling"), call.Name, call.Arguments)
			results = append(results, resultOf(call, a.files))
		}
		turn, err := stream.TurnWithResults(a.format, results...)
		a.items = append(a.items, turn.Items...)
		if outcome.Kind == chunkfold.OutcomeTruncated {
			return errors.New("a token limit cut the reply")
		}
		if err != nil || outcome.Kind != chunkfold.OutcomeToolCalls {
			return cmp.Or(err, outcome.Err())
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
	dialect := dialects[a.format]
	body, err := json.Marshal(dialect.body(a.model, a.items))
	if err != nil {
		return nil, err
	}
	url := strings.TrimSuffix(a.baseURL, "/") + strings.Replace(dialect.path, "MODEL", a.model, 1)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if scheme := request.URL.Scheme; scheme != "http" && scheme != "https" {
		return nil, fmt.Errorf("the base URL %q must start with http:// or https://", a.baseURL)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Anthropic-Version", "2023-06-01") // The others ignore it.
	if a.key != "" {
		request.Header.Set(dialect.keyHeader, dialect.keyPrefix+a.key)
	}
	return request, nil
}
