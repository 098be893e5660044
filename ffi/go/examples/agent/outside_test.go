package main

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"chunkfold/internal/provider"
	"chunkfold/internal/want"
)

// It builds the agent by the guide's own commands, and interrupts it as a person would.
func TestFromAModuleOfItsOwn(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a program")
	}
	checkout, err := filepath.Abs("../../../..")
	want.Equal(t, err, nil)
	guide, err := os.ReadFile(filepath.Join(checkout, "docs/go.md"))
	want.Equal(t, err, nil)
	commands := regexp.MustCompile("(?s)```sh\n(go mod init .*?)```").FindSubmatch(guide)[1]

	module := t.TempDir()
	want.Equal(t, os.CopyFS(module, os.DirFS(".")), nil)
	build := exec.Command("sh", "-ec", "rm *_test.go\n"+string(commands))
	build.Dir, build.Env = module, append(os.Environ(), "CHECKOUT="+checkout, "GOPROXY=off")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	server := provider.Start(t, listed, provider.Reply{Body: provider.Text("One"), Stall: make(chan struct{})})
	program := exec.CommandContext(t.Context(), filepath.Join(module, "app"), "-save", "saved.json", server.URL, "m", "?")
	program.Dir, program.Env = t.TempDir(), append(os.Environ(), "API_KEY=secret")
	want.Equal(t, os.MkdirAll(filepath.Join(program.Dir, "src/inner"), 0o700), nil)
	stdout, err := program.StdoutPipe()
	want.Equal(t, err, nil)
	want.Equal(t, program.Start(), nil)
	_, err = io.ReadFull(stdout, make([]byte, len("One")))
	want.Equal(t, err, nil)
	want.Equal(t, program.Process.Signal(os.Interrupt), nil)
	program.Wait()
	want.Equal(t, program.ProcessState.ExitCode(), 1)

	saved, err := os.ReadFile(filepath.Join(program.Dir, "saved.json"))
	want.Equal(t, err, nil)
	var messages []message
	want.Equal(t, json.Unmarshal(saved, &messages), nil)
	want.Equal(t, messages[2:], []message{{Role: "tool", ToolCallID: "call_1", Content: "inner\n"}, {Role: "assistant", Content: "One"}})
	want.Equal(t, server.Requests()[0].Header.Get("Authorization"), "Bearer secret")

	server = provider.Start(t, done)
	again := exec.CommandContext(t.Context(), program.Path, "-load", "saved.json", server.URL, "m", "And?")
	again.Dir = program.Dir
	want.Equal(t, again.Run(), nil)
	want.Equal(t, lastSent(t, server), append(messages, message{Role: "user", Content: "And?"}))
}
