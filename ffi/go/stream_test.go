package chunkfold

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"chunkfold/internal/provider"
	"chunkfold/internal/want"
)

func TestOnlyAWholeReplyHandsOutCalls(t *testing.T) {
	stream := new(Stream)
	push(t, stream, callDelta(0, "a", "ls", ""), callDelta(1, "b", "rm", `{"path":"/tm`))
	want.Equal(t, stream.Outcome().Verdicts, []Verdict(nil))
	want.Equal(t, codeOf(stream.Outcome().Err()), CodeStreamClosed)
	want.Equal(t, []string{stream.Preview(1), stream.Preview(7)}, []string{`{"path":"/tm"}`, ""})

	push(t, stream, finish(FinishToolCalls))
	want.Equal(t, stream.End(), Outcome{Kind: OutcomeToolCalls, Verdicts: []Verdict{
		{Runnable: true, ID: "a", Name: "ls", Arguments: "{}"},
		{ID: "b", Name: "rm", Arguments: `{"path":"/tm`, Code: CodeInvalidArgs, Answer: "Error: invalid arguments: they must be one complete JSON object"},
	}})
	want.Equal(t, stream.Outcome().Err(), nil)
}

func TestEachFinishHasItsOutcome(t *testing.T) {
	for kind, outcome := range map[FinishKind]OutcomeKind{
		FinishStop: OutcomeCompleted, FinishMaxTokens: OutcomeTruncated, FinishAborted: OutcomeInterrupted,
		FinishError: OutcomeFailed, FinishPaused: OutcomeOther, "new": OutcomeOther,
	} {
		stream := new(Stream)
		want.Equal(t, stream.Finish(), (*Finish)(nil))
		push(t, stream, textDelta(0, "Hi"), finish(kind))
		want.Equal(t, []any{stream.End().Kind, stream.Finish().Kind}, []any{outcome, kind})
	}
}

func TestAnEmptyFailureIsStillAnError(t *testing.T) {
	stream := new(Stream)
	push(t, stream, Chunk{Type: ChunkFinish, Finish: Finish{FinishError, &Failure{}}})
	want.Equal(t, stream.End().Err() != nil, true)
}

func TestADeltaMayEndInsideACharacter(t *testing.T) {
	stream := new(Stream)
	push(t, stream, textDelta(5, "é"[:1]), textDelta(5, "é"[1:]+"\x00"))
	want.Equal(t, []*Block{stream.Block(5), stream.Block(0)}, []*Block{{Type: BlockText, Text: "é\x00"}, nil})
}

func TestGrowsInEveryWay(t *testing.T) {
	long := strings.Repeat("é", 100_000)
	body := provider.Text(long)
	for call := range 300 {
		body += provider.Call(fmt.Sprint("call_", call), "ls", "{}")
	}
	stream := chatStream(t)
	count, err := io.WriteString(stream, body+provider.Finish("tool_calls"))
	want.Equal(t, []any{count, err}, []any{len(body + provider.Finish("tool_calls")), nil})
	want.Equal(t, []any{len(stream.End().Verdicts), stream.Blocks()[0].Text == long}, []any{300, true})
}

func TestLimitsAreExactAndARefusalSticks(t *testing.T) {
	for _, test := range []struct {
		config       Config
		bytes, count int
	}{{Config{MaxBytes: 5001}, 5001, 1}, {Config{MaxBlocks: 11}, 1, 11}, {Config{}, 64 << 20, 1}, {Config{}, 1, 4096}} {
		stream := newStream(t, test.config)
		for index := range test.count {
			push(t, stream, textDelta(int64(index), strings.Repeat("x", test.bytes)))
		}
		for _, chunk := range []Chunk{textDelta(int64(test.count), "x"), finish(FinishStop)} {
			_, err := stream.Push(chunk)
			want.Equal(t, codeOf(err), CodeLimitExceeded)
		}
		want.Equal(t, codeOf(stream.End().Err()), CodeLimitExceeded)
		progress := stream.Progress()
		want.Equal(t, []int{progress.ContentLen, progress.SeenCount}, []int{test.bytes * test.count, test.count})
	}
}

func TestAWritePastALimitIsShortAndKeepsWhatCameBefore(t *testing.T) {
	body := provider.Text("Hi") + provider.Text(strings.Repeat("x", 9000)) + provider.Finish("stop")
	for _, config := range []Config{{MaxBytes: 5000}, {MaxScratch: 5000}} {
		config.Format = FormatOpenAIChat
		stream := newStream(t, config)
		count, err := io.WriteString(stream, body)
		want.Equal(t, []any{count < len(body), codeOf(err), codeOf(stream.End().Err())}, []any{true, CodeLimitExceeded, CodeLimitExceeded})
		want.Equal(t, stream.Blocks(), []Block{{Type: BlockText, Text: "Hi"}})
	}
}

func TestABadConfigNamesItsField(t *testing.T) {
	for field, config := range map[string]Config{
		"Format": {Format: "openai"}, "MaxBytes": {MaxBytes: -1}, "MaxBlocks": {MaxBlocks: -1}, "MaxScratch": {MaxScratch: -1},
		"Keep": {Keep: 1 << 20}, "Guard": {Guard: 9}, "Allow": {Allow: []string{"after-finish", "no-such-rule"}},
	} {
		_, err := NewStream(config)
		want.Equal(t, fieldOf(err), field)
	}
}

func TestGuardAndAllowedRulesOutlastGrowthAndReset(t *testing.T) {
	stream := newStream(t, Config{Guard: GuardEnforce, Allow: []string{"index-out-of-order"}})
	for range 2 {
		push(t, stream, Chunk{Type: ChunkBlockStart, Index: 3, BlockType: BlockText}, textDelta(3, strings.Repeat("x", 9000)))
		broken, err := stream.Push(textDelta(4, "stray"))
		want.Equal(t, []any{rulesOf(broken), err}, []any{[]string{"delta-without-open-block"}, nil})
		want.Equal(t, []any{broken[0].Level, broken[0].Chunk, broken[0].Index}, []any{LevelGrammar, uint64(2), int64(4)})
		want.Equal(t, stream.Violations(), broken)
		want.Equal(t, stream.Progress(), Progress{Ended: true, ContentLen: 9000, SeenCount: 1, ChunkCount: 3, ViolationCount: 1})
		want.Equal(t, codeOf(stream.End().Err()), CodeInvariant)
		stream.Reset()
	}
}

func TestAMalformedChunkFailsTheStream(t *testing.T) {
	for _, chunk := range []Chunk{
		{}, {Type: "text"}, {Type: ChunkUsage}, callDelta(1, "\xff", "ls", ""),
		{Type: ChunkBlockEnd, Block: &Block{Type: "image", JSON: []byte("{")}},
		{Type: ChunkFinish, Finish: Finish{FinishStop, &Failure{Code: CodeServer, Message: "down"}}},
		{Type: ChunkFinish, Finish: Finish{Kind: FinishStop}, ReplayState: []byte("{")},
	} {
		stream := new(Stream)
		push(t, stream, textDelta(0, "Hi"))
		_, err := stream.Push(chunk)
		stream.Push(finish(FinishStop))
		want.Equal(t, []any{err != nil, codeOf(stream.End().Err())}, []any{true, CodeInvariant})
	}
}

func TestFailKeepsTheFirstErrorAndItsCause(t *testing.T) {
	stream := chatStream(t)
	io.WriteString(stream, provider.Text("Hi")+provider.Usage)
	stream.Fail(TransportFailure(t.Context(), io.ErrUnexpectedEOF))
	stream.Fail(errors.New("later"))
	err := fmt.Errorf("turn 1: %w", stream.End().Err())
	want.Equal(t, []any{codeOf(err), errors.Is(err, io.ErrUnexpectedEOF)}, []any{CodeTransport, true})
	want.Equal(t, stream.Usage(), &Usage{InputTokens: 9, OutputTokens: 4})

	stream.Reset()
	stream.Fail(nil)
	want.Equal(t, []any{codeOf(stream.End().Err()), stream.End().Failure.Cause}, []any{CodeUnknown, nil})
}

func TestCancelKeepsTheText(t *testing.T) {
	stream := chatStream(t)
	io.WriteString(stream, provider.Text("Hi")+provider.Call("a", "ls", "{}"))
	stream.Cancel()
	outcome := stream.End()
	want.Equal(t, []any{outcome.Kind, errors.Is(outcome.Err(), context.Canceled)}, []any{OutcomeInterrupted, true})
	want.Equal(t, stream.InterruptedBlocks(), []Block{{Type: BlockText, Text: "Hi"}})
}

func TestAFailureCarriesTheResponse(t *testing.T) {
	for _, header := range []string{"X-Request-Id", "Request-Id"} {
		stream := chatStream(t)
		stream.SetResponse(nil)
		stream.SetResponse(&http.Response{StatusCode: 429, Header: http.Header{"Retry-After": {"7"}, header: {"req\xff"}}})
		io.WriteString(stream, `{"error":{"message":"slow down"}}`)
		want.Equal(t, stream.End().Failure, &Failure{CodeRateLimit, "slow down", 429, 7 * time.Second, "req\uFFFD", nil})
	}
}

func TestKeepChoosesTheBlocks(t *testing.T) {
	stream := newStream(t, Config{Format: FormatOpenAIChat, Keep: KeepCalls})
	io.WriteString(stream, provider.Text("Hi")+provider.Call("a", "ls", "{}")+provider.Finish("stop"))
	want.Equal(t, stream.Blocks(), []Block{{Type: BlockToolCall, ID: "a", Name: "ls", Arguments: "{}"}})
}

func TestAMeterNeverGrows(t *testing.T) {
	meter, err := NewMeter(FormatOpenAIChat)
	want.Equal(t, err, nil)
	size := meter.owner.handle.Load().size()
	io.WriteString(meter, provider.Text(strings.Repeat("x", 1<<20))+provider.Call("a", "ls", "{}")+provider.Usage)
	want.Equal(t, meter.Usage(), &Usage{InputTokens: 9, OutputTokens: 4})
	io.WriteString(meter, provider.Finish("stop"))
	want.Equal(t, meter.End(), Outcome{Kind: OutcomeToolCalls})
	want.Equal(t, meter.owner.handle.Load().size(), size)
}

func TestAMeterCanReadPastDamage(t *testing.T) {
	for readsOn, usage := range map[bool]*Usage{true: {InputTokens: 9, OutputTokens: 4}, false: nil} {
		meter, err := NewStream(Config{Format: FormatOpenAIChat, Keep: KeepNothing, ReadPastDamage: readsOn})
		want.Equal(t, err, nil)
		io.WriteString(meter, provider.Text("a")+"data: {]\n\n"+provider.Usage+provider.Finish("stop"))
		want.Equal(t, meter.End().Failure.Code, CodeMalformedResponse)
		want.Equal(t, meter.Usage(), usage)
	}
}

func TestCheckerAlone(t *testing.T) {
	checker, err := NewChecker(Config{MaxBlocks: 50, Allow: []string{"index-out-of-order"}})
	want.Equal(t, err, nil)
	start := func(index int64) ([]Violation, error) {
		return checker.Push(Chunk{Type: ChunkBlockStart, Index: index, BlockType: BlockText})
	}
	for index := range int64(50) {
		broken, err := start(100 - index)
		want.Equal(t, []any{len(broken), err}, []any{0, nil})
	}
	broken, _ := start(100)
	want.Equal(t, rulesOf(broken), []string{"repeated-start"})
	_, err = start(0)
	want.Equal(t, codeOf(err), CodeLimitExceeded)

	checker.Reset()
	broken, _ = checker.Push(finish(FinishStop))
	want.Equal(t, []any{broken[0].Rule, broken[0].Level, len(checker.End())}, []any{"empty-response", LevelContract, 0})
}

func TestEveryRuleIsListedInFull(t *testing.T) {
	var config Config
	for _, rule := range Rules() {
		want.Equal(t, rule.Level != "" && rule.BrokenBy != "" && rule.Advice != "", true)
		config.Allow = append(config.Allow, rule.Name)
	}
	stream := newStream(t, config)
	push(t, stream, textDelta(-1, "x"))
	want.Equal(t, []any{stream.End().Kind, len(stream.Violations())}, []any{OutcomeFailed, 0})
}
