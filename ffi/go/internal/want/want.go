// Package want holds the tests' assertions.
package want

import (
	"encoding/json"
	"reflect"
	"testing"
)

// Equal ends the test unless the two are deeply equal.
func Equal(t testing.TB, got, wanted any) {
	t.Helper()
	if !reflect.DeepEqual(got, wanted) {
		t.Fatalf("\n got %+v\nwant %+v", got, wanted)
	}
}

// JSON ends the test unless the value is written as the same JSON value as the text.
func JSON(t testing.TB, value any, text string) {
	t.Helper()
	written, err := json.Marshal(value)
	Equal(t, err, nil)
	var got, wanted any
	Equal(t, json.Unmarshal(written, &got), nil)
	Equal(t, json.Unmarshal([]byte(text), &wanted), nil)
	Equal(t, got, wanted)
}
