package main

import (
	"encoding/json"
	"io/fs"
	"path"

	"chunkfold"
)

// declaration adds the one tool to an object, with its schema under the dialect's key.
func declaration(schemaKey string, tool object) object {
	tool["name"], tool["description"] = "list_files", `Lists a folder of the project. Its top is ".".`
	tool[schemaKey] = json.RawMessage(`{"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}`)
	return tool
}

// resultOf runs a call if that is safe. Either way, it gives what to tell the model.
func resultOf(call chunkfold.Verdict, files fs.FS) chunkfold.ToolResult {
	if !call.Runnable {
		return chunkfold.ToolResult{ID: call.ID, Text: call.Answer, IsError: true}
	}
	// A struct would also take "PATH", which the schema has not checked.
	var arguments map[string]any
	json.Unmarshal([]byte(call.Arguments), &arguments)
	folder, _ := arguments["path"].(string)
	entries, err := fs.ReadDir(files, path.Clean(folder))
	if err != nil {
		return chunkfold.ToolResult{ID: call.ID, Text: err.Error(), IsError: true}
	}
	result := chunkfold.ToolResult{ID: call.ID}
	for _, entry := range entries {
		result.Text += entry.Name() + "\n"
	}
	return result
}
