package chunkfold

// #include "binding.h"
import "C"

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
)

// Normalize turns any error, even nil, into a finish whose failure is valid.
//
// The first [*Failure] in the error's tree is believed if it is valid, and else keeps only its code
// and message. [context.Canceled] is [CodeAborted], and any other error [CodeUnknown], with the
// error as the cause. The kind is aborted for that code, and else error.
func Normalize(err error) Finish {
	var p pins
	defer p.Unpin()
	node, cause := p.node(err)
	buffer, capacity := p.buffer(roomFor(int(node.message.len)))
	var kind C.chunkfold_str
	out := C.chunkfold_failure{size: C.sizeof_chunkfold_failure}
	C.chunkfold_normalize(&node, 1, 0, buffer, capacity, &kind, &out)
	finish := Finish{FinishKind(stringOf(kind)), failureOf(&out)}
	finish.Failure.Cause = cause
	return finish
}

// TransportFailure gives a code to the error of sending a request or reading its body, so that a
// [RetryPolicy] can judge it: [CodeAborted] if ctx was cancelled, [CodeTimeout] if time ran out,
// and else [CodeTransport]. An error that holds a [*Failure] gives that.
//
// A ctx that was cancelled with the cause [context.DeadlineExceeded] has run out of time. A
// certificate that is not trusted holds [ErrShouldNotRetry], as a retry would meet it again.
func TransportFailure(ctx context.Context, err error) *Failure {
	if own := findFailure(err); own != nil {
		return own
	}
	var timer interface{ Timeout() bool }
	switch either := errors.Join(ctx.Err(), err); {
	case errors.Is(ctx.Err(), context.Canceled) && errors.Is(context.Cause(ctx), context.DeadlineExceeded):
		if errors.Is(err, context.Canceled) {
			err = context.Cause(ctx)
		}
		return &Failure{Code: CodeTimeout, Message: "the request timed out", Cause: err}
	case errors.Is(either, context.Canceled):
		return &Failure{Code: CodeAborted, Message: "the request was cancelled", Cause: err}
	case errors.Is(either, context.DeadlineExceeded), errors.As(err, &timer) && timer.Timeout():
		return &Failure{Code: CodeTimeout, Message: "the request timed out", Cause: err}
	case isUntrusted(err):
		return &Failure{Code: CodeTransport, Message: "the server's certificate is not trusted", Cause: lasting{err}}
	}
	return &Failure{Code: CodeTransport, Message: "the connection failed", Cause: err}
}

// isUntrusted also knows x509's own errors, which a host's VerifyConnection gives unwrapped.
func isUntrusted(err error) bool {
	return errors.As(err, new(*tls.CertificateVerificationError)) ||
		errors.As(err, new(x509.UnknownAuthorityError)) ||
		errors.As(err, new(x509.HostnameError)) ||
		errors.As(err, new(x509.CertificateInvalidError))
}

func findFailure(err error) (own *Failure) {
	errors.As(err, &own)
	return own
}

// node describes an error to the library, and gives its cause. One node is enough, since a Go
// error's message already holds those of its causes.
func (p *pins) node(err error) (C.chunkfold_error_node, error) {
	node := C.chunkfold_error_node{size: C.sizeof_chunkfold_error_node}
	own := findFailure(err)
	if own == nil && errors.Is(err, context.Canceled) {
		own = TransportFailure(context.Background(), err)
	}
	if own != nil {
		node.own, node.name, node.failure = 1, p.view("ModelError"), p.failure(own)
		node.code, node.message = node.failure.code, node.failure.message
		return node, own.Cause
	}
	if err != nil {
		// Sprint outlives an Error method that panics.
		node.name, node.message = p.wording(fmt.Sprintf("%T", err)), p.wording(fmt.Sprint(err))
	}
	return node, err
}

// roomFor gives the size of a buffer for this much text and the library's own words around it.
func roomFor(length int) int { return length + 256 }
