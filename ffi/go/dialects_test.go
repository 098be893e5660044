package chunkfold

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"testing"

	"chunkfold/internal/want"
)

// furtherTypes has the dialects that are no targets of a translation, each with its streams' type.
var furtherTypes = map[Format]string{
	FormatBedrockConverse:    "application/vnd.amazon.eventstream",
	FormatBedrockAnthropic:   "application/vnd.amazon.eventstream",
	FormatGeminiInteractions: eventsType,
	FormatOllama:             "application/x-ndjson",
	FormatCohere:             eventsType,
}

func forEachFurther(t *testing.T, test func(t *testing.T, format Format, body []byte)) {
	for format := range furtherTypes {
		t.Run(string(format), func(t *testing.T) {
			body, err := os.ReadFile(samples(format, "plain-calls")[0])
			want.Equal(t, err, nil)
			test(t, format, body)
		})
	}
}

func TestAFurtherDialectIsDetectedAndWrittenAsATurnButIsNoTarget(t *testing.T) {
	forEachFurther(t, func(t *testing.T, format Format, body []byte) {
		detected, _ := DetectFormat(body, false)
		want.Equal(t, detected, format)

		stream := newStream(t, Config{Format: format})
		stream.Write(body)
		var results []ToolResult
		for _, call := range stream.End().Verdicts {
			results = append(results, ToolResult{ID: call.ID, Text: "all done"})
		}
		turn, err := stream.TurnWithResults(format, results...)
		want.Equal(t, err, nil)
		want.Equal(t, bytes.Contains(turn.Items[len(turn.Items)-1], []byte("all done")), true)

		_, err = Gateway{From: FormatOpenAIChat, To: format}.NewWriter(io.Discard, nil)
		want.Equal(t, fieldOf(err), "To")
	})
}

func TestAReverseProxyGivesAFurtherDialectTheRightType(t *testing.T) {
	forEachFurther(t, func(t *testing.T, format Format, body []byte) {
		own, cut := furtherTypes[format], body[:len(body)-400]
		for _, each := range []struct {
			gateway     Gateway
			body        []byte
			status      int
			contentType string
			outcome     OutcomeKind
		}{
			{Gateway{From: format}, body, 200, own, OutcomeToolCalls},
			{Gateway{From: format}, cut, 200, own, OutcomeFailed},
			{Gateway{From: format, Whole: true}, body, 200, own, OutcomeToolCalls},
			{Gateway{From: format, Whole: true}, cut, 500, "application/json", OutcomeFailed},
			{Gateway{From: format, To: FormatAnthropic}, body, 200, eventsType, OutcomeToolCalls},
			{Gateway{From: format, To: FormatAnthropic}, cut, 200, eventsType, OutcomeFailed},
			{Gateway{From: format, To: FormatAnthropic, Whole: true}, body, 200, "application/json", OutcomeToolCalls},
		} {
			response := through(t, each.gateway, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", own)
				w.Write(each.body)
			})
			got, err := io.ReadAll(response.Body)
			want.Equal(t, err, nil)
			want.Equal(t, []any{response.StatusCode, response.Header.Get("Content-Type")}, []any{each.status, each.contentType})
			want.Equal(t, clientOutcome(t, each.gateway, bytes.NewReader(got)).Kind, each.outcome)
			want.Equal(t, bytes.Equal(got, body), each.gateway.To == "" && each.outcome == OutcomeToolCalls)
		}
	})
}
