package chunkfold

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"chunkfold/internal/want"
)

func TestTheGuideQuotesExamplesThatRun(t *testing.T) {
	guide, err := os.ReadFile("../../docs/go.md")
	want.Equal(t, err, nil)
	examples, err := os.ReadFile("example_test.go")
	want.Equal(t, err, nil)
	bodies := strings.ReplaceAll(string(examples), "\n\t", "\n")
	quotes := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(string(guide), -1)
	want.Equal(t, len(quotes) > 0, true)
	for _, quote := range quotes {
		if !strings.Contains(bodies, quote[1]) {
			t.Errorf("example_test.go does not hold:\n%s", quote[1])
		}
	}
}
