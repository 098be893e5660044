package main

import (
	"encoding/json"
	"io/fs"
	"path"
	"strings"

	"chunkfold"
)

var tools = json.RawMessage(`[{"type": "function", "function": {
	"name": "list_files",
	"description": "Lists a folder of the project. Its top is \".\".",
	"parameters": {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
}}]`)

// resultOf runs a call if that is safe. Either way, it gives what to tell the model.
func resultOf(call chunkfold.Verdict, files fs.FS) string {
	if !call.Runnable {
		return call.Answer
	}
	if call.Name != "list_files" {
		return chunkfold.AnswerUnknownTool(call.ID, call.Name).Text
	}
	var arguments struct{ Path string }
	if json.Unmarshal([]byte(call.Arguments), &arguments) != nil || arguments.Path == "" {
		return chunkfold.AnswerInvalidArgs(call.ID, "path must be a folder's name").Text
	}
	entries, err := fs.ReadDir(files, path.Clean(arguments.Path))
	if err != nil {
		return chunkfold.AnswerError(call.ID, err).Text
	}
	var listing strings.Builder
	for _, entry := range entries {
		listing.WriteString(entry.Name() + "\n")
	}
	return listing.String()
}
