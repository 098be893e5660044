package chunkfold

// #include "binding.h"
import "C"

import (
	"cmp"
	"math/rand/v2"
	"time"
	"unsafe"
)

// RetryMode says which failures a policy retries.
type RetryMode uint32

const (
	// RetryNormal retries the policy's codes, up to its count. It gives up if the provider asks for
	// too long a wait. [ErrShouldRetry] and [ErrShouldNotRetry] overrule the codes.
	RetryNormal RetryMode = C.CHUNKFOLD_RETRY_NORMAL
	// RetryAlways retries every code without end, so the host must stop at its own cancel. If the
	// provider asks for too long a wait, it uses its own delay.
	RetryAlways RetryMode = C.CHUNKFOLD_RETRY_ALWAYS
)

// RetryPolicy says when to retry. Start from a preset, change any field, and validate it.
type RetryPolicy struct {
	Mode             RetryMode
	Codes            []Code // at least one, and none empty
	MaxRetries       int
	InitialDelay     time.Duration // above 0; it doubles with each retry
	MaxDelay         time.Duration // at least InitialDelay
	MaxProviderDelay time.Duration // the longest wait that a provider may ask for; 0 for MaxDelay
	JitterPermille   int           // how far a delay may stray either way, up to 1,000
}

// DefaultRetryPolicy gives five retries of EMPTY_RESPONSE, RATE_LIMIT, SERVER, TIMEOUT and
// TRANSPORT. The delay doubles from 500 ms to 10 s, give or take a tenth.
func DefaultRetryPolicy() RetryPolicy { return preset(C.CHUNKFOLD_PRESET_DEFAULT) }

// PatientRetryPolicy is as the default, but it also retries STREAM_CLOSED and HTTP_409, and waits
// up to 60 s when the provider asks.
func PatientRetryPolicy() RetryPolicy { return preset(C.CHUNKFOLD_PRESET_PATIENT) }

func preset(name C.chunkfold_preset) RetryPolicy {
	out := C.chunkfold_retry_policy{size: C.sizeof_chunkfold_retry_policy}
	C.chunkfold_retry_preset(name, &out)
	policy := RetryPolicy{
		Mode:             RetryMode(out.mode),
		MaxRetries:       int(out.max_retries),
		InitialDelay:     durationOf(out.initial_delay_ms),
		MaxDelay:         durationOf(out.max_delay_ms),
		MaxProviderDelay: durationOf(out.max_provider_delay_ms),
		JitterPermille:   int(out.jitter_permille),
	}
	for _, code := range unsafe.Slice(out.codes, out.code_count) {
		policy.Codes = append(policy.Codes, Code(stringOf(code)))
	}
	return policy
}

// Validate gives an [*InvalidField] if the policy is not valid. Such a policy never retries.
func (r RetryPolicy) Validate() error {
	var p pins
	defer p.Unpin()
	invalid := C.chunkfold_invalid_field{size: C.sizeof_chunkfold_invalid_field}
	result := C.chunkfold_validate_retry_policy(p.policy(r), &invalid)
	return cmp.Or(
		require(result != C.CHUNKFOLD_ERR_ENUM, "Mode", "must be one of the RetryMode constants"),
		require(r.MaxRetries >= 0, "MaxRetries", notNegative),
		require(r.MaxProviderDelay >= 0, "MaxProviderDelay", notNegative),
		invalidFieldOf(result, &invalid),
	)
}

// Delay says whether to retry after an error, as [Normalize] reads it, and how long to wait first.
// After the first error, retriesSoFar is 0. A nil error is not retried.
func (r RetryPolicy) Delay(err error, retriesSoFar int) (delay time.Duration, retry bool) {
	if err == nil || r.Validate() != nil {
		return 0, false
	}
	var p pins
	defer p.Unpin()
	var ms C.uint64_t
	failure, retries := p.failure(Normalize(err).Failure), clamp[C.uint32_t](max(retriesSoFar, 0))
	result := C.chunkfold_retry_delay_ms(p.policy(r), failure, retries, C.uint32_t(rand.Uint32()), &ms)
	return durationOf(ms), result == statusOK
}

func (p *pins) policy(r RetryPolicy) *C.chunkfold_retry_policy {
	in := pinned(p, C.chunkfold_retry_policy{
		size:                  C.sizeof_chunkfold_retry_policy,
		mode:                  C.chunkfold_retry_mode(r.Mode),
		max_retries:           clamp[C.uint32_t](r.MaxRetries),
		initial_delay_ms:      clamp[C.uint32_t](milliseconds(r.InitialDelay)),
		max_delay_ms:          clamp[C.uint32_t](milliseconds(r.MaxDelay)),
		max_provider_delay_ms: clamp[C.uint32_t](milliseconds(r.MaxProviderDelay)),
		jitter_permille:       clamp[C.uint16_t](r.JitterPermille),
	})
	in.codes, in.code_count = wordings(p, r.Codes)
	return in
}
