package main

import (
	"bytes"
	"io"
	"unicode"
)

// terminal keeps a model's text from sending commands to a terminal.
type terminal struct{ raw io.Writer }

func (t terminal) Write(text []byte) (int, error) {
	_, err := t.raw.Write(bytes.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text))
	return len(text), err
}
