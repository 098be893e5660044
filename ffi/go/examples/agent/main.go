// Agent answers a question about the files in the current folder, with a provider of any
// dialect. Interrupt it, and the conversation keeps the text so far.
//
//	API_KEY=... agent [-dialect NAME] [-load FILE] [-save FILE] BASE_URL MODEL QUESTION
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"

	"chunkfold"
)

func main() {
	format := flag.String("dialect", "openai-chat", "openai-chat, openai-responses, anthropic or gemini")
	load := flag.String("load", "", "go on from the conversation in this `file`")
	save := flag.String("save", "", "write the conversation to this `file`, however it ends")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: API_KEY=... agent [-dialect NAME] [-load FILE] [-save FILE] BASE_URL MODEL QUESTION")
		flag.PrintDefaults()
	}
	flag.Parse()
	if _, known := dialects[chunkfold.Format(*format)]; !known || flag.NArg() != 3 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(chunkfold.Format(*format), flag.Arg(0), flag.Arg(1), flag.Arg(2), *load, *save); err != nil {
		fmt.Fprintln(terminal{os.Stderr}, "agent:", err)
		os.Exit(1)
	}
}

func run(format chunkfold.Format, baseURL, model, question, load, save string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	folder, err := os.OpenRoot(".")
	if err != nil {
		return err
	}
	defer folder.Close()

	a := agent{
		format:  format,
		baseURL: baseURL,
		key:     os.Getenv("API_KEY"),
		model:   model,
		policy:  chunkfold.PatientRetryPolicy(),
		files:   folder.FS(),
		out:     terminal{os.Stdout},
		log:     terminal{os.Stderr},
	}
	if load != "" {
		saved, err := os.ReadFile(load)
		if err = cmp.Or(err, json.Unmarshal(saved, &a.items)); err != nil {
			return fmt.Errorf("-load: %w", err)
		}
	}
	err = a.answer(ctx, question)
	if save == "" {
		return err
	}
	conversation, _ := json.MarshalIndent(a.items, "", "  ")
	return errors.Join(err, os.WriteFile(save, conversation, 0o600))
}
