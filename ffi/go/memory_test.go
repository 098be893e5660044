package chunkfold

import (
	"io"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"weak"

	"chunkfold/internal/provider"
	"chunkfold/internal/want"
)

func TestAWarmWriteOrDeltaAllocatesNothing(t *testing.T) {
	body := []byte(strings.Repeat(provider.Text("some words "), 500) + provider.Call("a", "ls", "{}") + provider.Finish("stop"))
	for _, keep := range []Keep{KeepAll, KeepNothing} {
		stream := newStream(t, Config{Format: FormatOpenAIChat, Keep: keep})
		want.Equal(t, testing.AllocsPerRun(10, func() {
			stream.Reset()
			for piece := range slices.Chunk(body, 100) {
				stream.Write(piece)
			}
		}), 0.0)
		want.Equal(t, stream.End().Kind, OutcomeToolCalls)
	}

	stream := new(Stream)
	push(t, stream, Chunk{Type: ChunkBlockStart, BlockType: BlockText})
	delta := textDelta(0, strings.Repeat("x", 5))
	want.Equal(t, testing.AllocsPerRun(100, func() { stream.Push(delta) }), 0.0)
	want.Equal(t, stream.Progress().ContentLen, 505)
}

func TestOutgrownMemoryIsFreedWithinOneCall(t *testing.T) {
	h := new(Stream).lock()
	defer h.unlock()
	outgrown := weak.Make(&h.viewed().words[0])
	want.Equal(t, h.moveTo(h.room), statusOK)
	runtime.GC()
	want.Equal(t, outgrown.Value() == nil, true)
}

func TestZeroValuesWork(t *testing.T) {
	const body = `{"type":"text-delta","index":0,"text":"Hi"} {"type":"finish","reason":{"kind":"stop"}}`
	var stream Stream
	io.WriteString(&stream, body)
	want.Equal(t, stream.End().Kind, OutcomeCompleted)
	want.Equal(t, last(new(Decoder).Chunks(t.Context(), strings.NewReader(body))), finish(FinishStop))
	want.Equal(t, rulesOf(new(Checker).End()), []string{"missing-finish"})
}

func TestInputAfterTheEndIsRefused(t *testing.T) {
	for _, end := range []func(*Stream){func(s *Stream) { s.End() }, (*Stream).Cancel, func(s *Stream) { s.Fail(io.EOF) }} {
		stream := chatStream(t)
		io.WriteString(stream, provider.Text("Hi"))
		end(stream)
		count, writeError := io.WriteString(stream, provider.Text("!"))
		_, pushError := stream.Push(textDelta(0, "!"))
		want.Equal(t, []any{count, writeError, pushError}, []any{0, ErrEnded, ErrEnded})
		want.Equal(t, slices.Collect(stream.Chunks(t.Context(), strings.NewReader(provider.Text("!")))), []Chunk(nil))
		want.Equal(t, stream.Block(0).Text, "Hi")
	}
}

func TestResultsOutliveTheirStream(t *testing.T) {
	stream := chatStream(t)
	body := func(mark string) io.Reader {
		return strings.NewReader(provider.Text(mark) + provider.Call(mark, mark, `{"`+mark+`":1}`) + provider.Finish("stop"))
	}
	read := func(stream *Stream, mark string) []any {
		return []any{slices.Collect(stream.Chunks(t.Context(), body(mark))), report(stream), stream.Preview(1)}
	}
	first := read(stream, "aaaa")
	stream.Reset()
	read(stream, "bbbb")
	runtime.GC()
	want.Equal(t, first, read(chatStream(t), "aaaa"))
}

func TestBytesMayLieBesidePointers(t *testing.T) {
	holder := &struct {
		pointer *int
		bytes   [128]byte
	}{pointer: new(int)}
	defer runtime.KeepAlive(holder)
	pointers := make(chan any, 1)
	pointers <- holder // It is on the heap, where cgo looks for pointers.
	stream := chatStream(t)
	stream.Write(holder.bytes[:0])
	stream.Write(holder.bytes[:copy(holder.bytes[:], provider.Text("Hi"))])
	want.Equal(t, stream.Block(0).Text, "Hi")
}

// copyOf does what vet forbids.
func copyOf(stream *Stream) *Stream {
	twin := new(Stream)
	reflect.ValueOf(twin).Elem().Set(reflect.ValueOf(stream).Elem())
	return twin
}

func TestCopiesAreOneStreamEvenAsItGrows(t *testing.T) {
	stream := newStream(t, Config{})
	var group sync.WaitGroup
	for index := range int64(8) {
		twin := copyOf(stream)
		group.Add(1)
		go func() {
			defer group.Done()
			for range 1000 {
				twin.Push(textDelta(index, strings.Repeat(string(rune('a'+index)), 10)))
			}
		}()
	}
	group.Wait()
	for index := range int64(8) {
		want.Equal(t, stream.Block(index).Text, strings.Repeat(string(rune('a'+index)), 10_000))
	}
}

func TestEveryMethodAtOnceUnderCollection(t *testing.T) {
	body := provider.Text(strings.Repeat("x", 3000)) + provider.Call("a", "ls", "{}") + provider.Finish("stop")
	for round := range uint64(10) {
		stream, decoder, checker := chatStream(t), newDecoder(t, Config{Format: FormatOpenAIChat}), new(Checker)
		actions := []func(){
			func() { io.WriteString(stream, body[:len(body)/2]) },
			func() { io.WriteString(stream, body) },
			func() { last(stream.Chunks(t.Context(), strings.NewReader(body))) },
			func() { stream.Push(callDelta(9, "b", "rm", body)) },
			func() { report(stream) },
			func() { stream.Preview(9) },
			func() { stream.Message("1", Source{}) },
			func() { stream.End() },
			func() { stream.Fail(io.EOF) },
			stream.Cancel, stream.Reset, stream.Reset, decoder.Reset, checker.Reset, runtime.GC,
			func() { checker.Push(last(decoder.Chunks(t.Context(), strings.NewReader(body)))) },
			func() { (*Checker)(stream).Push(textDelta(0, "the wrong kind of handle")) },
		}
		var group sync.WaitGroup
		for worker := range uint64(4) {
			group.Add(1)
			go func() {
				defer group.Done()
				dice := rand.New(rand.NewPCG(round, worker))
				for range 100 {
					actions[dice.IntN(len(actions))]()
				}
			}()
		}
		group.Wait()

		fresh := chatStream(t)
		stream.Reset()
		io.WriteString(io.MultiWriter(stream, fresh), body)
		want.Equal(t, report(stream), report(fresh))
	}
}
