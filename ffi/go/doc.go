// Package chunkfold turns a language model's streamed reply into blocks that are safe to act on.
//
// Give a [Stream] a response's bytes or typed chunks, and read its [Outcome]. Only a whole reply
// hands out tool calls, and a cut one never passes as finished. A [Decoder] and a [Checker] are
// its stages alone. A [ToolSet] checks calls against their schemas, [Stream.Turn] writes the reply
// for the next request, and a [Gateway] passes it on to a client. An error that has a code is a
// [*Failure], which [errors.As] finds.
//
// The package needs cgo. A packaged module brings the C library with it, and a checkout has
// pkg-config find that as "chunkfold". Every result is a copy that stays valid, and only a gateway's
// readers and writers need closing. Streams, decoders and checkers are safe for concurrent use.
//
// Structs may gain fields, so name the fields in literals. Every set of constants but [ChunkType]
// may gain members.
package chunkfold
