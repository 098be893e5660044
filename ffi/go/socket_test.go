package chunkfold

import (
	"bytes"
	"io"
	"slices"
	"testing"

	"chunkfold/internal/want"
)

const (
	deltaMessage = `{"type":"response.output_text.delta","delta":"Hi"}`
	lastMessage  = `{"type":"response.completed","response":{"status":"completed"}}`
)

// exchanges has what a socket sends, the failure that it makes, and how many messages are left unread.
var exchanges = []struct {
	messages []string
	code     Code
	unread   int
}{
	{[]string{deltaMessage, lastMessage, deltaMessage}, "", 1},
	{[]string{deltaMessage[:20], deltaMessage[20:], lastMessage}, CodeMalformedResponse, 2},
	{[]string{deltaMessage}, CodeStreamClosed, 0},
}

type socket []string

func (s *socket) next() ([]byte, error) {
	if len(*s) == 0 {
		return nil, io.EOF
	}
	message := (*s)[0]
	*s = (*s)[1:]
	return []byte(message), nil
}

func TestEachMessageIsOneEvent(t *testing.T) {
	config := Config{Format: FormatOpenAIResponses}
	for _, each := range exchanges {
		written := withRoom(t, config, 0)
		writer, err := Gateway{From: config.Format, To: FormatAnthropic}.NewWriter(io.Discard, nil)
		want.Equal(t, err, nil)
		for _, message := range each.messages {
			want.Equal(t, written.WriteMessage([]byte(message)), nil)
			want.Equal(t, writer.WriteMessage([]byte(message)), nil)
		}
		writer.Close()
		want.Equal(t, codeOf(written.End().Err()), each.code)
		want.Equal(t, written.WriteMessage(nil), ErrEnded)
		want.Equal(t, writer.Summary().Outcome, written.Outcome().Kind)

		ranged, first, second := newStream(t, config), socket(each.messages), socket(each.messages)
		chunks := slices.Collect(ranged.MessageChunks(t.Context(), first.next))
		decoded := slices.Collect(newDecoder(t, config).MessageChunks(t.Context(), second.next))
		want.Equal(t, report(ranged), report(written))
		want.Equal(t, decoded[len(decoded)-1].Finish, chunks[len(chunks)-1].Finish)
		want.Equal(t, []int{len(first), len(second)}, []int{each.unread, each.unread})
	}
}

func TestARelayTakesNoMessages(t *testing.T) {
	var client bytes.Buffer
	writer, err := Gateway{From: FormatOpenAIResponses}.NewWriter(&client, nil)
	want.Equal(t, err, nil)
	writer.WriteMessage([]byte(deltaMessage))
	want.Equal(t, writer.Summary().Failure.Code, CodeInvariant)
	want.Equal(t, bytes.Contains(client.Bytes(), []byte(`"Hi"`)), false)
}
