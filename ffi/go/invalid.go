package chunkfold

// #include "binding.h"
import "C"

import "strings"

// InvalidField is the error of a [Config], a [Failure] or a [RetryPolicy] that is not valid.
type InvalidField struct {
	Field       string // its name in Go, such as "MaxBytes"
	Requirement string // such as "must not be negative"
}

func (e *InvalidField) Error() string {
	return "chunkfold: " + e.Field + " " + e.Requirement
}

const notNegative = "must not be negative"

func require(holds bool, field, requirement string) error {
	if holds {
		return nil
	}
	return &InvalidField{Field: field, Requirement: requirement}
}

// invalidFieldOf respells the library's names, such as maxDelayMs, as Go has them.
func invalidFieldOf(result status, out *C.chunkfold_invalid_field) error {
	field := strings.TrimSuffix(stringOf(out.field), "Ms")
	if field == "" {
		return errorOf(result)
	}
	requirement := strings.ReplaceAll(stringOf(out.requirement), "initialDelayMs", "InitialDelay")
	return &InvalidField{Field: strings.ToUpper(field[:1]) + field[1:], Requirement: requirement}
}
