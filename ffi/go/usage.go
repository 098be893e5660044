package chunkfold

// #include "binding.h"
import "C"

// Usage is what a reply cost. The counts are disjoint, except that reasoning is part of output.
// A nil count is unknown, not zero.
type Usage struct {
	InputTokens      uint64  `json:"inputTokens"` // neither read from a cache nor written to one
	OutputTokens     uint64  `json:"outputTokens"`
	CacheReadTokens  *uint64 `json:"cacheReadTokens,omitempty"`
	CacheWriteTokens *uint64 `json:"cacheWriteTokens,omitempty"`
	ReasoningTokens  *uint64 `json:"reasoningTokens,omitempty"`
}

// Add gives what two replies cost together. A count that only one of them has is taken from that
// one, and sums stop at the largest uint64. Adding nil, as [Stream.Usage] may give, adds nothing.
func (u Usage) Add(other *Usage) Usage {
	var p pins
	defer p.Unpin()
	sum := p.usage(&u)
	if other != nil {
		C.chunkfold_usage_add(sum, p.usage(other), sum)
	}
	return *usageOf(sum)
}

// TotalInputTokens gives all input, with what is known to be read from a cache or written to one.
func (u Usage) TotalInputTokens() uint64 {
	var p pins
	defer p.Unpin()
	var total C.uint64_t
	C.chunkfold_usage_total_input_tokens(p.usage(&u), &total)
	return uint64(total)
}

func (p *pins) usage(usage *Usage) *C.chunkfold_usage {
	if usage == nil {
		return nil
	}
	split := func(count *uint64) (C.uint8_t, C.uint64_t) {
		if count == nil {
			return 0, 0
		}
		return 1, C.uint64_t(*count)
	}
	in := pinned(p, C.chunkfold_usage{size: C.sizeof_chunkfold_usage})
	in.input_tokens, in.output_tokens = C.uint64_t(usage.InputTokens), C.uint64_t(usage.OutputTokens)
	in.has_cache_read_tokens, in.cache_read_tokens = split(usage.CacheReadTokens)
	in.has_cache_write_tokens, in.cache_write_tokens = split(usage.CacheWriteTokens)
	in.has_reasoning_tokens, in.reasoning_tokens = split(usage.ReasoningTokens)
	return in
}

func usageOf(out *C.chunkfold_usage) *Usage {
	if out == nil {
		return nil
	}
	join := func(known C.uint8_t, count C.uint64_t) *uint64 {
		if known == 0 {
			return nil
		}
		value := uint64(count)
		return &value
	}
	return &Usage{
		InputTokens:      uint64(out.input_tokens),
		OutputTokens:     uint64(out.output_tokens),
		CacheReadTokens:  join(out.has_cache_read_tokens, out.cache_read_tokens),
		CacheWriteTokens: join(out.has_cache_write_tokens, out.cache_write_tokens),
		ReasoningTokens:  join(out.has_reasoning_tokens, out.reasoning_tokens),
	}
}
