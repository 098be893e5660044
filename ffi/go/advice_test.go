package chunkfold

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"chunkfold/internal/want"
)

func TestAnErrorResponseDecidesTheRetryThoughItsBodyIsCut(t *testing.T) {
	const cut = `{"error":{"mess`
	for _, test := range []struct {
		status int
		advice string
		code   Code
		delay  time.Duration
	}{
		{429, "", CodeRateLimit, 250 * time.Millisecond},
		{401, "", CodeAuth, 0},
		{409, "", "HTTP_409", 250 * time.Millisecond},
		{503, "false", CodeServer, 0},
		{400, "true", CodeInvalidRequest, 250 * time.Millisecond},
	} {
		response := &http.Response{StatusCode: test.status, Header: http.Header{
			"Retry-After": {"7"}, "Retry-After-Ms": {"250"}, "X-Should-Retry": {test.advice},
		}}
		body := func() io.Reader {
			return io.MultiReader(strings.NewReader(cut), iotest.ErrReader(io.ErrUnexpectedEOF))
		}
		read, written, decoder := chatStream(t), chatStream(t), newDecoder(t, Config{Format: FormatOpenAIChat})
		read.SetResponse(response)
		last(read.Chunks(t.Context(), body()))
		written.SetResponse(response)
		_, err := io.Copy(written, body())
		written.Fail(TransportFailure(t.Context(), err))
		decoder.SetResponse(response)
		var stored *Failure
		text, _ := json.Marshal(read.Outcome().Failure)
		want.Equal(t, json.Unmarshal(text, &stored), nil)

		for _, failure := range []*Failure{
			read.Outcome().Failure, written.Outcome().Failure, stored,
			last(decoder.Chunks(t.Context(), body())).Finish.Failure, ClassifyResponse(response, []byte(cut)),
		} {
			delay, _ := PatientRetryPolicy().Delay(fmt.Errorf("wrapped: %w", failure), 0)
			want.Equal(t, []any{failure.Code, delay}, []any{test.code, test.delay})
			want.Equal(t, errors.Is(failure, ErrShouldNotRetry), test.advice == "false")
		}
	}
}

func TestAHostsOwnFailureKeepsItsAdviceAndItsCause(t *testing.T) {
	stream := chatStream(t)
	stream.Fail(&Failure{Code: CodeAuth, Message: "m", Cause: errors.Join(io.EOF, ErrShouldRetry)})
	err := stream.Outcome().Err()
	_, retry := DefaultRetryPolicy().Delay(err, 0)
	want.Equal(t, retry && errors.Is(err, io.EOF), true)
}
