//go:build cgo

package chunkfold

import (
	"context"
	"io"
	"net/http"
	"time"
)

// What may follow a reply's end, before its connection is given up.
const (
	drainBytes = 256 << 10
	drainTime  = 250 * time.Millisecond
)

// upstream reads a reply's body. After an error it must not be read again.
type upstream struct {
	ctx    context.Context
	source io.Reader
	// response is the body that holds a connection for this reply alone, or nil.
	response    io.ReadCloser
	idleTimeout time.Duration
	// buffer is what a Read that may be left behind writes to.
	buffer []byte
}

func newUpstream(ctx context.Context, source io.Reader, response io.ReadCloser, idleTimeout time.Duration) *upstream {
	switch source := source.(type) {
	case *io.PipeReader, interface{ SetReadDeadline(time.Time) error }:
		// A pipe, a file or a socket may carry further replies, which are not ours to drop.
		response = nil
	case io.ReadCloser:
		if response == nil {
			response = source
		}
	}
	return &upstream{ctx: ctx, source: source, response: response, idleTimeout: idleTimeout}
}

func bodyOf(response *http.Response) io.ReadCloser {
	if response == nil {
		return nil
	}
	return response.Body
}

func (u *upstream) Read(to []byte) (int, error) {
	if u.idleTimeout <= 0 {
		return u.source.Read(to)
	}
	if len(u.buffer) < len(to) {
		u.buffer = make([]byte, len(to))
	}
	count, err := u.within(u.idleTimeout, func() (int, error) { return u.source.Read(u.buffer[:len(to)]) })
	return copy(to, u.buffer[:count]), err
}

// drain reads to the end of the response, as net/http reuses only a connection that has got there.
func (u *upstream) drain() {
	if u.response == nil {
		return
	}
	u.within(drainTime, func() (int, error) {
		if _, err := io.CopyN(io.Discard, u.response, drainBytes); err == nil {
			u.response.Close()
		}
		return 0, nil
	})
}

// within gives up on a read that outlasts the time or the context, and closes the response to end it.
func (u *upstream) within(limit time.Duration, read func() (int, error)) (count int, err error) {
	type result struct {
		count int
		err   error
	}
	done := make(chan result, 1)
	go func() {
		count, err := read()
		done <- result{count, err}
	}()
	select {
	case result := <-done:
		return result.count, result.err
	case <-time.After(limit):
		err = &Failure{Code: CodeTimeout, Message: "no bytes came for " + limit.String(), Cause: context.DeadlineExceeded}
	case <-u.ctx.Done():
		err = u.ctx.Err()
	}
	if u.response != nil {
		go u.response.Close() // A body's Close may wait for its Read.
	}
	return 0, err
}
