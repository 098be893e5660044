package main

import "chunkfold"

type object = map[string]any

// dialect is how to ask one kind of provider. Replies and results are the library's to spell.
type dialect struct {
	path, keyHeader, keyPrefix string
	body                       func(model string, items any) object
	question                   func(text string) object
}

func plainQuestion(text string) object { return object{"role": "user", "content": text} }

var dialects = map[chunkfold.Format]dialect{
	chunkfold.FormatOpenAIChat: {"/chat/completions", "Authorization", "Bearer ", func(model string, items any) object {
		tool := object{"type": "function", "function": declaration("parameters", object{})}
		return object{"model": model, "messages": items, "tools": []any{tool}, "stream": true}
	}, plainQuestion},
	chunkfold.FormatOpenAIResponses: {"/responses", "Authorization", "Bearer ", func(model string, items any) object {
		tool := declaration("parameters", object{"type": "function"})
		return object{"model": model, "input": items, "tools": []any{tool}, "stream": true}
	}, plainQuestion},
	chunkfold.FormatAnthropic: {"/messages", "X-Api-Key", "", func(model string, items any) object {
		tool := declaration("input_schema", object{})
		return object{"model": model, "messages": items, "tools": []any{tool}, "stream": true, "max_tokens": 4096}
	}, plainQuestion},
	chunkfold.FormatGemini: {"/models/MODEL:streamGenerateContent?alt=sse", "X-Goog-Api-Key", "", func(_ string, items any) object {
		tool := object{"functionDeclarations": []any{declaration("parameters", object{})}}
		return object{"contents": items, "tools": []any{tool}}
	}, func(text string) object { return object{"role": "user", "parts": []any{object{"text": text}}} }},
}
