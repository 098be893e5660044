package chunkfold

/*
#include <stdbool.h>
#include <stdlib.h>
#include "binding.h"

// Go's own C.malloc ends the program if it fails.
static void *reserve(size_t size) { return malloc(size); }

// Each pass_NAME is a relay's or a translator's function of that name.
#define EITHER(name, parameters, arguments) \
  static chunkfold_status pass_##name parameters { \
    return is_relay ? chunkfold_relay_##name arguments : chunkfold_translator_##name arguments; \
  }
#define PASS bool is_relay, void *pass
#define FEED const void *bytes, size_t len, char *out, size_t capacity, size_t *taken, size_t *written, uint8_t *is_done
EITHER(size, (bool is_relay, const chunkfold_config *config, size_t *size), (config, size))
EITHER(set_whole, (PASS, uint8_t is_whole), (pass, is_whole))
EITHER(set_response, (PASS, const chunkfold_response *response), (pass, response))
EITHER(feed, (PASS, FEED), (pass, bytes, len, out, capacity, taken, written, is_done))
EITHER(feed_against, (PASS, const chunkfold_tools *tools, FEED), (pass, tools, bytes, len, out, capacity, taken, written, is_done))
EITHER(end, (PASS), (pass))
EITHER(keep_alive, (PASS), (pass))
EITHER(fail, (PASS, const chunkfold_failure *failure), (pass, failure))
EITHER(ending, (PASS, uint16_t *status, chunkfold_failure *failure), (pass, status, failure))
EITHER(usage, (PASS, chunkfold_usage *usage), (pass, usage))
EITHER(summary, (PASS, chunkfold_summary *summary), (pass, summary))
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"slices"
	"unsafe"
)

// pass is the C handle of one reply on its way through a [Gateway]. It cannot grow, so it lies in
// C's heap at the size of its limits, where a page costs nothing until it is touched.
type pass struct {
	isRelay C.bool
	memory  unsafe.Pointer
	cleanup runtime.Cleanup
	// tools is a copy, so that replies do not wait for one another's lock.
	tools       words
	buffer      []byte
	hostFailure *Failure
}

func (p *pass) translator() *C.chunkfold_translator { return (*C.chunkfold_translator)(p.memory) }

func newPass(g Gateway, upstream *http.Response) (*pass, error) {
	config, err := Config{Format: g.From, MaxBytes: g.MaxBytes, MaxBlocks: g.MaxBlocks, MaxScratch: g.MaxScratch, IdleTimeout: g.IdleTimeout}.limits()
	if invalid := new(InvalidField); errors.As(err, &invalid) && invalid.Field == "Format" {
		invalid.Field = "From"
	}
	if err != nil {
		return nil, err
	}
	isRelay := C.bool(g.To == "")
	var size C.size_t
	if err := errorOf(C.pass_size(isRelay, &config, &size)); err != nil {
		return nil, err
	}
	p := &pass{isRelay: isRelay, memory: C.reserve(size), buffer: make([]byte, 2*readSize)}
	if p.memory == nil {
		return nil, &Failure{Code: CodeLimitExceeded, Message: "there is no memory for the gateway's limits"}
	}
	p.cleanup = runtime.AddCleanup(p, func(memory unsafe.Pointer) { C.free(memory) }, p.memory)
	if err := p.setUp(g, &config, size, upstream); err != nil {
		p.free()
		return nil, err
	}
	if g.Tools != nil {
		set := g.Tools.lock()
		defer set.unlock()
		p.tools = slices.Clone(set.words)
	}
	return p, nil
}

func (p *pass) setUp(g Gateway, config *C.chunkfold_config, size C.size_t, upstream *http.Response) error {
	var pins pins
	defer pins.Unpin()
	response, isWhole := pins.response(upstream), C.uint8_t(0)
	if g.Whole {
		isWhole = 1
	}
	if p.isRelay {
		if g.Markup != 0 {
			return &InvalidField{Field: "Markup", Requirement: "needs To, as a relay does not rewrite text"}
		}
		if C.chunkfold_relay_init(p.memory, size, C.CHUNKFOLD_VERSION, config, new(*C.chunkfold_relay)) != statusOK {
			return &InvalidField{Field: "From", Requirement: fmt.Sprintf("must be a dialect that the library can relay, not %q", g.From)}
		}
	} else {
		var to C.chunkfold_format
		C.chunkfold_format_from_name(argument(string(g.To)), &to)
		if C.chunkfold_translator_init(p.memory, size, C.CHUNKFOLD_VERSION, config, to, new(*C.chunkfold_translator)) != statusOK {
			return &InvalidField{Field: "To", Requirement: fmt.Sprintf("must be a dialect that the library can write, not %q", g.To)}
		}
		if err := g.Markup.apply(func(markup C.chunkfold_markup) status {
			return C.chunkfold_translator_set_markup(p.translator(), markup)
		}); err != nil {
			return err
		}
		C.chunkfold_translator_set_identity(p.translator(), pins.wording(g.ID), pins.wording(g.Model), unixMs(g.Created)/1000)
	}
	C.pass_set_whole(p.isRelay, p.memory, isWhole)
	C.pass_set_response(p.isRelay, p.memory, &response)
	return nil
}

// free must come last. Until then its caller keeps the pass reachable, and so the cleanup away.
func (p *pass) free() {
	p.cleanup.Stop()
	C.free(p.memory)
	p.memory = nil
}

// pour feeds the bytes, and says whether it wrote anything.
func (p *pass) pour(bytes []byte, to io.Writer) (wrote bool, err error) {
	var taken, written C.size_t
	for isDone := C.uint8_t(0); isDone == 0 && err == nil; bytes = bytes[taken:] {
		input, length := readable(bytes), C.size_t(len(bytes))
		buffer, capacity := (*C.char)(unsafe.Pointer(&p.buffer[0])), C.size_t(len(p.buffer))
		var result status
		if p.tools == nil {
			result = C.pass_feed(p.isRelay, p.memory, unsafe.Pointer(&input[0]), length, buffer, capacity, &taken, &written, &isDone)
		} else {
			result = C.pass_feed_against(p.isRelay, p.memory, p.tools.tools(), unsafe.Pointer(&input[0]), length, buffer, capacity, &taken, &written, &isDone)
		}
		if result != statusOK {
			return wrote, errorOf(result)
		}
		if written > 0 {
			wrote = true
			_, err = to.Write(p.buffer[:written])
		}
	}
	return wrote, err
}

func (p *pass) push(chunk *Chunk) {
	if p.isRelay {
		p.fail(&Failure{Code: CodeInvariant, Message: "a chunk was pushed to a gateway that relays bytes"})
		return
	}
	var pins pins
	defer pins.Unpin()
	in := pins.chunk(chunk)
	C.chunkfold_translator_push(p.translator(), &in)
}

func (p *pass) endMessage() { C.chunkfold_translator_end_message(p.translator()) }

func (p *pass) end() { C.pass_end(p.isRelay, p.memory) }

func (p *pass) keepAlive() { C.pass_keep_alive(p.isRelay, p.memory) }

func (p *pass) fail(failure *Failure) {
	var pins pins
	defer pins.Unpin()
	p.hostFailure = failure
	C.pass_fail(p.isRelay, p.memory, pins.failure(failure))
}

// summary also says whether the reply has ended. Until then it is empty, unless all is wanted.
func (p *pass) summary(all bool) (summary Summary, hasEnded bool) {
	var httpStatus C.uint16_t
	failure := C.chunkfold_failure{size: C.sizeof_chunkfold_failure}
	hasEnded = C.pass_ending(p.isRelay, p.memory, &httpStatus, &failure) == statusOK
	if !hasEnded && !all {
		return summary, false
	}
	summary = Summary{Failure: failureOf(&failure), Status: int(httpStatus), Losses: map[string]int{}}
	summary.Failure.takeCause(p.hostFailure)
	usage := C.chunkfold_usage{size: C.sizeof_chunkfold_usage}
	if C.pass_usage(p.isRelay, p.memory, &usage) == statusOK {
		summary.Usage = usageOf(&usage)
	}
	out := C.chunkfold_summary{size: C.sizeof_chunkfold_summary}
	C.pass_summary(p.isRelay, p.memory, &out)
	summary.Outcome, summary.ID, summary.Model = cmp.Or(outcomeKinds[out.outcome], OutcomeOther), stringOf(out.id), stringOf(out.model)
	summary.RunnableCalls, summary.RejectedCalls = int(out.runnable_calls), int(out.rejected_calls)
	var kind C.chunkfold_str
	var count C.uint64_t
	for !p.isRelay && C.chunkfold_translator_loss(p.translator(), C.size_t(len(summary.Losses)), &kind, &count) == statusOK {
		summary.Losses[stringOf(kind)] = int(count)
	}
	return summary, hasEnded
}
