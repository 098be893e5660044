package chunkfold

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"chunkfold/internal/want"
)

const leftInText = `data: {"choices":[{"delta":{"content":"<think>Hm.</think><tool_call>f<arg_key>k</arg_key><arg_value>4</arg_value></tool_call>"}}]}` + "\n\n" + endsUp

// manyParameters has so many that a scratch must grow for them.
func manyParameters(t *testing.T) *ToolSet {
	properties := `"k":{"type":"string"}`
	for number := range 500 {
		properties += fmt.Sprintf(`,"p%d":{}`, number)
	}
	tools, err := NewToolSet([]byte(`{"name":"f","parameters":{"properties":{` + properties + `}}}`))
	want.Equal(t, err, nil)
	return tools
}

func TestMarkupIsReadWithTheTypesOfTheTools(t *testing.T) {
	for tools, arguments := range map[*ToolSet]string{nil: `{"k":4}`, manyParameters(t): `{"k":"4"}`} {
		config := Config{Format: FormatOpenAIChat, Markup: MarkupThink | MarkupGLM, MarkupTools: tools}
		stream := newStream(t, config)
		for range 2 {
			stream.Write([]byte(leftInText))
			stream.End()
			want.Equal(t, stream.Outcome().Verdicts[0].Arguments, arguments)
			stream.Reset()
		}

		decoder, err := NewDecoder(config)
		want.Equal(t, err, nil)
		chunks := slices.Collect(decoder.Chunks(t.Context(), strings.NewReader(leftInText)))
		want.Equal(t, []string{chunks[1].Text, chunks[4].Text}, []string{"Hm.", arguments})

		gateway, written := Gateway{From: FormatOpenAIChat, To: FormatAnthropic, Markup: config.Markup, Tools: tools}, new(bytes.Buffer)
		writer, err := gateway.NewWriter(written, nil)
		want.Equal(t, err, nil)
		writer.Write([]byte(leftInText))
		writer.Close()
		want.Equal(t, clientOutcome(t, gateway, written).Verdicts[0].Arguments, arguments)
	}
}

func TestMarkupThatCannotBeReadIsRefused(t *testing.T) {
	_, err := NewStream(Config{Markup: 1 << 20})
	want.Equal(t, fieldOf(err), "Markup")
	_, err = Gateway{From: FormatOpenAIChat, Markup: MarkupGLM}.NewWriter(io.Discard, nil)
	want.Equal(t, fieldOf(err), "Markup")
}

func TestMarkupHasTheNamesOfTheCommandLine(t *testing.T) {
	markup, ok := MarkupFromName("qwen-xml")
	want.Equal(t, []any{markup, ok}, []any{MarkupQwenXML, true})
	_, ok = MarkupFromName("xml")
	want.Equal(t, ok, false)
}
