//go:build cgo

package chunkfold

import "errors"

// What a provider's x-should-retry header said. A [Failure] holds one of these in its Cause, where
// [errors.Is] finds it, and [RetryNormal] obeys it whatever the code.
var (
	ErrShouldRetry    = errors.New("the provider asks for a retry")
	ErrShouldNotRetry = errors.New("the provider asks for no retry")
)

// lasting is an error that no retry mends. It reads as the error alone, since no provider said so.
type lasting struct{ error }

func (l lasting) Unwrap() []error { return []error{l.error, ErrShouldNotRetry} }

// shouldRetry gives nil if the provider did not say.
func (f *Failure) shouldRetry() *bool {
	yes, no := errors.Is(f.Cause, ErrShouldRetry), errors.Is(f.Cause, ErrShouldNotRetry)
	if !yes && !no {
		return nil
	}
	should := !no
	return &should
}

func adviceOf(given, should bool) error {
	switch {
	case !given:
		return nil
	case should:
		return ErrShouldRetry
	}
	return ErrShouldNotRetry
}

// takeCause gives a failure the cause of the host's own, if that led to it. It keeps the provider's
// advice beside the cause. Either failure may be nil.
func (f *Failure) takeCause(host *Failure) {
	switch {
	case f == nil || host == nil || f.Code != host.Code:
	case f.Cause == nil || errors.Is(host.Cause, f.Cause):
		f.Cause = host.Cause
	case host.Cause != nil:
		f.Cause = errors.Join(host.Cause, f.Cause)
	}
}
