//go:build cgo

package chunkfold

import (
	"bytes"
	"encoding/json"
)

// Message is a reply as an assistant's message, ready to store with encoding/json.
type Message struct {
	ID      string  `json:"id"`
	Role    string  `json:"role"`
	Content []Block `json:"content"`
	Source  Source  `json:"source"`
}

// Source is where a message came from: a model, unless Other is set.
type Source struct {
	Provider    string
	Model       string
	ReplayState json.RawMessage // filled by [Stream.Message]
	Other       json.RawMessage // a source of another kind, as one JSON object that is kept whole
}

// Message gives the kept blocks as a message. A source that is a model gets the replay state.
func (s *Stream) Message(id string, source Source) Message {
	h := s.lock()
	defer h.unlock()
	source.ReplayState = nil
	if len(source.Other) == 0 {
		source.ReplayState = h.replayState()
	}
	return Message{id, "assistant", h.blocks(), source}
}

// InterruptedMessage gives the interrupted blocks as a message. It has no replay state, which
// describes a whole reply.
func (s *Stream) InterruptedMessage(id string, source Source) Message {
	source.ReplayState = nil
	return Message{id, "assistant", s.InterruptedBlocks(), source}
}

type modelSource struct {
	Kind        string          `json:"kind"`
	Provider    string          `json:"provider"`
	Model       string          `json:"model"`
	ReplayState json.RawMessage `json:"replayState,omitempty"`
}

// MarshalJSON writes {kind, provider, model, replayState}, or else Other.
func (s Source) MarshalJSON() ([]byte, error) {
	if len(s.Other) > 0 {
		return s.Other, require(isObject(s.Other), "Other", "must be one JSON object")
	}
	return json.Marshal(modelSource{"model", s.Provider, s.Model, s.ReplayState})
}

// UnmarshalJSON keeps a source of any other kind than "model" whole, in Other.
func (s *Source) UnmarshalJSON(text []byte) error {
	var head *struct{ Kind any }
	if err := json.Unmarshal(text, &head); err != nil || head == nil {
		return err
	}
	if head.Kind != "model" {
		*s = Source{Other: bytes.Clone(text)}
		return nil
	}
	var model modelSource
	err := json.Unmarshal(text, &model)
	*s = Source{Provider: model.Provider, Model: model.Model, ReplayState: model.ReplayState}
	return err
}

// isObject tells an object from other valid JSON.
func isObject(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{"))
}
