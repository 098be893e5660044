package chunkfold

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"chunkfold/internal/want"
)

var overloaded = &Failure{Code: CodeServer, Message: "overloaded", Status: 503}

func TestAFailureReadsAsAnError(t *testing.T) {
	want.Equal(t, overloaded.Error(), "SERVER: overloaded")
	want.Equal(t, TransportFailure(t.Context(), io.ErrUnexpectedEOF).Error(), "TRANSPORT: the connection failed: unexpected EOF")
	want.Equal(t, Normalize(io.EOF).Failure.Error(), "UNKNOWN: EOF")
}

func TestAnInvalidFailureNamesItsField(t *testing.T) {
	want.Equal(t, overloaded.Validate(), nil)
	want.Equal(t, (*Failure)(nil).Validate() != nil, true)
	for failure, field := range map[Failure]string{
		{Code: "C"}:    "Message",
		{Message: "m"}: "Code",
		{Code: "C", Message: "m", Status: 1<<16 + 200}:    "Status",
		{Code: "C", Message: "m", Status: -1}:             "Status",
		{Code: "C", Message: "m", ProviderRetryAfter: -1}: "ProviderRetryAfter",
	} {
		want.Equal(t, fieldOf(failure.Validate()), field)
	}
}

func TestNormalize(t *testing.T) {
	long, cancelled := errors.New(strings.Repeat("\xffx", 5000)), fmt.Errorf("get: %w", context.Canceled)
	for _, test := range []struct {
		err     error
		kind    FinishKind
		failure Failure
	}{
		{fmt.Errorf("turn: %w", overloaded), FinishError, *overloaded},
		{errors.Join(io.EOF, overloaded), FinishError, *overloaded},
		{&Failure{Code: CodeServer, Message: "m", Status: 42, ProviderRetryAfter: time.Hour}, FinishError, Failure{Code: CodeServer, Message: "m"}},
		{&Failure{Code: CodeAborted, Message: "m"}, FinishAborted, Failure{Code: CodeAborted, Message: "m"}},
		{cancelled, FinishAborted, Failure{Code: CodeAborted, Message: "the request was cancelled", Cause: cancelled}},
		{long, FinishError, Failure{Code: CodeUnknown, Message: strings.Repeat("\uFFFDx", 5000), Cause: long}},
	} {
		want.Equal(t, Normalize(test.err), Finish{test.kind, &test.failure})
	}
}

func TestAnyErrorNormalizesToAValidFailure(t *testing.T) {
	for _, err := range []error{nil, errors.New(""), &Failure{}, (*Failure)(nil), (*InvalidField)(nil)} {
		failure := Normalize(err).Failure
		want.Equal(t, []any{failure.Code, failure.Validate()}, []any{CodeUnknown, nil})
	}
}

func TestTheContextSaysWhyATransportFailed(t *testing.T) {
	cause := errors.New("a cause of the host's own")
	cancelled, cancel := context.WithCancelCause(t.Context())
	cancel(cause)
	late, stop := context.WithTimeoutCause(t.Context(), 0, cause)
	defer stop()
	for ctx, code := range map[context.Context]Code{cancelled: CodeAborted, late: CodeTimeout, t.Context(): CodeTransport} {
		failure := TransportFailure(ctx, cause)
		want.Equal(t, []any{failure.Code, errors.Is(failure, cause)}, []any{code, true})
	}
}

func TestClassify(t *testing.T) {
	for provider, code := range map[ProviderError]Code{
		{}:                    CodeUnknown,
		{Status: 404}:         "HTTP_404",
		{Status: 1<<16 + 429}: CodeUnknown,
		{Status: 400, Body: `{"error":{"message":"maximum context length is 8192 tokens"}}`}: CodeContextWindowExceeded,
		{Message: "\xff insufficient balance"}:                                               CodeQuota,
		{Code: "invalid_api_key"}:                                                            CodeAuth,
		{Type: "overloaded_error"}:                                                           CodeServer,
		{Status: 429, QuotaID: "GenerateRequestsPerDayPerProject"}:                           CodeQuota,
	} {
		failure := Classify(provider)
		want.Equal(t, []any{failure.Code, failure.Validate()}, []any{code, nil})
	}
	want.Equal(t, Classify(ProviderError{Status: 429, Message: "m", RetryAfter: "7", RequestID: "r"}), &Failure{CodeRateLimit, "m", 429, 7 * time.Second, "r", nil})
	want.Equal(t, Classify(ProviderError{RetryDelay: "26s"}).ProviderRetryAfter, 26*time.Second)
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	for header, delay := range map[string]time.Duration{
		"7": 7 * time.Second, "": 0, "soon": 0, "0": 0,
		now.Add(time.Minute).Format(http.TimeFormat):  time.Minute,
		now.Add(-time.Minute).Format(http.TimeFormat): 0,
		"99999999999999": time.Duration(math.MaxInt64).Truncate(time.Millisecond),
	} {
		want.Equal(t, RetryAfter(header, now), delay)
	}
}

func TestRetryDelays(t *testing.T) {
	steady, always := DefaultRetryPolicy(), DefaultRetryPolicy()
	steady.JitterPermille = 0
	always.JitterPermille, always.Mode = 0, RetryAlways
	patience := &Failure{Code: CodeRateLimit, Message: "m", ProviderRetryAfter: time.Minute}
	for _, test := range []struct {
		policy  RetryPolicy
		err     error
		retries int
		delay   time.Duration
	}{
		{steady, overloaded, 0, 500 * time.Millisecond},
		{steady, fmt.Errorf("wrapped: %w", overloaded), 4, 8 * time.Second},
		{steady, overloaded, 5, 0},
		{steady, overloaded, math.MaxInt, 0},
		{steady, io.EOF, 0, 0},
		{steady, patience, 0, 0},
		{PatientRetryPolicy(), patience, 0, time.Minute},
		{always, io.EOF, 99, 10 * time.Second},
		{always, nil, 0, 0},
		{RetryPolicy{}, overloaded, 0, 0},
	} {
		delay, retry := test.policy.Delay(test.err, test.retries)
		want.Equal(t, []any{delay, retry}, []any{test.delay, test.delay > 0})
	}
}

func TestJitterStraysATenthEitherWay(t *testing.T) {
	policy, shortest, longest := DefaultRetryPolicy(), time.Hour, time.Duration(0)
	for range 200 {
		delay, _ := policy.Delay(overloaded, 1)
		shortest, longest = min(shortest, delay), max(longest, delay)
	}
	if shortest < 900*time.Millisecond || shortest >= time.Second || longest <= time.Second || longest > 1100*time.Millisecond {
		t.Errorf("delays ran from %v to %v", shortest, longest)
	}
}

func TestABadPolicyNamesItsFieldAndNeverRetries(t *testing.T) {
	for field, spoil := range map[string]func(*RetryPolicy){
		"":                 func(*RetryPolicy) {},
		"Mode":             func(p *RetryPolicy) { p.Mode = 9 },
		"Codes":            func(p *RetryPolicy) { p.Codes = nil },
		"MaxRetries":       func(p *RetryPolicy) { p.MaxRetries = -1 },
		"InitialDelay":     func(p *RetryPolicy) { p.InitialDelay = -1 },
		"MaxDelay":         func(p *RetryPolicy) { p.MaxDelay = time.Millisecond },
		"MaxProviderDelay": func(p *RetryPolicy) { p.MaxProviderDelay = -1 },
		"JitterPermille":   func(p *RetryPolicy) { p.JitterPermille = 1 << 16 },
	} {
		policy := DefaultRetryPolicy()
		spoil(&policy)
		_, retry := policy.Delay(overloaded, 0)
		want.Equal(t, []any{fieldOf(policy.Validate()), retry}, []any{field, field == ""})
	}
}

func TestToolFailuresHaveTwoFaces(t *testing.T) {
	long := strings.Repeat("x", 9000)
	own := fmt.Errorf("wrapped: %w", &Failure{Code: CodeTimeout, Message: "too slow", Cause: errors.New("secret")})
	for got, wanted := range map[ToolFailure]ToolFailure{
		AnswerError("a", fs.ErrNotExist):   {"a", "Error: file does not exist", "", ""},
		AnswerError("a", own):              {"a", "Error: too slow", "ModelError", CodeTimeout},
		AnswerUnknownTool("a", long):       {"a", `Error: unknown tool "` + long + `"`, "UnknownToolError", CodeUnknownTool},
		AnswerInvalidArgs("a"):             {"a", "Error: invalid arguments", "ToolArgsError", CodeInvalidArgs},
		AnswerInvalidArgs("a", long, "no"): {"a", "Error: invalid arguments: " + long + "; no", "ToolArgsError", CodeInvalidArgs},
	} {
		want.Equal(t, got, wanted)
	}
	want.JSON(t, AnswerError("a", own), `{"type":"tool-result","toolCallId":"a","content":[{"type":"text","text":"Error: too slow"}],"isError":true}`)
}
