package chunkfold

import (
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"chunkfold/internal/provider"
	"chunkfold/internal/want"
)

func TestTheIncrementsAddUpToTheWhole(t *testing.T) {
	pieces := []string{`{"k":`, `{`, `}`, `[`, `]`, `"`, `"`, `,`, `:`, `a`, `é`, "\xf0\x9f", "\x98\x80", `\`, `\n`, `\u`, `\ud83d`, `\ude00`, `d8`, `1`, `tr`, `ue`, ` `, "\n"}
	random := rand.New(rand.NewPCG(1, 2))
	var stream Stream
	for range 3000 {
		stream.Reset()
		var arguments, preview, text string
		piece := []string{`{"k":"`, `{"k":[`, ``}[random.IntN(3)]
		for range 10 {
			push(t, &stream, callDelta(0, "c", "f", piece), textDelta(1, piece))
			more, closers := stream.PreviewFrom(0, len(preview))
			preview += more
			arguments += stream.TextFrom(0, len(arguments))
			text += stream.TextFrom(1, len(text))
			want.Equal(t, []string{preview + closers, arguments, text}, []string{stream.Preview(0), stream.Block(0).Arguments, stream.Block(1).Text})
			piece = pieces[random.IntN(len(pieces))]
		}
	}
}

func TestAnyOffsetAndIndexAreHarmless(t *testing.T) {
	var stream Stream
	push(t, &stream, textDelta(0, "ab"))
	more, closers := stream.PreviewFrom(0, 1)
	want.Equal(t, []string{stream.TextFrom(0, -1), stream.TextFrom(0, 9), stream.TextFrom(7, 0), more, closers}, []string{"ab", "", "", "", ""})
}

func TestPollingAfterEachDeltaCopiesOnlyTheDelta(t *testing.T) {
	const deltas, size = 4096, 100
	var stream Stream
	var before, after runtime.MemStats
	push(t, &stream, callDelta(0, "c", "f", `{"k":"`))
	runtime.ReadMemStats(&before)
	previewed, read := 0, 0
	for range deltas {
		push(t, &stream, callDelta(0, "c", "", strings.Repeat("x", size)))
		more, _ := stream.PreviewFrom(0, previewed)
		previewed, read = previewed+len(more), read+len(stream.TextFrom(0, read))
	}
	runtime.ReadMemStats(&after)
	want.Equal(t, []int{previewed, read}, []int{deltas*size + 6, deltas*size + 6})
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 40*deltas*size {
		t.Fatalf("%d bytes were allocated", allocated)
	}
}

func TestUsageAddsUp(t *testing.T) {
	ten, hundred := uint64(10), uint64(100)
	one := Usage{InputTokens: 1, OutputTokens: 2, CacheReadTokens: &ten}
	sum := one.Add(&Usage{InputTokens: 3, CacheReadTokens: &ten, CacheWriteTokens: &hundred}).Add(nil)
	want.JSON(t, sum, `{"inputTokens":4,"outputTokens":2,"cacheReadTokens":20,"cacheWriteTokens":100}`)
	want.Equal(t, []uint64{sum.TotalInputTokens(), one.TotalInputTokens(), ten}, []uint64{124, 11, 10})
}

func TestIdentity(t *testing.T) {
	stream := chatStream(t)
	stream.Write([]byte(`data: {"id":"r","model":"m","choices":[]}` + "\n\n"))
	id, model := stream.Identity()
	want.Equal(t, []string{id, model}, []string{"r", "m"})
}

func TestAWithdrawnCallFailsOnlyAStreamThatHandsChunksOn(t *testing.T) {
	body := provider.Call("a", "f", "{}") + `data: {"choices":[{"delta":{"role":"tool","tool_call_id":"a"}}]}` + "\n\n" + provider.Finish("stop")
	for handsOn, kind := range map[bool]OutcomeKind{false: OutcomeCompleted, true: OutcomeFailed} {
		stream := newStream(t, Config{Format: FormatOpenAIChat, HandChunksOn: handsOn})
		stream.Write([]byte(body))
		want.Equal(t, stream.End().Kind, kind)
	}
}
