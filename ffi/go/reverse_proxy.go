//go:build cgo

package chunkfold

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const eventsType = "text/event-stream"

var streamTypes = []string{eventsType, "application/x-ndjson", "application/vnd.amazon.eventstream"}

// ModifyResponse passes an upstream's reply on, as the field of that name in an
// [net/http/httputil.ReverseProxy]. Give it only responses to requests for a reply.
//
// A body whose type is that of server-sent events, JSON Lines or AWS's frames stays a stream, unless
// Whole is set. Any other is read to its end, and becomes a whole reply, or an error body with a
// status to suit. An upstream's error status is kept, and a redirect passes untouched. It undoes
// gzip. Any other encoding, or a change of protocol, is an error, as the reply could not be judged.
func (g Gateway) ModifyResponse(response *http.Response) error {
	header, ctx := response.Header, context.Background()
	if response.Request != nil {
		ctx = response.Request.Context()
	}
	isError := response.StatusCode >= http.StatusBadRequest
	switch {
	case response.StatusCode < http.StatusOK:
		return fmt.Errorf("chunkfold: a response with the status %d cannot be passed on", response.StatusCode)
	case response.StatusCode >= http.StatusMultipleChoices && !isError:
		return nil
	}
	from := newUpstream(ctx, response.Body, response.Body, g.IdleTimeout)
	body, err := decompressed(from, header)
	if err != nil {
		return err
	}
	mediaType, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	isStream := !isError && slices.Contains(streamTypes, mediaType)
	g.Whole = g.Whole || !isStream
	for _, stale := range []string{"Content-Encoding", "Content-Length", "Content-Digest", "Etag"} {
		header.Del(stale)
	}
	if !g.Whole {
		if g.To != "" && mediaType != eventsType {
			header.Set("Content-Type", eventsType)
		}
		reader, err := g.newReader(from, body, response)
		if err == nil {
			response.Body, response.ContentLength = reader, -1
		}
		return err
	}

	var whole bytes.Buffer
	writer, err := g.NewWriter(&whole, response)
	if err != nil {
		return err
	}
	writer.copyFrom(from, body)
	response.Body.Close()
	response.Body, response.ContentLength = io.NopCloser(&whole), int64(whole.Len())
	status := writer.Summary().Status
	if isStillStream := isStream && g.To == "" && status == http.StatusOK; !isStillStream {
		header.Set("Content-Type", "application/json")
	}
	header.Set("Content-Length", strconv.Itoa(whole.Len()))
	if !isError && status != http.StatusOK {
		response.StatusCode, response.Status = status, fmt.Sprint(status, " ", http.StatusText(status))
	}
	return nil
}

func decompressed(body io.Reader, header http.Header) (io.Reader, error) {
	switch encoding := strings.Join(header.Values("Content-Encoding"), ","); strings.ToLower(encoding) {
	case "", "identity":
		return body, nil
	case "gzip":
		return gzip.NewReader(body)
	default:
		return nil, fmt.Errorf("chunkfold: the encoding %q cannot be read; remove Accept-Encoding from the request", encoding)
	}
}
