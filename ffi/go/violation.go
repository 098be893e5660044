package chunkfold

// #include "binding.h"
import "C"

// Level is how grave it is to break a rule.
type Level string

const (
	LevelGrammar  Level = "grammar"  // The chunks come in an order that the protocol forbids.
	LevelContract Level = "contract" // The order is allowed, but what the chunks say does not add up.
)

var levels = map[C.chunkfold_level]Level{
	C.CHUNKFOLD_LEVEL_GRAMMAR:  LevelGrammar,
	C.CHUNKFOLD_LEVEL_CONTRACT: LevelContract,
}

// Rule is a rule of the protocol.
type Rule struct {
	Name     string // such as "repeated-usage"
	Level    Level
	BrokenBy string // what breaks it
	Advice   string // what the sender should do about it
}

// Rules lists the rules. Their names are fixed for good, but their order is not.
func Rules() []Rule {
	var rules []Rule
	out := C.chunkfold_rule{size: C.sizeof_chunkfold_rule}
	for C.chunkfold_rule_at(C.size_t(len(rules)), &out) == statusOK {
		rules = append(rules, Rule{stringOf(out.name), levels[out.level], stringOf(out.broken_by), stringOf(out.advice)})
	}
	return rules
}

// Violation is one rule, broken by one chunk.
type Violation struct {
	Rule    string `json:"rule"`
	Level   Level  `json:"level"`
	Chunk   uint64 `json:"chunk"`   // the chunk's number, from 0; the end of input is one past the last
	Index   int64  `json:"index"`   // the block at fault, or -1
	Message string `json:"message"` // a sentence that says what was expected
}

// violations collects a list. The struct goes to and fro by value, so that it stays on the stack.
func violations(at func(position C.size_t, blank C.chunkfold_violation) (C.chunkfold_violation, status)) []Violation {
	var list []Violation
	for {
		out, result := at(C.size_t(len(list)), C.chunkfold_violation{size: C.sizeof_chunkfold_violation})
		if result != statusOK {
			return list
		}
		list = append(list, Violation{stringOf(out.rule), levels[out.level], uint64(out.chunk), int64(out.index), stringOf(out.message)})
	}
}
