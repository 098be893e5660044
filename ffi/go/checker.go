package chunkfold

// #include "binding.h"
import "C"

// Checker checks chunks against the [Rules], and keeps no content. The zero value has the default
// [Config].
type Checker struct{ owner owner }

var checkerKind = &kind{
	size: func(room *C.chunkfold_config, size *C.size_t) status { return C.chunkfold_checker_size(room, size) },
	init: func(memory words, room *C.chunkfold_config) status {
		return C.chunkfold_checker_init(memory.first(), memory.size(), C.CHUNKFOLD_VERSION, room, new(*C.chunkfold_checker))
	},
	resume: func(memory, from words) status {
		return C.chunkfold_checker_resume_from(memory.checker(), from.checker())
	},
	setUp: func(h *handle, config Config) error {
		return config.applyAllow(func(rule C.chunkfold_str) status { return C.chunkfold_checker_allow(h.checker(), rule) })
	},
}

// NewChecker makes a checker, from the config's MaxBlocks and Allow.
func NewChecker(config Config) (*Checker, error) {
	c := new(Checker)
	if err := c.owner.open(checkerKind, config); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Checker) lock() *handle { return c.owner.lock(checkerKind) }

// Push checks the next chunk, and gives the rules that it broke. An error means that the chunk was
// not checked: it is malformed, or the limit on blocks has been hit.
func (c *Checker) Push(chunk Chunk) ([]Violation, error) {
	h := c.lock()
	defer h.unlock()
	in := h.chunk(&chunk)
	if result := h.growing(func() status { return C.chunkfold_checker_push(h.checker(), &in) }); result != statusOK {
		return nil, errorOf(result)
	}
	return h.checkerViolations(), nil
}

// End checks the end of input, and gives the rules that it broke.
func (c *Checker) End() []Violation {
	h := c.lock()
	defer h.unlock()
	C.chunkfold_checker_end(h.checker())
	return h.checkerViolations()
}

// Reset starts a new stream with the same config.
func (c *Checker) Reset() {
	h := c.lock()
	defer h.unlock()
	C.chunkfold_checker_reset(h.checker())
}

func (h *handle) checkerViolations() []Violation {
	return violations(func(position C.size_t, out C.chunkfold_violation) (C.chunkfold_violation, status) {
		result := C.chunkfold_checker_latest_violation(h.checker(), position, &out)
		return out, result
	})
}
