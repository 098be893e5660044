package chunkfold

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"chunkfold/internal/want"
)

func samples(format Format, pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join("../../cli/streams", string(format), pattern+".*"))
	return slices.DeleteFunc(paths, func(path string) bool { return filepath.Ext(path) == ".json" })
}

func forEachQuirk(t *testing.T, test func(t *testing.T, config Config, path string, body []byte)) {
	for _, format := range slices.AppendSeq([]Format{FormatOpenAIChat, FormatAnthropic, FormatOpenAIResponses, FormatGemini}, maps.Keys(furtherTypes)) {
		paths := samples(format, "*")
		if len(paths) == 0 {
			t.Fatal("no streams of", format)
		}
		for _, path := range paths {
			t.Run(string(format)+"/"+filepath.Base(path), func(t *testing.T) {
				body, err := os.ReadFile(path)
				want.Equal(t, err, nil)
				test(t, Config{Format: format}, path, body)
			})
		}
	}
}

// withRoom gives a stream that starts with room for one byte and one block, doubled so often.
func withRoom(t *testing.T, config Config, doublings int) *Stream {
	stream := newStream(t, config)
	h := stream.lock()
	defer h.unlock()
	room := h.room
	room.max_bytes, room.max_blocks, room.max_scratch = 1<<doublings, 1<<(doublings/2), 1<<doublings
	want.Equal(t, h.moveTo(room), statusOK)
	return stream
}

func TestQuirksComeOutAsFromTheCommandLine(t *testing.T) {
	cli := os.Getenv("CHUNKFOLD_CLI")
	if cli == "" {
		t.Skip("CHUNKFOLD_CLI does not name the chunkfold binary")
	}
	forEachQuirk(t, func(t *testing.T, config Config, path string, body []byte) {
		// A failed stream exits with 1.
		output, _ := exec.Command(cli, "assemble", "--json", "--from", string(config.Format), path).Output()
		var printed map[string]json.RawMessage
		want.Equal(t, json.Unmarshal(output, &printed), nil)
		var violations []Violation
		want.Equal(t, json.Unmarshal(printed["violations"], &violations), nil)

		whole, bytewise, ranged, pushed := newStream(t, config), withRoom(t, config, 0), withRoom(t, config, 0), new(Stream)
		whole.Write(body)
		io.Copy(bytewise, iotest.OneByteReader(bytes.NewReader(body)))
		last(ranged.Chunks(t.Context(), bytes.NewReader(body)))
		push(t, pushed, slices.Collect(newDecoder(t, config).Chunks(t.Context(), bytes.NewReader(body)))...)
		for _, stream := range []*Stream{whole, bytewise, ranged, pushed} {
			stream.End()
			// Chunks cannot take back a call that the reply withdraws, so they must not let it run.
			if stream == pushed && len(pushed.Blocks()) > len(whole.Blocks()) {
				want.Equal(t, pushed.Outcome().Kind, OutcomeFailed)
				continue
			}
			for key, value := range report(stream) {
				want.JSON(t, value, string(printed[key]))
			}
			want.Equal(t, rulesOf(stream.Violations()), rulesOf(violations))
		}
	})
}

func TestAMeterAgreesWithAStream(t *testing.T) {
	forEachQuirk(t, func(t *testing.T, config Config, path string, body []byte) {
		if filepath.Base(path) == "final-steps-differ.sse" {
			t.Skip("only the arguments show this fault, and a meter keeps none")
		}
		meter, err := NewMeter(config.Format)
		want.Equal(t, err, nil)
		summary := func(stream *Stream) []any {
			stream.Write(body)
			outcome := stream.End()
			return []any{outcome.Kind, codeOf(outcome.Err()), stream.Usage(), stream.Finish().Kind}
		}
		want.Equal(t, summary(meter), summary(newStream(t, config)))
	})
}

// However little room is left when a reply is stopped, only a limit may show in what it keeps.
func TestRoomDoesNotChangeAStoppedReply(t *testing.T) {
	ends := []func(*Stream){func(s *Stream) { s.End() }, (*Stream).Cancel, func(s *Stream) { s.Fail(overloaded) }}
	forEachQuirk(t, func(t *testing.T, config Config, _ string, body []byte) {
		roomy := withRoom(t, config, 16)
		var start string
		for event := range strings.SplitAfterSeq(string(body), "\n\n") {
			start += event
			for _, end := range ends {
				tight := withRoom(t, config, 0)
				roomy.Reset()
				io.WriteString(io.MultiWriter(roomy, tight), start)
				end(roomy)
				end(tight)
				want.Equal(t, report(tight), report(roomy))
			}
		}
	})
}
