//! The codes that a host routes on.

use crate::text::open_names;

open_names! {
    /// What kind of failure it is. Route on the code, never on the message. Any code is kept.
    Code {
        /// The request was cancelled.
        ABORTED = "ABORTED",
        /// The provider refused the credential.
        AUTH = "AUTH",
        /// A filter or a refusal stopped the reply.
        CONTENT_FILTER = "CONTENT_FILTER",
        /// The request does not fit the model's context.
        CONTEXT_WINDOW_EXCEEDED = "CONTEXT_WINDOW_EXCEEDED",
        /// The reply ended normally with no block.
        EMPTY_RESPONSE = "EMPTY_RESPONSE",
        /// A tool call's arguments cannot be used.
        INVALID_ARGS = "INVALID_ARGS",
        /// The host's credential is malformed.
        INVALID_CREDENTIAL = "INVALID_CREDENTIAL",
        /// The provider refused the request as it is written.
        INVALID_REQUEST = "INVALID_REQUEST",
        /// The stream broke the protocol, so its content is in doubt.
        INVARIANT = "INVARIANT",
        /// The reply went past a limit of the host's: bytes, blocks or JSON depth.
        LIMIT_EXCEEDED = "LIMIT_EXCEEDED",
        /// The reply could not be read.
        MALFORMED_RESPONSE = "MALFORMED_RESPONSE",
        /// The host has no credential for the provider.
        MISSING_CREDENTIAL = "MISSING_CREDENTIAL",
        /// The host has no adapter for the provider.
        NO_ADAPTER = "NO_ADAPTER",
        /// A balance, or a daily or monthly cap, is used up.
        QUOTA = "QUOTA",
        /// A short-term limit was hit.
        RATE_LIMIT = "RATE_LIMIT",
        /// The provider failed or is overloaded.
        SERVER = "SERVER",
        /// The stream ended before its finish.
        STREAM_CLOSED = "STREAM_CLOSED",
        /// The request took too long.
        TIMEOUT = "TIMEOUT",
        /// The connection failed.
        TRANSPORT = "TRANSPORT",
        /// Nothing more is known.
        UNKNOWN = "UNKNOWN",
        /// A tool call names no tool that the host has.
        UNKNOWN_TOOL = "UNKNOWN_TOOL",
    }
}
