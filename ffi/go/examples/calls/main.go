// Calls reads a Chat Completions stream from standard input, and prints the calls that may be run.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"chunkfold"
)

func main() {
	stream, err := chunkfold.NewStream(chunkfold.Config{Format: chunkfold.FormatOpenAIChat})
	if err != nil {
		log.Fatal(err)
	}
	for range stream.Chunks(context.Background(), os.Stdin) {
	}
	outcome := stream.Outcome()
	if err := outcome.Err(); err != nil {
		log.Fatal(err)
	}
	for _, call := range outcome.Verdicts {
		if call.Runnable {
			fmt.Println("run", call.Name, call.Arguments)
		}
	}
}
