package chunkfold

import (
	"bytes"
	"runtime"
	"slices"
	"strings"
	"testing"

	"chunkfold/internal/provider"
	"chunkfold/internal/want"
)

const event = `data: {"id":"chatcmpl-0123456789abcdefghijklmnopqrs","object":"chat.completion.chunk","created":1700000000,` +
	`"model":"a-model-2025-01-01","choices":[{"index":0,"delta":{"content":" word"},"logprobs":null,"finish_reason":null}]}` + "\n\n"

// A reply of 1,000 events.
var reply = []byte(strings.Repeat(event, 1000) + provider.Finish("stop"))

// BenchmarkCall times one call on a warm stream, which starts again after every 1,000.
func BenchmarkCall(b *testing.B) {
	oneEvent, delta := []byte(event), textDelta(0, strings.Clone(" word"))
	for _, bench := range []struct {
		name string
		keep Keep
		call func(*Stream)
	}{
		{"WriteNothing", KeepAll, func(s *Stream) { s.Write(nil) }},
		{"PushDelta", KeepAll, func(s *Stream) { s.Push(delta) }},
		{"WriteEvent", KeepAll, func(s *Stream) { s.Write(oneEvent) }},
		{"MeterEvent", KeepNothing, func(s *Stream) { s.Write(oneEvent) }},
	} {
		b.Run(bench.name, func(b *testing.B) {
			b.ReportAllocs()
			stream := newStream(b, Config{Format: FormatOpenAIChat, Keep: bench.keep})
			for calls := 0; b.Loop(); calls++ {
				if calls%1000 == 0 {
					stream.Reset()
					stream.Write(oneEvent)
				}
				bench.call(stream)
			}
			want.Equal(b, codeOf(stream.End().Err()), CodeStreamClosed)
		})
	}
}

// BenchmarkReply times a whole reply in reads of 4 KiB.
func BenchmarkReply(b *testing.B) {
	for _, bench := range []struct {
		name string
		read func(*Stream)
	}{
		{"Write", func(s *Stream) {
			for piece := range slices.Chunk(reply, readSize) {
				s.Write(piece)
			}
		}},
		{"Chunks", func(s *Stream) { last(s.Chunks(b.Context(), bytes.NewReader(reply))) }},
	} {
		b.Run(bench.name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(reply)))
			stream := chatStream(b)
			for b.Loop() {
				stream.Reset()
				bench.read(stream)
			}
			want.Equal(b, stream.Block(0).Text, strings.Repeat(" word", 1000))
		})
	}
}

// BenchmarkHeld measures the heap that each of 1,000 open streams holds.
func BenchmarkHeld(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for _, bench := range []struct {
		name string
		keep Keep
		body []byte
	}{{"Meter", KeepNothing, reply}, {"NewStream", KeepAll, nil}, {"StreamOf5KB", KeepAll, reply}} {
		b.Run(bench.name, func(b *testing.B) {
			for b.Loop() {
				streams := make([]*Stream, 1000)
				before := heap()
				for at := range streams {
					streams[at] = newStream(b, Config{Format: FormatOpenAIChat, Keep: bench.keep})
					streams[at].Write(bench.body)
				}
				b.ReportMetric((heap()-before)/float64(len(streams)), "B/stream")
				runtime.KeepAlive(streams)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
