//go:build cgo

package chunkfold

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"sync"
	"time"
)

// Gateway says how a reply is passed on to a client. Text goes out as it comes. From the first
// tool call on, everything waits for the outcome, and calls go out only if all are runnable.
// A failure, a cut or a limit ends the output in the dialect's own error.
//
// It is a plain value, and serves any number of replies at once.
type Gateway struct {
	// From is the upstream's format. The default is [FormatChunks], which cannot be relayed.
	From Format
	// To is the dialect to translate into: [FormatOpenAIChat], [FormatAnthropic], [FormatOpenAIResponses]
	// or [FormatGemini]. With none, the upstream's own bytes are relayed.
	To Format
	// Whole chooses one JSON body in place of events. Nothing is then written before the outcome.
	Whole bool
	// Tools are the only ones that may be called. With nil, any may be.
	Tools *ToolSet
	// Markup is as in [Config], with Tools as its MarkupTools. A relay refuses it, as it rewrites no text.
	Markup Markup
	// KeepAlive is the silence after which the dialect's keep-alive is written. With 0, none is.
	KeepAlive time.Duration
	// IdleTimeout is as in [Config], for the bodies that NewReader and ModifyResponse read. Both also
	// drain a response, as [Stream.Chunks] does.
	IdleTimeout time.Duration
	// ID and Model are written if a translated reply has none, and Created is its time.
	ID, Model string
	Created   time.Time
	// These are as in [Config]. MaxBytes limits the calls, and apart from them what is held back.
	MaxBytes, MaxBlocks, MaxScratch int
	// OnEnd is told of each reply once, after its last byte is written.
	OnEnd func(Summary)
}

// Summary is how a reply went through a [Gateway].
type Summary struct {
	// Outcome is how it turned out. One that ends in an error has failed, whatever the provider said.
	Outcome OutcomeKind
	// ID and Model are the upstream's, or empty.
	ID, Model string
	// These count the calls with each verdict. The runnable ones went out only if none was rejected.
	RunnableCalls, RejectedCalls int
	// Failure says why it ended in an error or a filter's finish, or could not be delivered.
	Failure *Failure
	// Status is the HTTP status that suits a whole reply.
	Status int
	// Usage is the upstream's, as far as it is known.
	Usage *Usage
	// Losses counts what translating had no place for, by kinds such as "signature".
	Losses map[string]int
}

// GatewayWriter takes an upstream's body, and writes the client's. It must be closed or failed.
type GatewayWriter struct {
	mutex   sync.Mutex
	gateway Gateway
	to      io.Writer
	pass    *pass // nil once the reply has ended
	timer   *time.Timer
	summary Summary
	err     error // the first of writing
	closed  bool
}

// NewWriter begins a reply that is written to w, which is flushed after each piece if it is an
// [http.Flusher]. The upstream's response may be nil. An error status in it fails the reply,
// classified with the body. A bad field gives an [*InvalidField].
func (g Gateway) NewWriter(w io.Writer, upstream *http.Response) (*GatewayWriter, error) {
	reply, err := newPass(g, upstream)
	if err != nil {
		return nil, err
	}
	writer := &GatewayWriter{gateway: g, to: w, pass: reply}
	if g.KeepAlive > 0 && !g.Whole {
		writer.mutex.Lock()
		defer writer.mutex.Unlock()
		writer.timer = time.AfterFunc(g.KeepAlive, func() {
			writer.step(nil, func(p *pass) {
				p.keepAlive()
				writer.timer.Reset(g.KeepAlive)
			})
		})
	}
	return writer, nil
}

// Write takes the next piece of the body, of any size. A bad body is no error here, and bytes
// after an error or a translation's end are ignored. The error is that of the client's writer, or [ErrEnded].
func (w *GatewayWriter) Write(bytes []byte) (int, error) {
	if err := w.step(bytes, nil); err != nil {
		return 0, err
	}
	return len(bytes), nil
}

// WriteMessage is as [Stream.WriteMessage], when translating. It fails a relay's reply.
func (w *GatewayWriter) WriteMessage(message []byte) error {
	if w.gateway.To == "" {
		return w.step(nil, func(p *pass) {
			p.fail(&Failure{Code: CodeInvariant, Message: "a message was written to a gateway that relays bytes"})
		})
	}
	if err := w.step(message, nil); err != nil {
		return err
	}
	return w.step(nil, (*pass).endMessage)
}

// Push takes a typed chunk in place of bytes, when translating from [FormatChunks]. A malformed
// one fails the reply.
func (w *GatewayWriter) Push(chunk Chunk) error {
	return w.step(nil, func(p *pass) { p.push(&chunk) })
}

// Close marks the end of the body, and writes the rest. A body that was cut ends in an error event.
func (w *GatewayWriter) Close() error { return w.finish((*pass).end) }

// Fail ends the reply with the host's own error, as [Normalize] reads it, unless it has ended.
// The client sees the failure's message.
func (w *GatewayWriter) Fail(err error) error {
	return w.finish(func(p *pass) { p.fail(Normalize(err).Failure) })
}

// Summary says how the reply went, once it has ended.
func (w *GatewayWriter) Summary() Summary {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.summary
}

func (w *GatewayWriter) finish(end func(*pass)) error {
	w.step(nil, end)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.closed = true
	return w.err
}

// step tells the reply something, gives it some bytes, and writes whatever is then ready.
func (w *GatewayWriter) step(bytes []byte, tell func(*pass)) error {
	summary, err := w.advance(bytes, tell)
	if summary != nil && w.gateway.OnEnd != nil {
		w.gateway.OnEnd(*summary)
	}
	return err
}

// advance gives the summary if this step ended the reply.
func (w *GatewayWriter) advance(bytes []byte, tell func(*pass)) (*Summary, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.closed {
		return nil, ErrEnded
	}
	if w.pass == nil {
		return nil, w.err
	}
	if tell != nil {
		tell(w.pass)
	}
	var wrote bool
	wrote, w.err = w.pass.pour(bytes, w.to)
	if flusher, ok := w.to.(http.Flusher); ok && wrote && w.err == nil {
		flusher.Flush()
	}
	if w.timer != nil && wrote {
		w.timer.Reset(w.gateway.KeepAlive)
	}
	summary, hasEnded := w.pass.summary(w.err != nil)
	if !hasEnded && w.err == nil {
		return nil, nil
	}
	if w.err != nil {
		lost := &Failure{Code: CodeAborted, Message: "the client did not take the reply", Cause: w.err}
		summary.Failure = cmp.Or(summary.Failure, lost)
	}
	if w.timer != nil {
		w.timer.Stop()
	}
	w.pass.free()
	w.pass, w.summary = nil, summary
	return &summary, w.err
}

// copyFrom takes a body, which is the upstream's bytes decompressed, until the reply has ended.
func (w *GatewayWriter) copyFrom(from *upstream, body io.Reader) {
	buffer := make([]byte, 4*readSize)
	for {
		count, err := body.Read(buffer)
		w.Write(buffer[:count])
		switch {
		case err != nil && err != io.EOF:
			w.Fail(TransportFailure(from.ctx, err))
			return
		case err == io.EOF || w.hasEnded():
			if w.Close() == nil && err == nil {
				from.drain()
			}
			return
		}
	}
}

func (w *GatewayWriter) hasEnded() bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.pass == nil
}

// NewReader gives the client's body for an upstream's. An error in reading that ends the reply in
// an error event, as [TransportFailure] reads it. Read the result to its end or close it; closing
// it closes the upstream's body too, if that can be closed.
func (g Gateway) NewReader(body io.Reader) (io.ReadCloser, error) {
	from := newUpstream(context.Background(), body, nil, g.IdleTimeout)
	return g.newReader(from, from, nil)
}

func (g Gateway) newReader(from *upstream, body io.Reader, response *http.Response) (io.ReadCloser, error) {
	client, pipe := io.Pipe()
	writer, err := g.NewWriter(pipe, response)
	if err != nil {
		return nil, err
	}
	// A keep-alive is due just when reading the upstream blocks, so that has its own goroutine.
	go func() {
		defer pipe.Close()
		writer.copyFrom(from, body)
	}()
	return gatewayReader{client, from.source}, nil
}

type gatewayReader struct {
	*io.PipeReader
	upstream any
}

func (r gatewayReader) Close() error {
	r.PipeReader.Close()
	if closer, ok := r.upstream.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}
