package chunkfold

import (
	"context"
	"io"
	"iter"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"chunkfold/internal/provider"
	"chunkfold/internal/want"
)

func newDecoder(t testing.TB, config Config) *Decoder {
	t.Helper()
	decoder, err := NewDecoder(config)
	want.Equal(t, err, nil)
	return decoder
}

func last(chunks iter.Seq[Chunk]) (chunk Chunk) {
	for chunk = range chunks {
	}
	return chunk
}

func TestChunksFromAnyReader(t *testing.T) {
	body := provider.Text("Hé") + provider.Text("!") + provider.Finish("stop")
	for _, wrap := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
		stream := newStream(t, Config{Format: FormatOpenAIChat, Keep: KeepText})
		want.JSON(t, slices.Collect(stream.Chunks(t.Context(), wrap(strings.NewReader(body)))), `[
			{"type":"block-start","index":0,"blockType":"text"},
			{"type":"text-delta","index":0,"text":"Hé"},
			{"type":"text-delta","index":0,"text":"!"},
			{"type":"block-end","index":0,"block":{"type":"text","text":"Hé!"}},
			{"type":"usage","usage":{"inputTokens":9,"outputTokens":4}},
			{"type":"finish","reason":{"kind":"stop"}}]`)
		want.Equal(t, []any{stream.Outcome().Kind, stream.Progress().Ended}, []any{OutcomeCompleted, true})
	}
}

func TestHowABodyEndsShowsInTheOutcomeAndTheFinish(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, test := range []struct {
		ctx  context.Context
		end  error
		code Code
	}{
		{t.Context(), io.EOF, CodeStreamClosed},
		{t.Context(), io.ErrUnexpectedEOF, CodeTransport},
		{t.Context(), os.ErrDeadlineExceeded, CodeTimeout},
		{t.Context(), context.Canceled, CodeAborted},
		{t.Context(), &Failure{Code: "MINE", Message: "mine"}, "MINE"},
		{cancelled, io.EOF, CodeAborted},
	} {
		body := func() io.Reader {
			return io.MultiReader(strings.NewReader(provider.Call("a", "ls", "{}")), iotest.ErrReader(test.end))
		}
		stream := chatStream(t)
		last(stream.Chunks(test.ctx, body()))
		want.Equal(t, codeOf(stream.Outcome().Err()), test.code)
		want.Equal(t, stream.Outcome().Kind == OutcomeInterrupted, test.code == CodeAborted)
		decoder := newDecoder(t, Config{Format: FormatOpenAIChat})
		want.Equal(t, last(decoder.Chunks(test.ctx, body())).Finish.Failure.Code, test.code)
	}
}

func TestNothingIsReadAfterTheMarker(t *testing.T) {
	stream := chatStream(t)
	body := strings.NewReader(provider.Text("Hi") + provider.Finish("stop"))
	last(stream.Chunks(t.Context(), io.MultiReader(body, iotest.ErrReader(io.ErrUnexpectedEOF))))
	want.Equal(t, stream.Outcome().Kind, OutcomeCompleted)
}

func TestLeavingTheLoopCancelsUnlessTheFinishHasCome(t *testing.T) {
	for format, body := range map[Format]string{
		FormatOpenAIChat: provider.Text("Hi") + provider.Finish("stop"),
		FormatChunks:     `[{"type":"text-delta","index":0,"text":"Hi"},{"type":"finish","reason":{"kind":"stop"}}]`,
	} {
		for leaveAt, outcome := range map[ChunkType]OutcomeKind{ChunkTextDelta: OutcomeInterrupted, ChunkFinish: OutcomeCompleted} {
			stream := newStream(t, Config{Format: format})
			for chunk := range stream.Chunks(t.Context(), strings.NewReader(body)) {
				if chunk.Type == leaveAt {
					break
				}
			}
			want.Equal(t, stream.Outcome().Kind, outcome)
		}
	}
}

func TestTheLoopMayUseItsStream(t *testing.T) {
	stream := chatStream(t)
	var previews []string
	for chunk := range stream.Chunks(t.Context(), strings.NewReader(provider.Call("a", "ls", `{"a":[1,`)+provider.Finish("stop"))) {
		if chunk.Type == ChunkToolCallDelta && chunk.Text != "" {
			previews = append(previews, stream.Preview(chunk.Index))
			stream.Cancel()
		}
	}
	want.Equal(t, []any{previews, stream.Outcome().Kind}, []any{[]string{`{"a":[1]}`}, OutcomeInterrupted})
}

func TestReadingGrowsToTheLimitAndNoFurther(t *testing.T) {
	body := provider.Text(strings.Repeat("x", 50_000)) + provider.Finish("stop")
	for limit, kind := range map[int]FinishKind{0: FinishStop, 40_000: FinishError} {
		config := Config{Format: FormatOpenAIChat, MaxScratch: limit}
		decoder, stream := newDecoder(t, config), newStream(t, config)
		for range 2 {
			end := last(decoder.Chunks(t.Context(), strings.NewReader(body))).Finish
			want.Equal(t, []any{end.Kind, end.Failure != nil && end.Failure.Code == CodeLimitExceeded}, []any{kind, limit > 0})
			decoder.Reset()
		}
		last(stream.Chunks(t.Context(), strings.NewReader(body)))
		want.Equal(t, codeOf(stream.Outcome().Err()) == CodeLimitExceeded, limit > 0)
	}
}

func TestASplitSurrogatePairPrintsAndPushesWhole(t *testing.T) {
	const body = `
		{"type":"text-delta","index":0,"text":"a\ud83d"}
		{"type":"text-delta","index":1,"text":"\ude00b\ud83d"}
		{"type":"text-delta","index":0,"text":""}
		{"type":"text-delta","index":0,"text":"\ude00c"}
		{"type":"text-delta","index":1,"text":"d"}`
	var printed [2]string
	stream := new(Stream)
	for chunk := range new(Decoder).Chunks(t.Context(), strings.NewReader(body)) {
		printed[chunk.Index] += chunk.Text
		push(t, stream, chunk)
	}
	want.Equal(t, printed, [2]string{"a😀c", "\uFFFDb\uFFFDd"})
	want.Equal(t, [2]string{stream.Block(0).Text, stream.Block(1).Text}, printed)
}

func TestACancelInAnEventThatNeedsRoomKeepsItsText(t *testing.T) {
	text := strings.Repeat("x", 50_000)
	stream := chatStream(t)
	for range stream.Chunks(t.Context(), strings.NewReader(provider.Usage+provider.Text(text))) {
		break
	}
	want.Equal(t, []any{stream.Outcome().Kind, stream.TextFrom(0, 0), stream.Usage().InputTokens}, []any{OutcomeInterrupted, text, uint64(9)})
}

func TestUnreadableChunksEndADecoderInOneFinish(t *testing.T) {
	var decoder Decoder
	for range 2 {
		var codes []Code
		for chunk := range decoder.Chunks(t.Context(), strings.NewReader("nonsense\n")) {
			codes = append(codes, chunk.Finish.Failure.Code)
			want.Equal(t, len(codes), 1)
		}
		want.Equal(t, codes, []Code{CodeMalformedResponse})
		decoder.Reset()
	}
}
