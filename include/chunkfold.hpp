// chunkfold for C++17: checks and assembles a language model's streamed reply.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// Views     A string_view that a Stream gives out lasts until that stream next changes, which is
//           any call that is not const. Never pass one back to the same stream: copy it first.
// Errors    The outcome accounts for whatever goes wrong with the input, so the Status of a push or
//           a feed is safe to ignore. Nothing here throws but the standard containers.
// Threads   A stream may be used on any thread: by one caller who changes it, or by many who read.
// Growth    Later releases add fields at the end of structs, and add enumerators. So use no
//           structured binding, and give each switch a default. Only the list of chunks is closed.

#ifndef CHUNKFOLD_HPP
#define CHUNKFOLD_HPP

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <forward_list>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "chunkfold.h"

namespace chunkfold {
// Named for CHUNKFOLD_VERSION, so that code built against two releases can share a program.
inline namespace v0_1 {

/// The block types that are not opaque.
namespace block_type {
inline constexpr std::string_view text = CHUNKFOLD_TYPE_TEXT;
inline constexpr std::string_view reasoning = CHUNKFOLD_TYPE_REASONING;
inline constexpr std::string_view tool_call = CHUNKFOLD_TYPE_TOOL_CALL;
}  // namespace block_type

/// Kinds of finish. Any other is kept by name.
namespace finish_kind {
inline constexpr std::string_view stop = CHUNKFOLD_FINISH_STOP;
inline constexpr std::string_view tool_calls = CHUNKFOLD_FINISH_TOOL_CALLS;
inline constexpr std::string_view max_tokens = CHUNKFOLD_FINISH_MAX_TOKENS;
inline constexpr std::string_view error = CHUNKFOLD_FINISH_ERROR;
inline constexpr std::string_view aborted = CHUNKFOLD_FINISH_ABORTED;
inline constexpr std::string_view paused = CHUNKFOLD_FINISH_PAUSED;
inline constexpr std::string_view action_required = CHUNKFOLD_FINISH_ACTION_REQUIRED;
inline constexpr std::string_view stored = CHUNKFOLD_FINISH_STORED;
}  // namespace finish_kind

/// Codes of failures. Any other is kept.
namespace code {
inline constexpr std::string_view aborted = CHUNKFOLD_CODE_ABORTED;
inline constexpr std::string_view auth = CHUNKFOLD_CODE_AUTH;
inline constexpr std::string_view content_filter = CHUNKFOLD_CODE_CONTENT_FILTER;
inline constexpr std::string_view context_window_exceeded = CHUNKFOLD_CODE_CONTEXT_WINDOW_EXCEEDED;
inline constexpr std::string_view empty_response = CHUNKFOLD_CODE_EMPTY_RESPONSE;
inline constexpr std::string_view invalid_args = CHUNKFOLD_CODE_INVALID_ARGS;
inline constexpr std::string_view invalid_credential = CHUNKFOLD_CODE_INVALID_CREDENTIAL;
inline constexpr std::string_view invalid_request = CHUNKFOLD_CODE_INVALID_REQUEST;
inline constexpr std::string_view invariant = CHUNKFOLD_CODE_INVARIANT;
inline constexpr std::string_view limit_exceeded = CHUNKFOLD_CODE_LIMIT_EXCEEDED;
inline constexpr std::string_view malformed_response = CHUNKFOLD_CODE_MALFORMED_RESPONSE;
inline constexpr std::string_view missing_credential = CHUNKFOLD_CODE_MISSING_CREDENTIAL;
inline constexpr std::string_view no_adapter = CHUNKFOLD_CODE_NO_ADAPTER;
inline constexpr std::string_view quota = CHUNKFOLD_CODE_QUOTA;
inline constexpr std::string_view rate_limit = CHUNKFOLD_CODE_RATE_LIMIT;
inline constexpr std::string_view server = CHUNKFOLD_CODE_SERVER;
inline constexpr std::string_view stream_closed = CHUNKFOLD_CODE_STREAM_CLOSED;
inline constexpr std::string_view timeout = CHUNKFOLD_CODE_TIMEOUT;
inline constexpr std::string_view transport = CHUNKFOLD_CODE_TRANSPORT;
inline constexpr std::string_view unknown = CHUNKFOLD_CODE_UNKNOWN;
inline constexpr std::string_view unknown_tool = CHUNKFOLD_CODE_UNKNOWN_TOOL;
}  // namespace code

/// How a call went. Those that begin with `err_` are the caller's mistake.
enum class Status : chunkfold_status {
  ok = CHUNKFOLD_OK,
  /// Nothing was done, as when a setting comes after the first bytes.
  none = CHUNKFOLD_NONE,
  ended = CHUNKFOLD_ENDED,
  full_bytes = CHUNKFOLD_FULL_BYTES,
  full_blocks = CHUNKFOLD_FULL_BLOCKS,
  full_scratch = CHUNKFOLD_FULL_SCRATCH,
  /// Any other limit, such as that the stream has no memory at all.
  limit = CHUNKFOLD_LIMIT,
  err_enum = CHUNKFOLD_ERR_ENUM,
  err_utf8 = CHUNKFOLD_ERR_UTF8,
  err_overlap = CHUNKFOLD_ERR_OVERLAP,
  err_field = CHUNKFOLD_ERR_FIELD,
  err_format = CHUNKFOLD_ERR_FORMAT,
  err_version = CHUNKFOLD_ERR_VERSION,
};

/// How fed bytes are read; `none` if only typed chunks are pushed.
enum class Format : chunkfold_format {
  none = CHUNKFOLD_FORMAT_NONE,
  chunks = CHUNKFOLD_FORMAT_CHUNKS,
  openai_chat = CHUNKFOLD_FORMAT_OPENAI_CHAT,
  anthropic = CHUNKFOLD_FORMAT_ANTHROPIC,
  openai_responses = CHUNKFOLD_FORMAT_OPENAI_RESPONSES,
  gemini = CHUNKFOLD_FORMAT_GEMINI,
  bedrock_converse = CHUNKFOLD_FORMAT_BEDROCK_CONVERSE,
  bedrock_anthropic = CHUNKFOLD_FORMAT_BEDROCK_ANTHROPIC,
  gemini_interactions = CHUNKFOLD_FORMAT_GEMINI_INTERACTIONS,
  ollama = CHUNKFOLD_FORMAT_OLLAMA,
  cohere = CHUNKFOLD_FORMAT_COHERE,
};

/// The parts of a provider's reply that are decoded, joined with `|`. What is not kept is skipped
/// unstored, but still counts for the finish and the outcome.
enum class Keep : chunkfold_keep {
  nothing = CHUNKFOLD_KEEP_NOTHING,
  text = CHUNKFOLD_KEEP_TEXT,
  reasoning = CHUNKFOLD_KEEP_REASONING,
  calls = CHUNKFOLD_KEEP_CALLS,
  replay = CHUNKFOLD_KEEP_REPLAY,
  opaque = CHUNKFOLD_KEEP_OPAQUE,
  all = CHUNKFOLD_KEEP_ALL,
};

constexpr Keep operator|(Keep left, Keep right) noexcept {
  return Keep{static_cast<chunkfold_keep>(left) | static_cast<chunkfold_keep>(right)};
}

/// The formats in which a server may leave its model's reasoning and calls in the text, joined with `|`.
enum class Markup : chunkfold_markup {
  none = CHUNKFOLD_MARKUP_NONE,
  think = CHUNKFOLD_MARKUP_THINK,
  think_open = CHUNKFOLD_MARKUP_THINK_OPEN,
  hermes = CHUNKFOLD_MARKUP_HERMES,
  qwen_xml = CHUNKFOLD_MARKUP_QWEN_XML,
  dsml = CHUNKFOLD_MARKUP_DSML,
  glm = CHUNKFOLD_MARKUP_GLM,
  kimi = CHUNKFOLD_MARKUP_KIMI,
  minimax = CHUNKFOLD_MARKUP_MINIMAX,
  harmony = CHUNKFOLD_MARKUP_HARMONY,
};

constexpr Markup operator|(Markup left, Markup right) noexcept {
  return Markup{static_cast<chunkfold_markup>(left) | static_cast<chunkfold_markup>(right)};
}

/// What a stream does about a grammar violation: report it and go on, or end as failed.
enum class Guard : chunkfold_guard {
  observe = CHUNKFOLD_GUARD_OBSERVE,
  enforce = CHUNKFOLD_GUARD_ENFORCE,
};

/// How grave a broken rule is.
enum class Level : chunkfold_level {
  grammar = CHUNKFOLD_LEVEL_GRAMMAR,
  contract = CHUNKFOLD_LEVEL_CONTRACT,
};

/// Which fields of a block are filled.
enum class BlockKind : chunkfold_block_kind {
  text = CHUNKFOLD_BLOCK_TEXT,
  reasoning = CHUNKFOLD_BLOCK_REASONING,
  tool_call = CHUNKFOLD_BLOCK_TOOL_CALL,
  opaque = CHUNKFOLD_BLOCK_OPAQUE,
};

/// How a stream turned out. Treat one that you do not know as `other`.
enum class Outcome : chunkfold_outcome {
  completed = CHUNKFOLD_OUTCOME_COMPLETED,      ///< Whole, and asks for no tool.
  tool_calls = CHUNKFOLD_OUTCOME_TOOL_CALLS,    ///< Whole: read `verdicts()`.
  truncated = CHUNKFOLD_OUTCOME_TRUNCATED,      ///< Cut by a token limit; its calls are dropped.
  interrupted = CHUNKFOLD_OUTCOME_INTERRUPTED,  ///< Cancelled: keep `interrupted_blocks()`.
  failed = CHUNKFOLD_OUTCOME_FAILED,            ///< Read `failure()`.
  other = CHUNKFOLD_OUTCOME_OTHER,              ///< Read `finish()`.
};

/// Which failures a policy retries: its codes up to its count, or every code without end.
enum class RetryMode : chunkfold_retry_mode {
  normal = CHUNKFOLD_RETRY_NORMAL,
  always = CHUNKFOLD_RETRY_ALWAYS,
};

/// One part of a reply. A call here may be incomplete: run only what a Verdict calls runnable.
struct Block {
  BlockKind kind = BlockKind::text;
  std::string_view block_type{};  ///< Always given out, but read only of an opaque block.
  std::string_view text{};        ///< Of text or reasoning.
  std::string_view id{}, name{}, arguments{};  ///< Of a tool call.
  std::string_view json{};  ///< A whole opaque block: one object whose `type` is `block_type`.
  std::string_view tool_namespace{};  ///< The group that a call's tool belongs to, if any.
};

/// Why a request failed. Route on the code, never on the message.
struct Failure {
  std::string_view code{}, message{};
  std::string_view request_id{};  ///< Empty if absent.
  std::optional<std::uint16_t> status{};
  std::optional<std::uint64_t> provider_retry_after_ms{};
  std::optional<bool> should_retry{};  ///< What the `x-should-retry` header said.
};

/// Opens a block. An index is a key from 0 to 2^53-1, never a position or a size.
struct BlockStart {
  std::int64_t index = 0;
  std::string_view block_type{};
};

/// Adds to a text block. Pushed text may begin or end inside a character.
struct TextDelta {
  std::int64_t index = 0;
  std::string_view text{};
  /// Halves of UTF-16 pairs before and after the text, which only chunk JSON can leave; else 0.
  std::uint16_t low_surrogate = 0, high_surrogate = 0;
};

/// Adds to a reasoning block, as a TextDelta does to text.
struct ReasoningDelta {
  std::int64_t index = 0;
  std::string_view text{};
  std::uint16_t low_surrogate = 0, high_surrogate = 0;
};

/// Adds to a tool call's arguments. Every delta repeats the id, and one gives the name.
struct ToolCallDelta {
  std::int64_t index = 0;
  std::string_view id{}, name{}, arguments{};
  std::uint16_t low_surrogate = 0, high_surrogate = 0;
};

/// Closes a block: with the whole `block`, or else "as streamed", with its type alone.
struct BlockEnd {
  std::int64_t index = 0;
  std::string_view block_type{};
  std::optional<Block> block{};
};

/// What a reply cost. The counts are disjoint, except that reasoning is part of output.
struct Usage {
  std::uint64_t input_tokens = 0, output_tokens = 0;
  std::optional<std::uint64_t> cache_read_tokens{}, cache_write_tokens{}, reasoning_tokens{};

  /// What two replies cost together. A count that only one of them has is taken from that one, and
  /// sums stop at `UINT64_MAX`.
  [[nodiscard]] Usage add(const Usage& other) const noexcept;

  /// All input, with what is known to be read from a cache or written to one.
  std::uint64_t total_input_tokens() const noexcept;
};

/// Ends a reply.
struct Finish {
  std::string_view kind{};
  std::optional<Failure> failure{};  ///< Of the kinds `error` and `aborted`.
  std::string_view replay_state{};   ///< JSON; empty if absent, and always in `Stream::finish()`.
};

/// One step of a streamed reply.
using Chunk =
    std::variant<BlockStart, TextDelta, ReasoningDelta, ToolCallDelta, BlockEnd, Usage, Finish>;

/// A tool call, and whether it may be run.
struct Verdict {
  /// It has a name, an id of its own, and arguments that are one complete JSON object.
  bool runnable = false;
  std::string_view id{}, name{}, arguments{};
  std::string_view code{};    ///< Why it is rejected.
  std::string_view answer{};  ///< What to send the model as a rejected call's failed result.
  std::string_view tool_namespace{};  ///< If any. Two can hold tools of one name, so route on both.
};

/// One rule, broken by one chunk. Its strings are static.
struct Violation {
  Level level = Level::grammar;
  std::string_view rule{}, message{};
  std::uint64_t chunk = 0;              ///< The chunk's number, from 0.
  std::optional<std::int64_t> index{};  ///< The block at fault.
};

/// A rule of the protocol. Its strings are static.
struct Rule {
  Level level = Level::grammar;
  std::string_view name{}, broken_by{}, advice{};
};

/// The start of a call's arguments, and the bytes that close it into valid JSON.
/// Show it; never run it.
struct Preview {
  std::string_view arguments{};  ///< A view, which later deltas only lengthen.
  std::string closers{};         ///< Such as `"}`.

  /// The two joined, which copies them.
  std::string json() const { return std::string{arguments} + closers; }
};

/// How far a stream has come.
struct Progress {
  std::size_t content_len = 0;  ///< What counts against `max_bytes`.
  std::size_t seen_count = 0;   ///< What counts against `max_blocks`.
  std::uint64_t chunk_count = 0;
};

/// A stream starts in a few kilobytes, and grows as far as these.
struct Limits {
  std::size_t max_bytes = std::size_t{64} << 20;  ///< Of content. The limit is exact.
  std::size_t max_blocks = 4096;
  std::size_t max_scratch = std::size_t{64} << 20;  ///< One event's values, and replay data.
};

/// What the host knows of an HTTP response. Any field may be empty or 0.
struct Response {
  std::uint16_t status = 0;
  std::string_view request_id{};
  std::uint64_t retry_after_ms = 0;  ///< See `chunkfold::retry_after_ms`.
  std::string_view retry_after_ms_header{};  ///< `retry-after-ms`, which overrules `retry_after_ms`.
  std::string_view should_retry_header{};    ///< `x-should-retry`.
};

/// Where a message came from.
struct Source {
  std::string_view provider{}, model{};
  std::string_view other{};  ///< If not empty, one JSON object that is the source instead.
};

/// What the model is told of one call.
struct ToolResult {
  std::string id{};       ///< The verdict's.
  std::string text{};     ///< UTF-8.
  bool is_error = false;  ///< The model sees `Error: ` and the text, unless that begins so.
};

/// A reply, and perhaps its tools' results, as they stand in the next request.
struct Turn {
  /// An array, whose items are to be appended to the request's messages, input or contents. It is
  /// `[]` for a failed reply, and empty if there is an `error`.
  std::string json{};
  std::string error{};  ///< Why it could not be written, with the id of the call at fault.
  /// What the items lack of the reply: static names such as `reasoning`, each with its count.
  std::vector<std::pair<std::string_view, std::uint64_t>> losses{};

  explicit operator bool() const noexcept { return error.empty(); }

  /// The items without the brackets around them.
  std::string_view items() const& noexcept {
    return json.size() < 2 ? std::string_view{} : std::string_view{&json[1], json.size() - 2};
  }
  void items() const&& = delete;
};

/// What a provider said about an error. Any field may be empty or 0.
struct ProviderError {
  std::uint16_t status = 0;
  std::string_view body{};         ///< A JSON error of any common shape, or plain wording.
  std::string_view retry_after{};  ///< The header.
  std::string_view request_id{};
  std::uint64_t now_unix_ms = 0;  ///< Without it, a date in `retry_after` cannot be read.
  std::string_view retry_after_ms_header{};  ///< `retry-after-ms`, which overrules `retry_after`.
  std::string_view should_retry_header{};    ///< `x-should-retry`.
};

/// Why a value is invalid. Its strings are static.
struct InvalidField {
  std::string_view field{}, requirement{};
};

/// One of a host's errors. In a list of them, each is the cause of the one before.
struct ErrorNode {
  std::string_view message{};  ///< Such as an exception's `what()`.
  std::string_view code{};     ///< Only if the host itself chose one.
  std::string_view name{};     ///< Its kind, which is shown where the message is empty.
};

/// The two faces of a failed tool call.
struct ToolFailure {
  std::string text{};  ///< For the model, as a ToolResult's text: `Error: <message>`.
  std::string name{}, code{};  ///< For logs and code. Empty for an error with no code.
};

// Not for users: anything in it may change.
namespace detail {

template <class T>
constexpr T sized() noexcept {
  T value{};
  value.size = sizeof value;
  return value;
}

template <class T>
constexpr std::optional<T> when(bool present, const T& value) noexcept {
  return present ? std::optional<T>{value} : std::nullopt;
}

inline std::string_view from_c(chunkfold_str text) noexcept { return {text.ptr, text.len}; }

inline Block from_c(const chunkfold_block& c) noexcept {
  return {BlockKind{c.kind}, from_c(c.block_type), from_c(c.text), from_c(c.id),
          from_c(c.name),    from_c(c.arguments),  from_c(c.json), from_c(c.tool_namespace)};
}

inline Failure from_c(const chunkfold_failure& c) noexcept {
  return {from_c(c.code), from_c(c.message), from_c(c.request_id), when(c.status != 0, c.status),
          when(c.provider_retry_after_ms != 0, c.provider_retry_after_ms),
          when(c.has_should_retry != 0, c.should_retry != 0)};
}

inline Usage from_c(const chunkfold_usage& c) noexcept {
  return {c.input_tokens, c.output_tokens, when(c.has_cache_read_tokens != 0, c.cache_read_tokens),
          when(c.has_cache_write_tokens != 0, c.cache_write_tokens),
          when(c.has_reasoning_tokens != 0, c.reasoning_tokens)};
}

inline Verdict from_c(const chunkfold_verdict& c) noexcept {
  return {c.runnable != 0,     from_c(c.id),   from_c(c.name),
          from_c(c.arguments), from_c(c.code), from_c(c.answer), from_c(c.tool_namespace)};
}

inline Violation from_c(const chunkfold_violation& c) noexcept {
  return {Level{c.level}, from_c(c.rule), from_c(c.message), c.chunk, when(c.index >= 0, c.index)};
}

inline Preview from_c(const chunkfold_preview& c) { return {from_c(c.arguments), c.closers}; }

template <class C>
auto from_nullable(const C* c) noexcept {
  return c ? std::optional{from_c(*c)} : std::nullopt;
}

inline Chunk from_c(const chunkfold_chunk& c) noexcept {
  const std::uint16_t low = c.low_surrogate, high = c.high_surrogate;
  switch (c.chunk_type) {
    case CHUNKFOLD_CHUNK_BLOCK_START: return BlockStart{c.index, from_c(c.block_type)};
    case CHUNKFOLD_CHUNK_TEXT_DELTA: return TextDelta{c.index, from_c(c.text), low, high};
    case CHUNKFOLD_CHUNK_REASONING_DELTA: return ReasoningDelta{c.index, from_c(c.text), low, high};
    case CHUNKFOLD_CHUNK_TOOL_CALL_DELTA:
      return ToolCallDelta{c.index, from_c(c.id), from_c(c.name), from_c(c.text), low, high};
    case CHUNKFOLD_CHUNK_BLOCK_END:
      return BlockEnd{c.index, from_c(c.block_type), from_nullable(c.block)};
    case CHUNKFOLD_CHUNK_USAGE: return from_c(*c.usage);
    default: return Finish{from_c(c.finish_kind), from_nullable(c.failure), from_c(c.replay_state)};
  }
}

inline chunkfold_str to_c(std::string_view text) noexcept { return {text.data(), text.size()}; }

inline chunkfold_failure to_c(const Failure& failure) noexcept {
  auto c = sized<chunkfold_failure>();
  c.code = to_c(failure.code);
  c.message = to_c(failure.message);
  c.request_id = to_c(failure.request_id);
  c.status = failure.status.value_or(std::uint16_t{0});
  c.provider_retry_after_ms = failure.provider_retry_after_ms.value_or(0U);
  c.has_should_retry = failure.should_retry.has_value();
  c.should_retry = failure.should_retry.value_or(false);
  return c;
}

inline chunkfold_usage to_c(const Usage& usage) noexcept {
  auto c = sized<chunkfold_usage>();
  c.input_tokens = usage.input_tokens;
  c.output_tokens = usage.output_tokens;
  c.has_cache_read_tokens = usage.cache_read_tokens.has_value();
  c.cache_read_tokens = usage.cache_read_tokens.value_or(0U);
  c.has_cache_write_tokens = usage.cache_write_tokens.has_value();
  c.cache_write_tokens = usage.cache_write_tokens.value_or(0U);
  c.has_reasoning_tokens = usage.reasoning_tokens.has_value();
  c.reasoning_tokens = usage.reasoning_tokens.value_or(0U);
  return c;
}

inline chunkfold_response to_c(const Response& response) noexcept {
  auto c = sized<chunkfold_response>();
  c.status = response.status;
  c.request_id = to_c(response.request_id);
  c.retry_after_ms = response.retry_after_ms;
  c.retry_after_ms_header = to_c(response.retry_after_ms_header);
  c.should_retry_header = to_c(response.should_retry_header);
  return c;
}

/// A visitor that lays a Chunk out for C, beside what it points to.
struct ChunkForC {
  chunkfold_chunk chunk = sized<chunkfold_chunk>();
  chunkfold_block block;
  chunkfold_usage usage;
  chunkfold_failure failure;

  void operator()(const BlockStart& start) noexcept {
    chunk.chunk_type = CHUNKFOLD_CHUNK_BLOCK_START;
    chunk.index = start.index;
    chunk.block_type = to_c(start.block_type);
  }
  void operator()(const TextDelta& delta) noexcept {
    set_delta(CHUNKFOLD_CHUNK_TEXT_DELTA, delta, delta.text);
  }
  void operator()(const ReasoningDelta& delta) noexcept {
    set_delta(CHUNKFOLD_CHUNK_REASONING_DELTA, delta, delta.text);
  }
  void operator()(const ToolCallDelta& delta) noexcept {
    set_delta(CHUNKFOLD_CHUNK_TOOL_CALL_DELTA, delta, delta.arguments);
    chunk.id = to_c(delta.id);
    chunk.name = to_c(delta.name);
  }
  void operator()(const BlockEnd& end) noexcept {
    chunk.chunk_type = CHUNKFOLD_CHUNK_BLOCK_END;
    chunk.index = end.index;
    chunk.block_type = to_c(end.block_type);
    if (!end.block) return;
    chunk.block = &(block = sized<chunkfold_block>());
    block.kind = static_cast<chunkfold_block_kind>(end.block->kind);
    block.block_type = to_c(end.block->block_type);
    block.text = to_c(end.block->text);
    block.id = to_c(end.block->id);
    block.name = to_c(end.block->name);
    block.arguments = to_c(end.block->arguments);
    block.json = to_c(end.block->json);
    block.tool_namespace = to_c(end.block->tool_namespace);
  }
  void operator()(const Usage& counts) noexcept {
    chunk.chunk_type = CHUNKFOLD_CHUNK_USAGE;
    chunk.usage = &(usage = to_c(counts));
  }
  void operator()(const Finish& finish) noexcept {
    chunk.chunk_type = CHUNKFOLD_CHUNK_FINISH;
    chunk.finish_kind = to_c(finish.kind);
    chunk.replay_state = to_c(finish.replay_state);
    if (finish.failure) chunk.failure = &(failure = to_c(*finish.failure));
  }

  template <class Delta>
  void set_delta(chunkfold_chunk_type type, const Delta& delta, std::string_view text) noexcept {
    chunk.chunk_type = type;
    chunk.index = delta.index;
    chunk.text = to_c(text);
    chunk.low_surrogate = delta.low_surrogate;
    chunk.high_surrogate = delta.high_surrogate;
  }
};

struct Free {
  void operator()(void* memory) const noexcept { std::free(memory); }
};
using Handle = std::unique_ptr<chunkfold_stream, Free>;

template <class Action>
struct OnExit {
  Action action;
  ~OnExit() { action(); }
};

/// Gives the text of a C function that writes into a buffer, which grows until the text fits.
template <class Write>
std::optional<std::string> written(std::size_t guess, Write write) {
  for (std::string text(guess + 1, '\0');; text.assign(text.size() * 2, '\0')) {
    std::size_t len = 0;
    const chunkfold_status status = write(text.data(), text.size(), &len);
    if (status == CHUNKFOLD_BUFFER_TOO_SMALL) continue;
    if (status != CHUNKFOLD_OK) return std::nullopt;
    text.resize(len);
    return text;
  }
}

/// Appends all that a resumable C writer writes.
template <class Write>
chunkfold_status drain(std::string& text, Write write) {
  char buffer[1024];
  std::size_t len = 0;
  for (std::uint8_t is_done = 0; !is_done; text.append(buffer, len)) {
    if (const chunkfold_status status = write(buffer, sizeof buffer, &len, &is_done)) return status;
  }
  return CHUNKFOLD_OK;
}

/// Lists what a C function says was lost.
template <class Function, class Handle>
auto losses(Function function, Handle* handle) {
  std::vector<std::pair<std::string_view, std::uint64_t>> all;
  chunkfold_str name{};
  for (std::uint64_t count = 0; function(handle, all.size(), &name, &count) == CHUNKFOLD_OK;) {
    all.emplace_back(from_c(name), count);
  }
  return all;
}

/// Says why a turn was refused, and names the call: `id`, or the one that has no result.
inline Turn refusal(const chunkfold_turn* turn, const chunkfold_stream* stream,
                    chunkfold_status status, std::string_view id) {
  chunkfold_str why{};
  std::int64_t index = -1;
  const bool has_cause = chunkfold_turn_error(turn, &why, &index) == CHUNKFOLD_OK;
  auto missing = sized<chunkfold_block>();
  if (chunkfold_stream_block(stream, index, &missing) == CHUNKFOLD_OK) id = from_c(missing.id);
  std::string error{has_cause ? from_c(why) : chunkfold_status_message(status)};
  return {{}, id.empty() ? error : error.append(": ").append(id)};
}

/// With no `results`, the calls go unanswered.
inline Turn write_turn(const chunkfold_stream* stream, Format to,
                       const std::vector<ToolResult>* results) {
  const std::vector<ToolResult> none;
  auto room = sized<chunkfold_config>();
  room.format = static_cast<chunkfold_format>(to);
  if (chunkfold_stream_turn_workspace_len(stream, &room.max_scratch) != CHUNKFOLD_OK) return {"[]"};
  for (const ToolResult& result : results ? *results : none) room.max_scratch += result.text.size();
  std::vector<std::uint64_t> memory(CHUNKFOLD_TURN_SIZE(room.max_scratch) / 8 + 1);
  chunkfold_turn* writer = nullptr;
  auto status = chunkfold_turn_init(memory.data(), memory.size() * 8, CHUNKFOLD_VERSION, &room, &writer);
  if (status == CHUNKFOLD_OK && results) status = chunkfold_turn_answer_calls(writer);
  if (status != CHUNKFOLD_OK) return refusal(writer, stream, status, {});
  for (const ToolResult& result : results ? *results : none) {
    status = chunkfold_turn_add_result(writer, stream, to_c(result.id), to_c(result.text), result.is_error);
    if (status != CHUNKFOLD_OK) return refusal(writer, stream, status, result.id);
  }
  Turn turn;
  status = drain(turn.json, [&](auto... out) { return chunkfold_turn_write(writer, stream, out...); });
  if (status != CHUNKFOLD_OK) return refusal(writer, stream, status, {});
  turn.losses = losses(chunkfold_turn_loss, writer);
  return turn;
}

struct StreamInC {
  using Handle = chunkfold_stream;
  static constexpr auto size = chunkfold_stream_size;
  static constexpr auto init = chunkfold_stream_init;
  static constexpr auto reset = chunkfold_stream_reset;
  static constexpr auto resume_from = chunkfold_stream_resume_from;
};

struct DecoderInC {
  using Handle = chunkfold_decoder;
  static constexpr auto size = chunkfold_decoder_size;
  static constexpr auto init = chunkfold_decoder_init;
  static constexpr auto reset = chunkfold_decoder_reset;
  static constexpr auto resume_from = chunkfold_decoder_resume_from;
};

struct CheckerInC {
  using Handle = chunkfold_checker;
  static constexpr auto size = chunkfold_checker_size;
  static constexpr auto init = chunkfold_checker_init;
  static constexpr auto reset = chunkfold_checker_reset;
  static constexpr auto resume_from = chunkfold_checker_resume_from;
};

/// A C handle in memory from `malloc`, which starts small and grows to its limits.
template <class C>
class Growing {
 protected:
  using Memory = std::unique_ptr<typename C::Handle, Free>;

  Growing(Format format, const Limits& limits) noexcept : limits_(limits) {
    room_.format = static_cast<chunkfold_format>(format);
    room_.max_bytes = (std::min)(limits.max_bytes, std::size_t{1024});
    room_.max_blocks = (std::min)(limits.max_blocks, std::size_t{4});
    room_.max_scratch = (std::min)(limits.max_scratch, std::size_t{2048});
    refusal_ = allocate(room_, handle_);
  }

  void start_again() noexcept {
    if (C::reset(handle_.get()) == CHUNKFOLD_OK) refusal_ = Status::ok;
  }

  static Status allocate(const chunkfold_config& room, Memory& handle) noexcept {
    std::size_t size = 0;
    if (const chunkfold_status refused = C::size(&room, &size)) {
      return refused == CHUNKFOLD_ERR_SIZE ? Status::limit : Status{refused};
    }
    void* memory = std::malloc(size);
    if (!memory) return Status::limit;
    typename C::Handle* made = nullptr;
    const Status status{C::init(memory, size, CHUNKFOLD_VERSION, &room, &made)};
    if (status != Status::ok) std::free(memory);
    handle.reset(made);
    return status;
  }

  /// Moves to memory with twice as much of what is `full`, or as much as the limit allows.
  bool grow(Status full) noexcept {
    const auto twice = [](std::size_t& now, std::size_t most) {
      const std::size_t more = (std::min)(now, most - now);
      now += more;
      return more != 0;
    };
    chunkfold_config room = room_;
    const bool is_larger =
        (full == Status::full_bytes && twice(room.max_bytes, limits_.max_bytes)) ||
        (full == Status::full_blocks && twice(room.max_blocks, limits_.max_blocks)) ||
        (full == Status::full_scratch && twice(room.max_scratch, limits_.max_scratch));
    Memory larger;
    if (!is_larger || allocate(room, larger) != Status::ok) return false;
    if (C::resume_from(larger.get(), handle_.get()) != CHUNKFOLD_OK) return false;
    handle_ = std::move(larger);
    room_ = room;
    return true;
  }

  /// Repeats an offer of input, with more room each time, until the handle is not full.
  template <class Offer>
  Status growing(Offer offer) noexcept {
    if (!handle_) return unusable();
    while (refusal_ == Status::ok) {
      const Status status{offer()};
      if (status < Status::full_bytes || status > Status::full_scratch) return status;
      if (!grow(status)) refusal_ = status;
    }
    return refusal_;
  }

  Status unusable() const noexcept { return refusal_ < Status::ok ? refusal_ : Status::limit; }

  /// Why there is no handle.
  Failure lack() const noexcept {
    if (unusable() != Status::limit) {
      return {code::no_adapter, chunkfold_status_message(static_cast<chunkfold_status>(refusal_))};
    }
    return {code::limit_exceeded, "the stream got no memory, or was moved from"};
  }

  template <class Function, class Argument>
  Status call(Function function, Argument argument) noexcept {
    return handle_ ? Status{function(handle_.get(), argument)} : unusable();
  }

  Memory handle_{};
  chunkfold_config room_ = sized<chunkfold_config>();
  Limits limits_;
  // Sticks until a reset: input was dropped, so a later allocation that succeeds must not go on.
  Status refusal_ = Status::ok;
};

/// Gives what a C function says of a handle's id and model.
template <class Function, class Handle>
std::pair<std::string_view, std::string_view> identity(Function function, Handle* handle) noexcept {
  chunkfold_str id{}, model{};
  function(handle, &id, &model);
  return {from_c(id), from_c(model)};
}

/// A ToolSet has no handle until something is added, and must reject every call even so.
class NoTools {
 public:
  const chunkfold_tools* unless(const chunkfold_tools* tools) noexcept {
    if (tools) return tools;
    const auto room = sized<chunkfold_config>();
    chunkfold_tools* made = nullptr;
    chunkfold_tools_init(memory_, sizeof memory_, CHUNKFOLD_VERSION, &room, &made);
    return made;
  }

 private:
  CHUNKFOLD_MEMORY(memory_, CHUNKFOLD_TOOLS_SIZE(0));
};

/// Lays errors out for C. No errors count as one that says nothing.
inline std::vector<chunkfold_error_node> to_c(const std::vector<ErrorNode>& chain) {
  std::vector<chunkfold_error_node> nodes((std::max)(chain.size(), std::size_t{1}),
                                          sized<chunkfold_error_node>());
  for (std::size_t at = 0; at < chain.size(); at++) {
    nodes[at].own = !chain[at].code.empty();
    nodes[at].name = to_c(chain[at].name);
    nodes[at].message = to_c(chain[at].message);
    nodes[at].code = to_c(chain[at].code);
    nodes[at].has_cause = at + 1 < chain.size();
    nodes[at].cause = at + 1;
  }
  return nodes;
}

/// A buffer for this many bytes of a host's text, if each turns into U+FFFD, and the words around.
inline std::string room_for(std::size_t len) { return std::string(3 * len + 256, '\0'); }

inline std::string room_for(const std::vector<ErrorNode>& chain) {
  std::size_t len = 0;
  for (const ErrorNode& error : chain) len += error.message.size() + error.name.size() + 1;
  return room_for(len);
}

/// Gives what a C function answers. If it refuses the text, the answer says so.
template <class Answer>
ToolFailure answered(std::string buffer, Answer answer) {
  auto c = sized<chunkfold_tool_failure>();
  if (const chunkfold_status refused = answer(buffer.data(), buffer.size(), &c)) {
    return {std::string{"Error: "} + chunkfold_status_message(refused)};
  }
  return {std::string{from_c(c.text)}, std::string{from_c(c.name)}, std::string{from_c(c.code)}};
}

}  // namespace detail

inline Usage Usage::add(const Usage& other) const noexcept {
  chunkfold_usage sum = detail::to_c(*this);
  const chunkfold_usage more = detail::to_c(other);
  chunkfold_usage_add(&sum, &more, &sum);
  return detail::from_c(sum);
}

inline std::uint64_t Usage::total_input_tokens() const noexcept {
  const chunkfold_usage c = detail::to_c(*this);
  std::uint64_t total = 0;
  chunkfold_usage_total_input_tokens(&c, &total);
  return total;
}

/// An outcome's name as JSON spells it, such as `tool-calls`. It is static.
inline std::string_view outcome_name(Outcome outcome) noexcept {
  chunkfold_str name = detail::to_c("other");
  chunkfold_outcome_name(static_cast<chunkfold_outcome>(outcome), &name);
  return detail::from_c(name);
}

/// A format's name, such as `openai-chat`, or nothing for `none`. It is static.
inline std::string_view format_name(Format format) noexcept {
  chunkfold_str name{};
  chunkfold_format_name(static_cast<chunkfold_format>(format), &name);
  return detail::from_c(name);
}

/// The rules of the protocol. A rule's name is fixed for good, but its position is not.
inline std::vector<Rule> rules() {
  std::vector<Rule> all;
  for (auto c = detail::sized<chunkfold_rule>(); !chunkfold_rule_at(all.size(), &c);) {
    all.push_back({Level{c.level}, detail::from_c(c.name), detail::from_c(c.broken_by),
                   detail::from_c(c.advice)});
  }
  return all;
}

/// A chunk as one line of JSON. There is none for a block-end "as streamed", or a malformed chunk.
inline std::optional<std::string> chunk_json(const Chunk& chunk) {
  detail::ChunkForC c;
  std::visit(c, chunk);
  return detail::written(256, [&](auto... out) { return chunkfold_write_chunk(&c.chunk, out...); });
}

/// Says what a status means. The text is static.
inline std::string_view status_message(Status status) noexcept {
  return chunkfold_status_message(static_cast<chunkfold_status>(status));
}

/// The format with a name such as `openai-chat`, if the library has it.
inline std::optional<Format> format_from_name(std::string_view name) noexcept {
  chunkfold_format format = CHUNKFOLD_FORMAT_NONE;
  const bool found = chunkfold_format_from_name(detail::to_c(name), &format) == CHUNKFOLD_OK;
  return detail::when(found, Format{format});
}

/// The markup with a name such as `qwen-xml`.
inline std::optional<Markup> markup_from_name(std::string_view name) noexcept {
  chunkfold_markup markup = CHUNKFOLD_MARKUP_NONE;
  const bool found = chunkfold_markup_from_name(detail::to_c(name), &markup) == CHUNKFOLD_OK;
  return detail::when(found, Markup{markup});
}

/// What the start of a body shows.
struct Detected {
  Format format = Format::none;  ///< `none` if it is not known, or not yet.
  bool needs_input = false;      ///< Ask again with a longer start of the same body.
};

/// Tells the format from the first bytes of a body. `is_whole` says that no more will come. An
/// error, a web page or an empty body gives a dialect, as all of them fail on it in the same way.
inline Detected detect_format(std::string_view start, bool is_whole) noexcept {
  chunkfold_format format = CHUNKFOLD_FORMAT_NONE;
  const auto status = chunkfold_format_detect(start.data(), start.size(), is_whole, &format);
  return {Format{format}, status == CHUNKFOLD_NEEDS_INPUT};
}

/// A stream's blocks, verdicts or violations, read as it is walked. The stream must outlive it.
template <class T>
class Range {
  using Next = std::optional<T> (*)(const chunkfold_stream*, std::size_t& cursor);

 public:
  class iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using pointer = const T*;
    using reference = T;

    T operator*() const noexcept { return *item_; }
    const T* operator->() const noexcept { return &*item_; }
    iterator& operator++() noexcept {
      item_ = next_(handle_->get(), cursor_);
      if (!item_) cursor_ = 0;
      return *this;
    }
    iterator operator++(int) noexcept {
      iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const iterator& other) const noexcept { return cursor_ == other.cursor_; }
    bool operator!=(const iterator& other) const noexcept { return cursor_ != other.cursor_; }

   private:
    friend Range;
    // The owner and not the memory, which moves when the stream grows.
    const detail::Handle* handle_ = nullptr;
    Next next_ = nullptr;
    std::size_t cursor_ = 0;
    std::optional<T> item_{};
  };

  iterator begin() const noexcept { return ++iterator{start_}; }
  iterator end() const noexcept { return {}; }
  [[nodiscard]] bool empty() const noexcept { return begin() == end(); }

 private:
  friend class Stream;
  Range(const detail::Handle& handle, Next next) noexcept {
    start_.handle_ = &handle;
    start_.next_ = next;
  }
  iterator start_{};
};

/// The tools that a request declared, in memory of its own from `malloc`, which grows up to
/// `max_bytes`. `Stream::verdicts_against` judges calls by it, and many streams can share one.
/// A set that was moved from is empty.
class ToolSet {
 public:
  explicit ToolSet(std::size_t max_bytes = std::size_t{64} << 20) noexcept : max_bytes_(max_bytes) {}

  /// Copies in the tools of a whole request, of its `tools` or of one tool, in any dialect's
  /// spelling. A list may also hold bare names. Of two schemas for one tool, the later counts.
  /// Nothing is added on `full_bytes`, or on `err_field` for malformed JSON or a malformed schema.
  [[nodiscard]] Status add(std::string_view json) noexcept {
    return growing([&] { return chunkfold_tools_add(handle_.get(), detail::to_c(json)); });
  }

  /// Adds a tool that takes any arguments, unless the set has a schema for it. The namespace is
  /// empty if it has none.
  [[nodiscard]] Status add_name(std::string_view tool_namespace, std::string_view name) noexcept {
    return growing([&] {
      return chunkfold_tools_add_name(handle_.get(), detail::to_c(tool_namespace), detail::to_c(name));
    });
  }

  /// Why the last `add` gave `err_field`, with the tool and the place. It lasts until the next.
  std::string_view error() const noexcept {
    chunkfold_str message{};
    chunkfold_tools_error(handle_.get(), &message);
    return detail::from_c(message);
  }

  /// A sentence on each of the first 1,000 keywords that are not checked, such as `pattern`.
  std::vector<std::string> unchecked() const {
    std::vector<std::string> reports;
    while (reports.size() < 1000) {
      auto report = detail::written(128, [&](auto... out) {
        return chunkfold_tools_write_unchecked(handle_.get(), reports.size(), out...);
      });
      if (!report) break;
      reports.push_back(std::move(*report));
    }
    return reports;
  }

  /// For the C functions that read a tool set. It is null until something is added.
  const chunkfold_tools* native_handle() const noexcept { return handle_.get(); }

 private:
  using Handle = std::unique_ptr<chunkfold_tools, detail::Free>;

  Status move_to(std::size_t bytes) noexcept {
    auto room = detail::sized<chunkfold_config>();
    room.max_bytes = bytes;
    std::size_t size = 0;
    void* memory = chunkfold_tools_size(&room, &size) == CHUNKFOLD_OK ? std::malloc(size) : nullptr;
    if (!memory) return Status::limit;
    Handle larger{static_cast<chunkfold_tools*>(memory)};
    chunkfold_tools* tools = nullptr;
    auto status = chunkfold_tools_init(memory, size, CHUNKFOLD_VERSION, &room, &tools);
    if (status == CHUNKFOLD_OK && handle_) status = chunkfold_tools_resume_from(tools, handle_.get());
    if (status != CHUNKFOLD_OK) return Status{status};
    handle_ = std::move(larger);
    bytes_ = bytes;
    return Status::ok;
  }

  /// Repeats an addition, with twice the room each time, until the set is not full.
  template <class Add>
  Status growing(Add add_once) noexcept {
    Status status = handle_ ? Status::ok : move_to((std::min)(max_bytes_, std::size_t{4096}));
    while (status == Status::ok) {
      status = Status{add_once()};
      if (status != Status::full_bytes || bytes_ == max_bytes_) break;
      status = move_to(bytes_ + (std::min)(bytes_, max_bytes_ - bytes_));
    }
    return status;
  }

  Handle handle_{};
  std::size_t bytes_ = 0, max_bytes_;
};

/// Verdicts against a tool set. It holds their answers; their other text is views of the stream.
class Verdicts {
 public:
  Verdicts(Verdicts&&) = default;
  Verdicts& operator=(Verdicts&&) = default;

  std::vector<Verdict>::const_iterator begin() const noexcept { return verdicts_.begin(); }
  std::vector<Verdict>::const_iterator end() const noexcept { return verdicts_.end(); }
  [[nodiscard]] bool empty() const noexcept { return verdicts_.empty(); }

 private:
  friend class Stream;
  Verdicts(const chunkfold_stream* stream, const chunkfold_tools* tools) {
    detail::NoTools none;
    tools = none.unless(tools);
    std::size_t len = 0, cursor = 0;
    chunkfold_stream_workspace_len(stream, &len);
    std::vector<char> workspace(len);
    auto c = detail::sized<chunkfold_verdict>();
    while (!chunkfold_stream_next_verdict_against(stream, tools, &cursor, workspace.data(), len, &c)) {
      Verdict& verdict = verdicts_.emplace_back(detail::from_c(c));
      if (!verdict.runnable) verdict.answer = answers_.emplace_front(verdict.answer);
    }
  }

  std::vector<Verdict> verdicts_{};
  // A list, as its strings must never move.
  std::forward_list<std::string> answers_{};
};

/// A decoder, a checker and an assembler together, in memory of its own from `malloc`: push chunks
/// or feed bytes, call `end()`, and read the `outcome()`.
///
/// A failed allocation counts as a limit. A stream that was moved from, or never got any memory, is
/// empty and failed until another is assigned to it.
class Stream : detail::Growing<detail::StreamInC> {
 public:
  explicit Stream(Format format = Format::none, const Limits& limits = {}) noexcept
      : Growing(format, limits) {}

  /// Starts a new reply in the same memory, with the same format and settings.
  void reset() noexcept { start_again(); }

  /// Chooses the guard for the chunks to come.
  Status set_guard(Guard guard) noexcept {
    return call(chunkfold_stream_set_guard, static_cast<chunkfold_guard>(guard));
  }

  /// Switches off the reports of the rule with this name, which never changes an outcome.
  Status allow(std::string_view rule) noexcept {
    return call(chunkfold_stream_allow, detail::to_c(rule));
  }

  /// Chooses what is kept of a provider's reply. Call it before any bytes.
  Status set_keep(Keep keep) noexcept {
    return call(chunkfold_stream_set_keep, static_cast<chunkfold_keep>(keep));
  }

  /// Chooses the markup that is read in a provider's text. Once bytes have come, it gives `none`.
  Status set_markup(Markup markup) noexcept {
    return call(chunkfold_stream_set_markup, static_cast<chunkfold_markup>(markup));
  }

  /// Has these tools' schemas decide whether a value that markup writes bare is a string. It judges
  /// no call. Call it before any bytes. If the types are past `max_scratch`, no input is taken.
  Status set_markup_tools(const ToolSet& tools) noexcept {
    const chunkfold_tools* set = tools.native_handle();
    if (!set) return Status::ok;
    return growing([&] { return chunkfold_stream_set_markup_tools(handle_.get(), set); });
  }

  /// Has a stream that keeps nothing read on after damage, for the usage that follows. It still
  /// fails, with the first failure. Call it before any bytes.
  Status read_past_damage(bool reads_on = true) noexcept {
    return call(chunkfold_stream_read_past_damage, static_cast<std::uint8_t>(reads_on));
  }

  /// Says that this stream's chunks go on to someone who has only those. A chunk cannot be taken
  /// back, so a reply that withdraws a call then fails. Call it before any bytes.
  Status hand_chunks_on(bool hands_on = true) noexcept {
    return call(chunkfold_stream_hand_chunks_on, static_cast<std::uint8_t>(hands_on));
  }

  /// Call it before any bytes. An error status fails the stream, classified with the body.
  Status set_response(const Response& response) noexcept {
    const chunkfold_response c = detail::to_c(response);
    return call(chunkfold_stream_set_response, &c);
  }

  /// Checks and assembles the next chunk, copying what it needs. A broken rule is no error here.
  Status push(const Chunk& chunk) noexcept {
    detail::ChunkForC c;
    std::visit(c, chunk);
    return growing([&] { return chunkfold_stream_push(handle_.get(), &c.chunk); });
  }

  /// Decodes, checks and assembles the next piece of the body, of any size. A bad body is no error
  /// here: it shows in the outcome. Once the stream has ended, more bytes are ignored.
  Status feed(std::string_view bytes) noexcept {
    return growing([&] {
      std::size_t taken = 0;
      const auto status = chunkfold_stream_feed(handle_.get(), bytes.data(), bytes.size(), &taken);
      bytes.remove_prefix(taken);
      return status;
    });
  }

  /// As above, and calls `on_chunk(const Chunk&)` with each chunk once it is assembled. That may
  /// read the stream or cancel it. If it throws, the rest of `bytes` is still fed, unseen.
  template <class OnChunk>
  Status feed(std::string_view bytes, OnChunk&& on_chunk) {
    const auto leave_no_hole = [&] {
      if (std::exchange(is_mid_event_, false)) feed(bytes);
    };
    const detail::OnExit<decltype(leave_no_hole)> guard{leave_no_hole};
    for (auto chunk = detail::sized<chunkfold_chunk>();;) {
      const Status status = growing([&] {
        std::size_t taken = 0;
        const auto stepped =
            chunkfold_stream_step(handle_.get(), bytes.data(), bytes.size(), &taken, &chunk);
        bytes.remove_prefix(taken);
        return stepped;
      });
      is_mid_event_ = status == Status::ok;
      if (status == Status::ended || status == Status{CHUNKFOLD_NEEDS_INPUT}) return Status::ok;
      if (status != Status::ok) return status;
      const Chunk seen = detail::from_c(chunk);
      on_chunk(seen);
    }
  }

  /// As `feed`, for one message of a WebSocket, or its last fragment. An event that is unfinished
  /// there fails the stream as `MALFORMED_RESPONSE`, and is never joined to the next message.
  Status feed_message(std::string_view message) noexcept {
    const Status status = feed(message);
    if (status != Status::ok) return status;
    chunkfold_stream_end_message(handle_.get());
    return feed({});
  }

  /// As above, with `on_chunk` as in `feed`. If that throws, the message still ends here.
  template <class OnChunk>
  Status feed_message(std::string_view message, OnChunk&& on_chunk) {
    Status status = Status::ok;
    {
      const auto mark = [&] {
        if (status == Status::ok) chunkfold_stream_end_message(handle_.get());
      };
      const detail::OnExit<decltype(mark)> guard{mark};
      status = feed(message, on_chunk);
    }
    return status == Status::ok ? feed({}, on_chunk) : status;
  }

  /// Marks the end of input. Call it before acting on the outcome.
  void end() noexcept {
    if (chunkfold_stream_end_input(handle_.get()) == CHUNKFOLD_OK) feed({});
    chunkfold_stream_end(handle_.get());
  }

  /// As above, and calls `on_chunk` with the last chunks, which a decoder may hold until now.
  template <class OnChunk>
  void end(OnChunk&& on_chunk) {
    const auto finally = [this] { end(); };
    const detail::OnExit<decltype(finally)> guard{finally};
    if (chunkfold_stream_end_input(handle_.get()) == CHUNKFOLD_OK) feed({}, on_chunk);
  }

  /// Ends the stream because the host no longer wants the reply.
  void cancel() noexcept {
    // From `on_chunk`, the rest of an event still waits, and could not grow the stream later.
    if (is_mid_event_) feed({});
    chunkfold_stream_cancel(handle_.get());
  }

  /// Ends the stream with a copy of the host's own failure, such as a dropped connection. The first
  /// one stands. An invalid one gives `err_field`, and fails the stream as `INVARIANT`.
  Status fail(const Failure& failure) noexcept {
    const chunkfold_failure c = detail::to_c(failure);
    return call(chunkfold_stream_fail, &c);
  }

  /// Whether the stream takes no more chunks, as after a provider's terminal marker.
  bool is_ended() const noexcept { return !handle_ || c_progress().ended != 0; }

  /// How the stream turned out, or would if the input ended now.
  Outcome outcome() const noexcept {
    chunkfold_outcome outcome = CHUNKFOLD_OUTCOME_FAILED;
    chunkfold_stream_outcome(handle_.get(), &outcome, nullptr);
    return Outcome{outcome};
  }

  /// The outcome's failure. A failed outcome always has one.
  std::optional<Failure> failure() const noexcept {
    if (!handle_) return lack();
    chunkfold_outcome kind = CHUNKFOLD_OUTCOME_FAILED;
    auto c = detail::sized<chunkfold_failure>();
    chunkfold_stream_outcome(handle_.get(), &kind, &c);
    const bool has_one = kind == CHUNKFOLD_OUTCOME_FAILED || kind == CHUNKFOLD_OUTCOME_INTERRUPTED;
    return detail::when(has_one, detail::from_c(c));
  }

  /// The tool calls in order, each with its verdict. Only the outcome `tool_calls` has any.
  Range<Verdict> verdicts() const& noexcept {
    return {handle_, next<chunkfold_verdict, chunkfold_stream_next_verdict>};
  }

  /// As `verdicts()`, with each call also held against the declared tools. An undeclared tool is
  /// `UNKNOWN_TOOL`, arguments that break its schema or hold a key twice are `INVALID_ARGS`, and a
  /// check that would take too long is `LIMIT_EXCEEDED`.
  Verdicts verdicts_against(const ToolSet& tools) const& {
    return {handle_.get(), tools.native_handle()};
  }

  /// The kept blocks, open or closed, in first-seen order.
  Range<Block> blocks() const& noexcept {
    return {handle_, next<chunkfold_block, chunkfold_stream_next_block>};
  }

  /// What is worth keeping of a cancelled reply: the text and reasoning that is not blank.
  Range<Block> interrupted_blocks() const& noexcept {
    return {handle_, next<chunkfold_block, chunkfold_stream_next_interrupted_block>};
  }

  /// The first few violations.
  Range<Violation> violations() const& noexcept {
    return {handle_, next_violation<chunkfold_stream_violation>};
  }

  /// The violations of the chunk just pushed or just shown to `on_chunk`, or of the end.
  Range<Violation> latest_violations() const& noexcept {
    return {handle_, next_violation<chunkfold_stream_latest_violation>};
  }

  // A range over a temporary stream would outlive it.
  void verdicts() const&& = delete;
  void verdicts_against(const ToolSet&) const&& = delete;
  void blocks() const&& = delete;
  void interrupted_blocks() const&& = delete;
  void violations() const&& = delete;
  void latest_violations() const&& = delete;

  /// The violations in all, kept or not.
  std::uint64_t violation_count() const noexcept { return c_progress().violation_count; }

  /// The block with this index, in constant time, so a display can poll after every delta.
  std::optional<Block> block(std::int64_t index) const noexcept {
    return read<chunkfold_block>(chunkfold_stream_block, handle_.get(), index);
  }

  /// For display only: as much of a call's arguments as can be shown as valid JSON, in constant time.
  std::optional<Preview> preview(std::int64_t index) const {
    auto c = detail::sized<chunkfold_preview>();
    if (chunkfold_stream_preview(handle_.get(), index, &c) != CHUNKFOLD_OK) return std::nullopt;
    return detail::from_c(c);
  }

  /// How far the stream has come.
  Progress progress() const noexcept {
    const chunkfold_progress c = c_progress();
    return {c.content_len, c.seen_count, c.chunk_count};
  }

  /// The provider's id for the reply, and its model. Each is empty until an event has given it.
  std::string_view id() const noexcept { return identity().first; }
  std::string_view model() const noexcept { return identity().second; }

  /// The usage so far.
  std::optional<Usage> usage() const noexcept {
    return read<chunkfold_usage>(chunkfold_stream_usage, handle_.get());
  }

  /// The last finish. To learn whether the reply can be used, ask `outcome()` instead.
  std::optional<Finish> finish() const noexcept {
    chunkfold_str kind{};
    auto c = detail::sized<chunkfold_failure>();
    if (chunkfold_stream_finish(handle_.get(), &kind, &c) != CHUNKFOLD_OK) return std::nullopt;
    return Finish{detail::from_c(kind), detail::when(c.code.len != 0, detail::from_c(c))};
  }

  /// What the provider needs back in the next request, for the kept blocks, as JSON.
  std::optional<std::string> replay_state() const {
    return detail::written(c_progress().content_len, [this](auto... out) {
      return chunkfold_stream_write_replay_state(handle_.get(), out...);
    });
  }

  /// The reply as an assistant's message, in one line of JSON. There is none if an argument is not
  /// UTF-8, `source.other` is no JSON object, or the stream has no memory.
  std::optional<std::string> message(std::string_view id, const Source& source) const {
    return write_message(id, source, false);
  }

  /// As `message`, with the interrupted blocks and no replay state.
  std::optional<std::string> interrupted_message(std::string_view id, const Source& source) const {
    return write_message(id, source, true);
  }

  /// The reply in a dialect, its own or another.
  Turn turn(Format to) const { return detail::write_turn(handle_.get(), to, nullptr); }

  /// As above, and answers each call of the turn. A runnable call must have exactly one result.
  /// A rejected call has its own answer, unless it is given an error.
  Turn turn(Format to, const std::vector<ToolResult>& results) const {
    return detail::write_turn(handle_.get(), to, &results);
  }

  /// The dialect that it decodes. Of chunks, it is the one that their replay state names, or `none`.
  Format dialect() const noexcept {
    chunkfold_format format = CHUNKFOLD_FORMAT_NONE;
    chunkfold_stream_dialect(handle_.get(), &format);
    return Format{format};
  }

  /// The whole reply as chunk JSON, from which `load` makes a stream with the same blocks, usage,
  /// replay state, outcome and turn. It is empty, and loads as failed, if the stream has no memory.
  std::string save() const {
    CHUNKFOLD_MEMORY(memory, CHUNKFOLD_SAVER_SIZE);
    const auto room = detail::sized<chunkfold_config>();
    chunkfold_saver* saver = nullptr;
    chunkfold_saver_init(memory, sizeof memory, CHUNKFOLD_VERSION, &room, &saver);
    std::string saved;
    detail::drain(saved, [&](auto... out) { return chunkfold_saver_write(saver, handle_.get(), out...); });
    return saved;
  }

  /// An ended stream of what `save` or `message` gave, or of other chunk JSON. A message has no
  /// finish, so it gets `finish_kind::stored`, and hands out no calls. Anything else, a limit
  /// included, shows in the outcome.
  static Stream load(std::string_view stored, const Limits& limits = {}) noexcept {
    Stream stream{Format::chunks, limits};
    stream.growing([&] { return chunkfold_stream_load(stream.handle_.get(), stored.data(), stored.size()); });
    return stream;
  }

  /// For the C functions that read a stream. It lasts as a view does, and is null with no memory.
  const chunkfold_stream* native_handle() const noexcept { return handle_.get(); }

 private:
  template <class C, class Function, class... Arguments>
  static auto read(Function function, Arguments... arguments) noexcept
      -> std::optional<decltype(detail::from_c(C{}))> {
    auto c = detail::sized<C>();
    if (function(arguments..., &c) != CHUNKFOLD_OK) return std::nullopt;
    return detail::from_c(c);
  }

  template <class C, auto function>
  static auto next(const chunkfold_stream* stream, std::size_t& cursor) noexcept
      -> std::optional<decltype(detail::from_c(C{}))> {
    return read<C>(function, stream, &cursor);
  }

  template <auto function>
  static std::optional<Violation> next_violation(const chunkfold_stream* stream,
                                                 std::size_t& cursor) noexcept {
    return read<chunkfold_violation>(function, stream, cursor++);
  }

  std::pair<std::string_view, std::string_view> identity() const noexcept {
    return detail::identity(chunkfold_stream_identity, handle_.get());
  }

  chunkfold_progress c_progress() const noexcept {
    auto c = detail::sized<chunkfold_progress>();
    chunkfold_stream_progress(handle_.get(), &c);
    return c;
  }

  std::optional<std::string> write_message(std::string_view id, const Source& source,
                                           bool interrupted) const {
    auto c = detail::sized<chunkfold_message>();
    c.interrupted = interrupted;
    c.id = detail::to_c(id);
    c.provider = detail::to_c(source.provider);
    c.model = detail::to_c(source.model);
    c.other_source = detail::to_c(source.other);
    const std::size_t guess = c_progress().content_len / 4 * 5 + 512;
    return detail::written(guess, [&](auto... out) {
      return chunkfold_stream_write_message(handle_.get(), &c, out...);
    });
  }

  bool is_mid_event_ = false;
};

/// Turns a response's bytes into chunks, and keeps no text. To act on a reply, use a Stream.
///
/// Each chunk goes to `on_chunk(const Chunk&)`, and its views last until that returns. A block-end
/// may be "as streamed". A provider's body always ends in exactly one finish, which also reports
/// a limit, a failed allocation, or that `on_chunk` threw.
class Decoder : detail::Growing<detail::DecoderInC> {
 public:
  /// Of the limits, it uses `max_scratch`.
  explicit Decoder(Format format, const Limits& limits = {}) noexcept : Growing(format, limits) {}

  /// These are as in Stream.
  void reset() noexcept { start_again(); }
  Status set_keep(Keep keep) noexcept {
    return call(chunkfold_decoder_set_keep, static_cast<chunkfold_keep>(keep));
  }
  Status set_markup(Markup markup) noexcept {
    return call(chunkfold_decoder_set_markup, static_cast<chunkfold_markup>(markup));
  }
  Status set_markup_tools(const ToolSet& tools) noexcept {
    const chunkfold_tools* set = tools.native_handle();
    if (!set) return Status::ok;
    return growing([&] { return chunkfold_decoder_set_markup_tools(handle_.get(), set); });
  }
  Status read_past_damage(bool reads_on = true) noexcept {
    return call(chunkfold_decoder_read_past_damage, static_cast<std::uint8_t>(reads_on));
  }
  Status set_response(const Response& response) noexcept {
    const chunkfold_response c = detail::to_c(response);
    return call(chunkfold_decoder_set_response, &c);
  }
  std::string_view id() const noexcept { return identity().first; }
  std::string_view model() const noexcept { return identity().second; }
  std::optional<Usage> usage() const noexcept {
    auto c = detail::sized<chunkfold_usage>();
    const bool is_known = chunkfold_decoder_usage(handle_.get(), &c) == CHUNKFOLD_OK;
    return detail::when(is_known, detail::from_c(c));
  }

  /// Takes the next piece of the body, of any size.
  template <class OnChunk>
  void feed(std::string_view bytes, OnChunk&& on_chunk) {
    bool is_done = false;
    const auto leave_no_hole = [&] {
      const auto lost = detail::to_c(Failure{code::aborted, "a part of the input was lost"});
      if (!is_done) chunkfold_decoder_fail(handle_.get(), &lost);
    };
    const detail::OnExit<decltype(leave_no_hole)> guard{leave_no_hole};
    for (auto chunk = detail::sized<chunkfold_chunk>(); !is_done;) {
      std::size_t taken = 0;
      const Status status{
          chunkfold_decoder_decode(handle_.get(), bytes.data(), bytes.size(), &taken, &chunk)};
      bytes.remove_prefix(taken);
      if (status == Status::ok) {
        const Chunk seen = detail::from_c(chunk);
        on_chunk(seen);
      } else if (status != Status::full_scratch) {
        is_done = true;
      } else if (!grow(status)) {
        chunkfold_decoder_end(handle_.get());
      }
    }
  }

  /// As `Stream::feed_message`.
  template <class OnChunk>
  void feed_message(std::string_view message, OnChunk&& on_chunk) {
    feed(message, on_chunk);
    chunkfold_decoder_end_message(handle_.get());
    feed({}, on_chunk);
  }

  /// Marks the end of the body, and gives the last chunks.
  template <class OnChunk>
  void end(OnChunk&& on_chunk) {
    chunkfold_decoder_end(handle_.get());
    give_last(on_chunk);
  }

  /// Ends with an `aborted` finish, unless the finish is decided already.
  template <class OnChunk>
  void cancel(OnChunk&& on_chunk) {
    chunkfold_decoder_cancel(handle_.get());
    give_last(on_chunk);
  }

  /// As `cancel`, with the host's own failure.
  template <class OnChunk>
  void fail(const Failure& failure, OnChunk&& on_chunk) {
    const chunkfold_failure c = detail::to_c(failure);
    chunkfold_decoder_fail(handle_.get(), &c);
    give_last(on_chunk);
  }

 private:
  template <class OnChunk>
  void give_last(OnChunk& on_chunk) {
    if (handle_) return feed({}, on_chunk);
    const Chunk failed = Finish{finish_kind::error, lack()};
    on_chunk(failed);
  }

  std::pair<std::string_view, std::string_view> identity() const noexcept {
    return detail::identity(chunkfold_decoder_identity, handle_.get());
  }
};

/// Checks chunks against the rules, and keeps no content.
class Checker : detail::Growing<detail::CheckerInC> {
 public:
  /// Of the limits, it uses `max_blocks`.
  explicit Checker(const Limits& limits = {}) noexcept : Growing(Format::none, limits) {}

  /// These are as in Stream.
  void reset() noexcept { start_again(); }
  Status allow(std::string_view rule) noexcept {
    return call(chunkfold_checker_allow, detail::to_c(rule));
  }

  /// Checks the next chunk. Any status but `ok` means that it was not checked.
  [[nodiscard]] Status push(const Chunk& chunk) noexcept {
    detail::ChunkForC c;
    std::visit(c, chunk);
    return growing([&] { return chunkfold_checker_push(handle_.get(), &c.chunk); });
  }

  /// Checks the end of input.
  void end() noexcept { chunkfold_checker_end(handle_.get()); }

  /// The violations of the chunk just pushed, or of the end.
  std::vector<Violation> latest_violations() const {
    std::vector<Violation> all;
    auto c = detail::sized<chunkfold_violation>();
    while (!chunkfold_checker_latest_violation(handle_.get(), all.size(), &c)) {
      all.push_back(detail::from_c(c));
    }
    return all;
  }
};

/// The field that makes a failure invalid, if one does.
inline std::optional<InvalidField> invalid_field(const Failure& failure) noexcept {
  const chunkfold_failure c = detail::to_c(failure);
  auto why = detail::sized<chunkfold_invalid_field>();
  const chunkfold_status status = chunkfold_validate_failure(&c, &why);
  if (status == CHUNKFOLD_ERR_UTF8) return InvalidField{"text", "must be UTF-8"};
  return detail::when(status != CHUNKFOLD_OK,
                      InvalidField{detail::from_c(why.field), detail::from_c(why.requirement)});
}

/// Renders errors for people, as `outer: cause: root`. There is no text if a name or a code is not
/// UTF-8.
inline std::string render_chain(const std::vector<ErrorNode>& chain) {
  const auto nodes = detail::to_c(chain);
  std::string text = detail::room_for(chain);
  std::size_t len = 0;
  chunkfold_render_chain(nodes.data(), nodes.size(), text.data(), text.size(), &len);
  text.resize(len);
  return text;
}

/// A host's error as a finish whose failure is valid. It holds its text.
class Normalized {
 public:
  Normalized(const ErrorNode& error, bool is_cancelled) {
    const auto nodes = detail::to_c(std::vector{error});
    std::string buffer = detail::room_for({error});
    chunkfold_str kind = detail::to_c(is_cancelled ? finish_kind::aborted : finish_kind::error);
    auto c = detail::to_c(Failure{code::unknown, status_message(Status::err_utf8)});
    chunkfold_normalize(nodes.data(), 1, is_cancelled, buffer.data(), buffer.size(), &kind, &c);
    kind_ = detail::from_c(kind);
    code_ = detail::from_c(c.code);
    message_ = detail::from_c(c.message);
  }

  Failure failure() const& noexcept { return {code_, message_}; }
  Finish finish() const& noexcept { return {kind_, failure()}; }
  // Those of a temporary would outlive their text.
  void failure() const&& = delete;
  void finish() const&& = delete;

 private:
  std::string kind_{}, code_{}, message_{};
};

/// Turns any error into a finish. One with no code is `UNKNOWN`. The kind is `aborted` if the host
/// cancelled or the code is `ABORTED`, and else `error`.
inline Normalized normalize(const ErrorNode& error, bool is_cancelled = false) {
  return {error, is_cancelled};
}

/// Answers a tool call with any error. The model sees only its message.
inline ToolFailure answer_error(const ErrorNode& error) {
  const auto nodes = detail::to_c(std::vector{error});
  return detail::answered(detail::room_for({error}), [&](auto... out) {
    return chunkfold_answer_error(nodes.data(), 1, out...);
  });
}

/// Answers a call to a tool that the host does not have.
inline ToolFailure answer_unknown_tool(std::string_view tool) {
  return detail::answered(detail::room_for(tool.size()), [&](auto... out) {
    return chunkfold_answer_unknown_tool(detail::to_c(tool), out...);
  });
}

/// Answers a call whose arguments the host refuses, with a sentence for each thing that is wrong.
inline ToolFailure answer_invalid_args(const std::vector<std::string>& violations) {
  std::vector<chunkfold_str> views;
  std::size_t len = 0;
  for (const std::string& text : violations) len += views.emplace_back(detail::to_c(text)).len + 1;
  return detail::answered(detail::room_for(len), [&](auto... out) {
    return chunkfold_answer_invalid_args(views.data(), views.size(), out...);
  });
}

/// The `tool-result` block that tells the model of a failed call, as one line of JSON. `text` is a
/// ToolFailure's, or a rejected verdict's `answer`. There is none if an argument is not UTF-8.
inline std::optional<std::string> tool_failure_json(std::string_view id, std::string_view text) {
  return detail::written(text.size() + 128, [&](auto... out) {
    return chunkfold_write_tool_failure(detail::to_c(id), detail::to_c(text), out...);
  });
}

/// A provider's error as a failure. It holds the code, and views the error's text.
class Classification {
 public:
  explicit Classification(const ProviderError& error) noexcept {
    auto c = detail::sized<chunkfold_provider_error>();
    c.status = error.status;
    c.body = detail::to_c(error.body);
    c.retry_after = detail::to_c(error.retry_after);
    c.request_id = detail::to_c(error.request_id);
    c.now_unix_ms = error.now_unix_ms;
    c.retry_after_ms_header = detail::to_c(error.retry_after_ms_header);
    c.should_retry_header = detail::to_c(error.should_retry_header);
    if (chunkfold_classify(&c, code_, sizeof code_, &failure_) != CHUNKFOLD_ERR_UTF8) return;
    c.request_id = {};
    chunkfold_classify(&c, code_, sizeof code_, &failure_);
  }

  Failure failure() const& noexcept {
    Failure failure = detail::from_c(failure_);
    failure.code = {code_, failure_.code.len};
    return failure;
  }
  // The failure of a temporary would outlive its code.
  void failure() const&& = delete;

 private:
  char code_[CHUNKFOLD_CLASSIFIED_CODE_SIZE]{};
  chunkfold_failure failure_ = detail::sized<chunkfold_failure>();
};

/// Classifies an error that no stream was fed. A request id that is not UTF-8 is left out.
inline Classification classify(const ProviderError& error) noexcept {
  return Classification{error};
}

/// Reads a `Retry-After` header, of seconds or an HTTP date. A date needs the present time.
inline std::optional<std::uint64_t> retry_after_ms(std::string_view header,
                                                   std::uint64_t now_unix_ms = 0) noexcept {
  std::uint64_t delay = 0;
  const auto status = chunkfold_retry_after_ms(detail::to_c(header), now_unix_ms, &delay);
  return detail::when(status == CHUNKFOLD_OK, delay);
}

/// When to retry. Start from the default or from `patient()`, then change any field.
class RetryPolicy {
 public:
  RetryMode mode{};
  std::uint32_t max_retries{};  ///< Of the normal mode.
  std::uint32_t initial_delay_ms{}, max_delay_ms{};
  std::uint32_t max_provider_delay_ms{};  ///< The most that a provider may ask; 0 for the above.
  std::uint16_t jitter_permille{};
  std::vector<std::string> codes{};  ///< What the normal mode retries.

  /// Five retries of `EMPTY_RESPONSE`, `RATE_LIMIT`, `SERVER`, `TIMEOUT` and `TRANSPORT`. The delay
  /// doubles from 500 ms to 10 s, give or take a tenth.
  RetryPolicy() : RetryPolicy(CHUNKFOLD_PRESET_DEFAULT) {}

  /// It also retries `STREAM_CLOSED` and `HTTP_409`, and waits up to 60 s when the provider asks.
  static RetryPolicy patient() { return RetryPolicy(CHUNKFOLD_PRESET_PATIENT); }

  /// The field that makes the policy invalid, if one does. An invalid policy never retries.
  std::optional<InvalidField> invalid_field() const {
    std::vector<chunkfold_str> views;
    const chunkfold_retry_policy policy = to_c(views);
    auto c = detail::sized<chunkfold_invalid_field>();
    const chunkfold_status status = chunkfold_validate_retry_policy(&policy, &c);
    if (status == CHUNKFOLD_ERR_ENUM) return InvalidField{"mode", "must be normal or always"};
    if (status == CHUNKFOLD_ERR_UTF8) return InvalidField{"codes", "must be UTF-8"};
    return detail::when(status != CHUNKFOLD_OK,
                        InvalidField{detail::from_c(c.field), detail::from_c(c.requirement)});
  }

  /// How long to wait before the next try, or nothing to give up. `retries_so_far` is 0 after the
  /// first failure. `random` is drawn evenly from all its values, as `std::random_device` gives.
  std::optional<std::chrono::milliseconds> delay(const Failure& failure,
                                                 std::uint32_t retries_so_far,
                                                 std::uint32_t random) const {
    std::vector<chunkfold_str> views;
    const chunkfold_retry_policy policy = to_c(views);
    const chunkfold_failure c = detail::to_c(failure);
    std::uint64_t ms = 0;
    const auto status = chunkfold_retry_delay_ms(&policy, &c, retries_so_far, random, &ms);
    return detail::when(status == CHUNKFOLD_OK, std::chrono::milliseconds(ms));
  }

 private:
  explicit RetryPolicy(chunkfold_preset preset) {
    auto c = detail::sized<chunkfold_retry_policy>();
    chunkfold_retry_preset(preset, &c);
    mode = RetryMode{c.mode};
    max_retries = c.max_retries;
    initial_delay_ms = c.initial_delay_ms;
    max_delay_ms = c.max_delay_ms;
    max_provider_delay_ms = c.max_provider_delay_ms;
    jitter_permille = c.jitter_permille;
    for (std::size_t at = 0; at < c.code_count; at++) {
      codes.emplace_back(detail::from_c(c.codes[at]));
    }
  }

  chunkfold_retry_policy to_c(std::vector<chunkfold_str>& views) const {
    for (const std::string& text : codes) views.push_back(detail::to_c(text));
    auto c = detail::sized<chunkfold_retry_policy>();
    c.mode = static_cast<chunkfold_retry_mode>(mode);
    c.max_retries = max_retries;
    c.initial_delay_ms = initial_delay_ms;
    c.max_delay_ms = max_delay_ms;
    c.max_provider_delay_ms = max_provider_delay_ms;
    c.jitter_permille = jitter_permille;
    c.codes = views.data();
    c.code_count = views.size();
    return c;
  }
};

/// What a Translator or a Relay knows of its reply, for a log. The views last until that next changes.
struct Summary {
  /// How it turned out, or would if it were cut now. One that ends in an error has failed.
  Outcome outcome = Outcome::failed;
  /// The source's id for the reply and its model, or empty.
  std::string_view id{}, model{};
  /// How many calls had each verdict. The runnable ones have gone out only if none was rejected.
  std::size_t runnable_calls = 0, rejected_calls = 0;
};

namespace detail {

/// The C functions of a translator.
struct TranslatorInC {
  using Handle = chunkfold_translator;
  static constexpr auto size = chunkfold_translator_size;
  static constexpr auto set_whole = chunkfold_translator_set_whole;
  static constexpr auto set_response = chunkfold_translator_set_response;
  static constexpr auto feed = chunkfold_translator_feed;
  static constexpr auto feed_against = chunkfold_translator_feed_against;
  static constexpr auto end = chunkfold_translator_end;
  static constexpr auto fail = chunkfold_translator_fail;
  static constexpr auto keep_alive = chunkfold_translator_keep_alive;
  static constexpr auto ending = chunkfold_translator_ending;
  static constexpr auto usage = chunkfold_translator_usage;
  static constexpr auto summary = chunkfold_translator_summary;
};

/// The C functions of a relay.
struct RelayInC {
  using Handle = chunkfold_relay;
  static constexpr auto size = chunkfold_relay_size;
  static constexpr auto set_whole = chunkfold_relay_set_whole;
  static constexpr auto set_response = chunkfold_relay_set_response;
  static constexpr auto feed = chunkfold_relay_feed;
  static constexpr auto feed_against = chunkfold_relay_feed_against;
  static constexpr auto end = chunkfold_relay_end;
  static constexpr auto fail = chunkfold_relay_fail;
  static constexpr auto keep_alive = chunkfold_relay_keep_alive;
  static constexpr auto ending = chunkfold_relay_ending;
  static constexpr auto usage = chunkfold_relay_usage;
  static constexpr auto summary = chunkfold_relay_summary;
};

/// What a Translator and a Relay share. Each takes an upstream's body and gives the client's: text
/// as it comes, calls only once all are runnable, and the dialect's error after a failure, a cut
/// or a limit.
///
/// Output goes to `write(std::string_view)`. If that throws, the reply fails. The memory for the
/// limits is allocated at once, and touched only as it is needed. One that got none, or was moved
/// from, has ended with a failure, and writes nothing.
template <class C>
class Gateway {
 public:
  /// Chooses one JSON body in place of events. Call it before any input.
  void set_whole(bool is_whole) noexcept { C::set_whole(handle_.get(), is_whole); }

  /// Call it before any input. An error status fails the reply, classified with the body.
  void set_response(const Response& response) noexcept {
    const chunkfold_response c = to_c(response);
    C::set_response(handle_.get(), &c);
  }

  /// Lets through only calls to these tools, which must stay for as long as the reply. Call it
  /// before any input.
  void set_tools(const ToolSet& tools) noexcept { tools_ = &tools; }
  void set_tools(const ToolSet&&) = delete;

  /// Takes the next piece of the body, of any size.
  template <class Write>
  void feed(std::string_view bytes, Write&& write) {
    NoTools none;
    const chunkfold_tools* tools = tools_ ? none.unless(tools_->native_handle()) : nullptr;
    std::uint8_t is_done = 0;
    const auto leave_no_hole = [&] {
      const auto lost = to_c(Failure{code::aborted, "a part of the output was lost"});
      if (!is_done) C::fail(handle_.get(), &lost);
    };
    const OnExit<decltype(leave_no_hole)> guard{leave_no_hole};
    char buffer[4096];
    for (std::uint8_t was_all = 0; !is_done; is_done = was_all) {
      std::size_t taken = 0, len = 0;
      const auto give = [&](auto function, auto... set) {
        return function(handle_.get(), set..., bytes.data(), bytes.size(), buffer, sizeof buffer,
                        &taken, &len, &was_all);
      };
      if ((tools_ ? give(C::feed_against, tools) : give(C::feed)) != CHUNKFOLD_OK) return;
      bytes.remove_prefix(taken);
      if (len > 0) write(std::string_view{buffer, len});
    }
  }

  /// Marks the end of the body, and writes the rest.
  template <class Write>
  void end(Write&& write) {
    C::end(handle_.get());
    feed({}, write);
  }

  /// Ends the reply with the host's own failure, unless it has ended. The client sees the message.
  template <class Write>
  void fail(const Failure& failure, Write&& write) {
    const chunkfold_failure c = to_c(failure);
    C::fail(handle_.get(), &c);
    feed({}, write);
  }

  /// Writes the dialect's keep-alive, unless the reply is whole or has ended.
  template <class Write>
  void keep_alive(Write&& write) {
    C::keep_alive(handle_.get());
    feed({}, write);
  }

  /// Whether the reply has ended, so that more input is ignored.
  bool is_ended() const noexcept { return status() != 0; }

  /// The HTTP status that suits a whole reply; 0 until the reply has ended.
  std::uint16_t status() const noexcept { return handle_ ? ending().first : std::uint16_t{500}; }

  /// Why the reply ended in an error or a filter's finish, if it did.
  std::optional<Failure> failure() const noexcept {
    if (!handle_) {
      const auto why = refusal_ == Status::limit ? code::limit_exceeded : code::no_adapter;
      return Failure{why, status_message(refusal_)};
    }
    const chunkfold_failure c = ending().second;
    return when(c.code.len > 0, from_c(c));
  }

  /// The upstream's usage so far. It is final once the reply has ended with no failure.
  std::optional<Usage> usage() const noexcept {
    auto c = sized<chunkfold_usage>();
    const bool is_known = C::usage(handle_.get(), &c) == CHUNKFOLD_OK;
    return when(is_known, from_c(c));
  }

  /// What to log of the reply. It is final once that has ended.
  Summary summary() const noexcept {
    auto c = sized<chunkfold_summary>();
    if (C::summary(handle_.get(), &c) != CHUNKFOLD_OK) return {};
    return {static_cast<Outcome>(c.outcome), from_c(c.id), from_c(c.model), c.runnable_calls,
            c.rejected_calls};
  }

  /// For the C functions.
  typename C::Handle* native_handle() const noexcept { return handle_.get(); }

 protected:
  template <class Init, class... Target>
  Gateway(Init init, Format from, const Limits& limits, Target... to) noexcept {
    auto room = sized<chunkfold_config>();
    room.format = static_cast<chunkfold_format>(from);
    room.max_bytes = limits.max_bytes;
    room.max_blocks = limits.max_blocks;
    room.max_scratch = limits.max_scratch;
    std::size_t size = 0;
    chunkfold_status status = C::size(&room, &size);
    if (status == CHUNKFOLD_OK) handle_.reset(static_cast<typename C::Handle*>(std::malloc(size)));
    typename C::Handle* made = nullptr;
    if (handle_) status = init(handle_.get(), size, CHUNKFOLD_VERSION, &room, to..., &made);
    if (status == CHUNKFOLD_OK) return;
    handle_.reset();
    if (status != CHUNKFOLD_ERR_SIZE) refusal_ = Status{status};
  }

 private:
  std::pair<std::uint16_t, chunkfold_failure> ending() const noexcept {
    std::pair ended{std::uint16_t{0}, sized<chunkfold_failure>()};
    C::ending(handle_.get(), &ended.first, &ended.second);
    return ended;
  }

  std::unique_ptr<typename C::Handle, Free> handle_{};
  const ToolSet* tools_ = nullptr;
  Status refusal_ = Status::limit;
};

}  // namespace detail

/// Turns a response body, or typed chunks, into the stream or the whole reply of the dialect `to`.
class Translator : public detail::Gateway<detail::TranslatorInC> {
 public:
  Translator(Format from, Format to, const Limits& limits = {}) noexcept
      : Gateway(chunkfold_translator_init, from, limits, static_cast<chunkfold_format>(to)) {}

  /// Gives the id and the model to write if the source has none, and the time of the reply in
  /// seconds since 1970. Call it before any input.
  Status set_identity(std::string_view id, std::string_view model, std::uint64_t created) noexcept {
    const chunkfold_str names[] = {detail::to_c(id), detail::to_c(model)};
    return Status{chunkfold_translator_set_identity(native_handle(), names[0], names[1], created)};
  }

  /// As `Stream::set_markup`. The tools of `set_tools` decide the types of its values.
  Status set_markup(Markup markup) noexcept {
    const auto formats = static_cast<chunkfold_markup>(markup);
    return Status{chunkfold_translator_set_markup(native_handle(), formats)};
  }

  /// As `Stream::feed_message`.
  template <class Write>
  void feed_message(std::string_view message, Write&& write) {
    feed(message, write);
    chunkfold_translator_end_message(native_handle());
    feed({}, write);
  }

  /// Takes a typed chunk, if the source's format is `none` or `chunks`.
  template <class Write>
  void push(const Chunk& chunk, Write&& write) {
    detail::ChunkForC c;
    std::visit(c, chunk);
    chunkfold_translator_push(native_handle(), &c.chunk);
    feed({}, write);
  }

  /// What the target has had no place for: static names such as `signature`, each with its count.
  std::vector<std::pair<std::string_view, std::uint64_t>> losses() const {
    return detail::losses(chunkfold_translator_loss, native_handle());
  }
};

/// Copies a response body event by event, and holds it from the first part of a call until the
/// verdict. A good body comes out identical, and has ended only once `end` is called.
class Relay : public detail::Gateway<detail::RelayInC> {
 public:
  explicit Relay(Format dialect, const Limits& limits = {}) noexcept
      : Gateway(chunkfold_relay_init, dialect, limits) {}

  /// Whether events wait for the verdict.
  bool is_holding() const noexcept {
    std::uint8_t is_holding = 0;
    chunkfold_relay_is_holding(native_handle(), &is_holding);
    return is_holding != 0;
  }
};

/// A call's id as the dialect can take it. One with characters that the dialect refuses is escaped,
/// and one that is too long is hashed. Any other stays.
inline std::string escape_call_id(std::string_view id, Format to) {
  const auto format = static_cast<chunkfold_format>(to);
  const auto write = [&](auto... out) { return chunkfold_escape_call_id(detail::to_c(id), format, out...); };
  return detail::written(64, write).value_or(std::string{id});
}

/// The id that an escaped one was made from. Any other stays.
inline std::string restore_call_id(std::string_view id) {
  const auto write = [&](auto... out) { return chunkfold_restore_call_id(detail::to_c(id), out...); };
  return detail::written(64, write).value_or(std::string{id});
}

}  // namespace v0_1
}  // namespace chunkfold

#endif  // CHUNKFOLD_HPP
