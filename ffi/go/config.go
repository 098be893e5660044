package chunkfold

// #include "binding.h"
import "C"

import (
	"cmp"
	"fmt"
	"time"
)

// Config sets up a [Stream], a [Decoder] or a [Checker], each of which ignores the fields that it
// has no use for. The zero value of each field is its default.
type Config struct {
	// Format says how bytes are read. The default is [FormatChunks].
	Format Format
	// MaxBytes limits a stream's content: text, ids, names, arguments, opaque blocks and replay
	// state. The limit is exact, and the default is 64 MiB.
	MaxBytes int
	// MaxBlocks limits the blocks. The default is 4,096.
	MaxBlocks int
	// MaxScratch limits the bytes that decoding holds: the kept values of one event, and replay
	// data. The default is 64 MiB.
	MaxScratch int
	// Keep chooses what is decoded of a provider's reply. The default is [KeepAll].
	Keep Keep
	// ReadPastDamage has a meter, whose Keep is [KeepNothing], read on after damage or an error
	// event, for the usage that follows. It still fails, with the first failure.
	ReadPastDamage bool
	// Markup chooses the reasoning and the calls that are read in a provider's text. The default is
	// none, and a meter reads none.
	Markup Markup
	// MarkupTools decide by their schemas whether a value that markup writes bare is a string. They
	// are read once, and judge no call.
	MarkupTools *ToolSet
	// Guard says what a stream does about a grammar violation.
	Guard Guard
	// Allow names the [Rules] that are not reported. It never changes an outcome.
	Allow []string
	// HandChunksOn says that a stream's chunks go on to someone who has only those. A chunk cannot
	// be taken back, so a reply that withdraws a call then fails.
	HandChunksOn bool
	// IdleTimeout is how long Chunks waits for the body's next bytes, before the reply fails with
	// [CodeTimeout]. With 0, it waits for as long as the body does.
	IdleTimeout time.Duration
}

// Format is a provider's dialect, or chunk JSON, by its name on the command line.
type Format string

const (
	FormatChunks          Format = "chunks"      // chunk JSON: one after another, or in one array
	FormatOpenAIChat      Format = "openai-chat" // Chat Completions, and every server that imitates it
	FormatAnthropic       Format = "anthropic"
	FormatOpenAIResponses Format = "openai-responses"
	FormatGemini          Format = "gemini"

	// These are read, relayed and written as turns, and are no targets of a translation.

	FormatBedrockConverse    Format = "bedrock-converse"
	FormatBedrockAnthropic   Format = "bedrock-anthropic"
	FormatGeminiInteractions Format = "gemini-interactions"
	FormatOllama             Format = "ollama"
	FormatCohere             Format = "cohere"
)

// Keep is a set of the parts of a reply, joined with |. What is not kept is skipped unstored, but
// still counts for the finish and the outcome. Chunk JSON is always read in full.
type Keep uint32

const (
	KeepText      Keep = C.CHUNKFOLD_KEEP_TEXT
	KeepReasoning Keep = C.CHUNKFOLD_KEEP_REASONING
	KeepCalls     Keep = C.CHUNKFOLD_KEEP_CALLS
	KeepReplay    Keep = C.CHUNKFOLD_KEEP_REPLAY
	KeepOpaque    Keep = C.CHUNKFOLD_KEEP_OPAQUE
	KeepAll       Keep = C.CHUNKFOLD_KEEP_ALL // includes whatever later releases add
	KeepNothing   Keep = 1 << 31              // only usage and the finish; not 0, which is the default
)

// Guard is what a stream does about a grammar violation.
type Guard uint32

const (
	// GuardObserve reports it and goes on. Content that is lost or in doubt still fails the outcome.
	GuardObserve Guard = C.CHUNKFOLD_GUARD_OBSERVE
	// GuardEnforce reports it, leaves its chunk out, and ends the stream as failed.
	GuardEnforce Guard = C.CHUNKFOLD_GUARD_ENFORCE
)

func (c Config) limits() (C.chunkfold_config, error) {
	limits := C.chunkfold_config{
		size:        C.sizeof_chunkfold_config,
		max_bytes:   C.size_t(cmp.Or(c.MaxBytes, 64<<20)),
		max_blocks:  C.size_t(cmp.Or(c.MaxBlocks, 4096)),
		max_scratch: C.size_t(cmp.Or(c.MaxScratch, 64<<20)),
	}
	if err := cmp.Or(
		require(c.MaxBytes >= 0, "MaxBytes", notNegative),
		require(c.MaxBlocks >= 0, "MaxBlocks", notNegative),
		require(c.MaxScratch >= 0, "MaxScratch", notNegative),
		require(c.IdleTimeout >= 0, "IdleTimeout", notNegative),
	); err != nil {
		return limits, err
	}
	result := C.chunkfold_format_from_name(argument(string(cmp.Or(c.Format, FormatChunks))), &limits.format)
	return limits, require(result == statusOK, "Format", fmt.Sprintf("must be one that the library has, not %q", c.Format))
}

func (c Config) applyKeep(set func(C.chunkfold_keep) status) error {
	result := set(C.chunkfold_keep(cmp.Or(c.Keep, KeepAll) &^ KeepNothing))
	return require(result == statusOK, "Keep", "must join the Keep constants")
}

func (c Config) applyAllow(allow func(rule C.chunkfold_str) status) error {
	for _, rule := range c.Allow {
		if allow(argument(rule)) != statusOK {
			return &InvalidField{Field: "Allow", Requirement: fmt.Sprintf("must name rules, not %q", rule)}
		}
	}
	return nil
}
