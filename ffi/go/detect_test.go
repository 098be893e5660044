package chunkfold

import (
	"testing"

	"chunkfold/internal/want"
)

func TestDetectFormat(t *testing.T) {
	detect := func(start string, whole bool) []any {
		format, needsInput := DetectFormat([]byte(start), whole)
		return []any{format, needsInput}
	}
	want.Equal(t, detect(`data: {"candidates":`, false), []any{FormatGemini, false})
	want.Equal(t, detect(`data: {"candi`, false), []any{Format(""), true})
	want.Equal(t, detect("", true), []any{FormatOpenAIChat, false})
	want.Equal(t, detect("Dear diary", true), []any{Format(""), false})
}
