// Agent answers a question about the files in the current folder, with any server that speaks
// OpenAI's Chat Completions. Interrupt it, and the conversation keeps the text so far.
//
//	API_KEY=... agent [-save FILE] BASE_URL MODEL QUESTION
package main

import (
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
	save := flag.String("save", "", "write the conversation to this `file`, however it ends")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: API_KEY=... agent [-save FILE] BASE_URL MODEL QUESTION")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() != 3 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(flag.Arg(0), flag.Arg(1), flag.Arg(2), *save); err != nil {
		fmt.Fprintln(terminal{os.Stderr}, "agent:", err)
		os.Exit(1)
	}
}

func run(baseURL, model, question, save string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	folder, err := os.OpenRoot(".")
	if err != nil {
		return err
	}
	defer folder.Close()

	a := agent{
		baseURL: baseURL,
		key:     os.Getenv("API_KEY"),
		model:   model,
		policy:  chunkfold.PatientRetryPolicy(),
		files:   folder.FS(),
		out:     terminal{os.Stdout},
		log:     terminal{os.Stderr},
	}
	err = a.answer(ctx, question)
	if save == "" {
		return err
	}
	conversation, _ := json.MarshalIndent(a.messages, "", "  ")
	return errors.Join(err, os.WriteFile(save, conversation, 0o600))
}
