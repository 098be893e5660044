package chunkfold

// #include "binding.h"
import "C"

import (
	"encoding/json"
	"fmt"
	"math"
	"time"
)

// Code is what a program routes a failure on. A code with no constant is kept as it is.
type Code string

const (
	CodeAborted               Code = C.CHUNKFOLD_CODE_ABORTED
	CodeAuth                  Code = C.CHUNKFOLD_CODE_AUTH
	CodeContentFilter         Code = C.CHUNKFOLD_CODE_CONTENT_FILTER
	CodeContextWindowExceeded Code = C.CHUNKFOLD_CODE_CONTEXT_WINDOW_EXCEEDED
	CodeEmptyResponse         Code = C.CHUNKFOLD_CODE_EMPTY_RESPONSE
	CodeInvalidArgs           Code = C.CHUNKFOLD_CODE_INVALID_ARGS
	CodeInvalidCredential     Code = C.CHUNKFOLD_CODE_INVALID_CREDENTIAL
	CodeInvalidRequest        Code = C.CHUNKFOLD_CODE_INVALID_REQUEST
	CodeInvariant             Code = C.CHUNKFOLD_CODE_INVARIANT
	CodeLimitExceeded         Code = C.CHUNKFOLD_CODE_LIMIT_EXCEEDED
	CodeMalformedResponse     Code = C.CHUNKFOLD_CODE_MALFORMED_RESPONSE
	CodeMissingCredential     Code = C.CHUNKFOLD_CODE_MISSING_CREDENTIAL
	CodeNoAdapter             Code = C.CHUNKFOLD_CODE_NO_ADAPTER
	CodeQuota                 Code = C.CHUNKFOLD_CODE_QUOTA
	CodeRateLimit             Code = C.CHUNKFOLD_CODE_RATE_LIMIT
	CodeServer                Code = C.CHUNKFOLD_CODE_SERVER
	CodeStreamClosed          Code = C.CHUNKFOLD_CODE_STREAM_CLOSED
	CodeTimeout               Code = C.CHUNKFOLD_CODE_TIMEOUT
	CodeTransport             Code = C.CHUNKFOLD_CODE_TRANSPORT
	CodeUnknown               Code = C.CHUNKFOLD_CODE_UNKNOWN
	CodeUnknownTool           Code = C.CHUNKFOLD_CODE_UNKNOWN_TOOL
)

// Failure is why a request failed. Route on its code, never on its message. A field that is zero
// is absent.
type Failure struct {
	Code               Code
	Message            string
	Status             int           // the HTTP status
	ProviderRetryAfter time.Duration // how long the provider asked the host to wait
	RequestID          string        // the provider's id for the request
	Cause              error         // what led to it; its JSON keeps only [ErrShouldRetry] or [ErrShouldNotRetry]
}

// Error gives the code, the message and any cause that says more than the message.
func (f *Failure) Error() string {
	if f == nil {
		return "<nil>"
	}
	text := string(f.Code) + ": " + f.Message
	if cause := fmt.Sprint(f.Cause); f.Cause != nil && cause != f.Message {
		text += ": " + cause
	}
	return text
}

// Unwrap gives the cause.
func (f *Failure) Unwrap() error {
	if f == nil {
		return nil
	}
	return f.Cause
}

// Validate gives an [*InvalidField] unless there is a code and a message, any status is from 100
// to 599, and any delay is above 0.
func (f *Failure) Validate() error {
	var p pins
	defer p.Unpin()
	invalid := C.chunkfold_invalid_field{size: C.sizeof_chunkfold_invalid_field}
	if result := C.chunkfold_validate_failure(p.failure(f), &invalid); result != statusOK {
		return invalidFieldOf(result, &invalid)
	}
	return require(f.ProviderRetryAfter >= 0, "ProviderRetryAfter", notNegative)
}

type failureJSON struct {
	Message              string  `json:"message"`
	Code                 Code    `json:"code"`
	Status               int     `json:"status,omitempty"`
	ProviderRetryAfterMs float64 `json:"providerRetryAfterMs,omitempty"`
	RequestID            string  `json:"requestId,omitempty"`
	ShouldRetry          *bool   `json:"shouldRetry,omitempty"`
}

// MarshalJSON writes the failure as a finish holds it.
func (f Failure) MarshalJSON() ([]byte, error) {
	return json.Marshal(failureJSON{f.Message, f.Code, f.Status, float64(milliseconds(f.ProviderRetryAfter)), f.RequestID, f.shouldRetry()})
}

// UnmarshalJSON rounds a delay up to a whole millisecond.
func (f *Failure) UnmarshalJSON(text []byte) error {
	var read *failureJSON
	if err := json.Unmarshal(text, &read); err != nil || read == nil {
		return err
	}
	delay := durationOf(uint64(min(max(math.Ceil(read.ProviderRetryAfterMs), 0), math.MaxInt64)))
	*f = Failure{Code: read.Code, Message: read.Message, Status: read.Status, ProviderRetryAfter: delay, RequestID: read.RequestID}
	if read.ShouldRetry != nil {
		f.Cause = adviceOf(true, *read.ShouldRetry)
	}
	return nil
}

func (p *pins) failure(failure *Failure) *C.chunkfold_failure {
	if failure == nil {
		return nil
	}
	in := pinned(p, C.chunkfold_failure{
		size:                    C.sizeof_chunkfold_failure,
		code:                    p.wording(string(failure.Code)),
		message:                 p.wording(failure.Message),
		request_id:              p.wording(failure.RequestID),
		status:                  clamp[C.uint16_t](failure.Status),
		provider_retry_after_ms: C.uint64_t(milliseconds(failure.ProviderRetryAfter)),
	})
	if should := failure.shouldRetry(); should != nil {
		in.has_should_retry = 1
		if *should {
			in.should_retry = 1
		}
	}
	return in
}

// failureOf gives nil for a failure whose fields are all empty, which is how C says none.
func failureOf(out *C.chunkfold_failure) *Failure {
	if out == nil || *out == (C.chunkfold_failure{size: out.size}) {
		return nil
	}
	return &Failure{
		Code:               Code(stringOf(out.code)),
		Message:            stringOf(out.message),
		Status:             int(out.status),
		ProviderRetryAfter: durationOf(out.provider_retry_after_ms),
		RequestID:          stringOf(out.request_id),
		Cause:              adviceOf(out.has_should_retry != 0, out.should_retry != 0),
	}
}
