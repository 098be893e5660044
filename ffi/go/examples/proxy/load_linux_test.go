package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"chunkfold/internal/provider"
	"chunkfold/internal/want"
)

// The test binary can act as the proxy, so that its memory is measured apart from its clients', and
// it is built with the same checks as the tests.
func TestMain(m *testing.M) {
	if os.Getenv("ACT_AS_PROXY") != "" {
		main()
		return
	}
	m.Run()
}

func residentKiB(t *testing.T, process *os.Process) (size int) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
	want.Equal(t, err, nil)
	_, rest, _ := strings.Cut(string(status), "VmRSS:")
	_, err = fmt.Sscan(rest, &size)
	want.Equal(t, err, nil)
	return size
}

func TestAThousandStreamsAtOnce(t *testing.T) {
	const streams = 1000
	reply := provider.Reply{Body: strings.Repeat(provider.Text("word "), 4), Stall: make(chan struct{}), Rest: provider.Finish("stop")}
	upstream := provider.Start(t, reply)

	var records strings.Builder
	proxy := exec.CommandContext(t.Context(), os.Args[0], "-listen", "127.0.0.1:0", upstream.URL)
	proxy.Env, proxy.Stdout = append(os.Environ(), "ACT_AS_PROXY=1", "API_KEY=key"), &records
	stderr, err := proxy.StderrPipe()
	want.Equal(t, err, nil)
	want.Equal(t, proxy.Start(), nil)
	messages := bufio.NewReader(stderr)
	var address string
	_, err = fmt.Fscanf(messages, "listening on %s\n", &address)
	want.Equal(t, err, nil)
	complaints := make(chan []byte, 1)
	go func() {
		text, _ := io.ReadAll(messages)
		complaints <- text
	}()
	idle := residentKiB(t, proxy.Process)

	var responses []*http.Response
	for range streams {
		response, err := http.Post(address+chat, "application/json", strings.NewReader("{}"))
		want.Equal(t, err, nil)
		defer response.Body.Close()
		receive(t, response, reply.Body)
		responses = append(responses, response)
	}
	busy := residentKiB(t, proxy.Process)
	t.Logf("resident: %d KiB idle, %d KiB with %d streams, %d KiB for each", idle, busy, streams, (busy-idle)/streams)

	close(reply.Stall)
	for _, response := range responses {
		rest, err := io.ReadAll(response.Body)
		want.Equal(t, []any{string(rest), err}, []any{reply.Rest, nil})
	}
	want.Equal(t, proxy.Process.Signal(os.Interrupt), nil)
	want.Equal(t, string(<-complaints), "")
	want.Equal(t, proxy.Wait(), nil)
	line := `{"path":"` + chat + `","outcome":"completed","usage":{"inputTokens":9,"outputTokens":4}}` + "\n"
	want.Equal(t, records.String(), strings.Repeat(line, streams))
}
