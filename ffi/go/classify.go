package chunkfold

// #include "binding.h"
import "C"

import (
	"cmp"
	"net/http"
	"time"
)

// ProviderError is what a provider said about an error. Any field may be empty.
type ProviderError struct {
	Status int // the HTTP status
	// Body is a JSON error of any common shape, or plain wording. A host that has parsed it may
	// give the next five fields instead.
	Body       string
	Message    string
	Code       string
	Type       string // or Google's status
	QuotaID    string // Google's details[].violations[].quotaId; if several, with spaces between
	RetryDelay string // Google's details[].retryDelay, such as "26s"
	RequestID  string
	RetryAfter string // the Retry-After header
}

// Classify turns a provider's error into a valid failure. A [Stream] does so itself, so this is for
// an error that came another way, such as from an SDK.
func Classify(provider ProviderError) *Failure { return classify(provider, nil) }

// ClassifyResponse is as [Classify], for an error response and as much of its body as was read. It
// reads the headers that [Stream.SetResponse] does.
func ClassifyResponse(response *http.Response, body []byte) *Failure {
	if response == nil {
		response = new(http.Response)
	}
	header := response.Header
	return classify(ProviderError{
		Status: response.StatusCode, Body: string(body), RequestID: requestID(header), RetryAfter: header.Get("Retry-After"),
	}, header)
}

func requestID(header http.Header) string {
	return cmp.Or(header.Get("X-Request-Id"), header.Get("Request-Id"))
}

func classify(provider ProviderError, header http.Header) *Failure {
	var p pins
	defer p.Unpin()
	in := C.chunkfold_provider_error{
		size:        C.sizeof_chunkfold_provider_error,
		status:      clamp[C.uint16_t](provider.Status),
		body:        p.wording(provider.Body),
		message:     p.wording(provider.Message),
		code:        p.view(provider.Code),
		error_type:  p.view(provider.Type),
		quota_id:    p.view(provider.QuotaID),
		retry_delay: p.view(provider.RetryDelay),
		request_id:  p.wording(provider.RequestID),
		retry_after: p.view(provider.RetryAfter),
		now_unix_ms: unixMs(time.Now()),
	}
	in.retry_after_ms_header = p.view(header.Get("Retry-After-Ms"))
	in.should_retry_header = p.view(header.Get("X-Should-Retry"))
	buffer, capacity := p.buffer(C.CHUNKFOLD_CLASSIFIED_CODE_SIZE)
	out := C.chunkfold_failure{size: C.sizeof_chunkfold_failure}
	C.chunkfold_classify(&in, buffer, capacity, &out)
	return failureOf(&out)
}

// RetryAfter reads a Retry-After header, of seconds or an HTTP date. It gives 0 for one that cannot
// be read, or asks for no wait.
func RetryAfter(header string, now time.Time) time.Duration {
	var delay C.uint64_t
	C.chunkfold_retry_after_ms(argument(header), unixMs(now), &delay)
	return durationOf(delay)
}

func unixMs(now time.Time) C.uint64_t { return C.uint64_t(max(now.UnixMilli(), 0)) }

func (p *pins) response(response *http.Response) C.chunkfold_response {
	in := C.chunkfold_response{size: C.sizeof_chunkfold_response}
	if response != nil {
		header := response.Header
		in.status = clamp[C.uint16_t](response.StatusCode)
		in.request_id = p.wording(requestID(header))
		in.retry_after_ms_header = p.view(header.Get("Retry-After-Ms"))
		in.should_retry_header = p.view(header.Get("X-Should-Retry"))
		in.retry_after_ms = C.uint64_t(milliseconds(RetryAfter(header.Get("Retry-After"), time.Now())))
	}
	return in
}
