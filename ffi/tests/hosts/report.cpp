// usage: report FORMAT PIECE_LEN FILE...
// Prints what `chunkfold assemble --json` does, less the violations. A second stream, which is
// pushed each chunk that the first one shows, is printed on the next line.
#include <iomanip>
#include <iostream>

#include "../cpp/check.hpp"

using std::cout;

static void field(const char* start, std::string_view text) {
  cout << start << '"';
  for (const char c : text) {
    if (c == '"' || c == '\\' || (c >= 0 && c < ' ')) {
      cout << "\\u" << std::hex << std::setw(4) << std::setfill('0') << int{c} << std::dec;
    } else {
      cout << c;
    }
  }
  cout << '"';
}

template <class T>
static void optional_field(const char* name, const std::optional<T>& number) {
  if (number) cout << ",\"" << name << "\":" << *number;
}

template <class Call>
static void print_call(const char* start, const Call& call) {
  cout << start;
  field("\"id\":", call.id);
  field(",\"name\":", call.name);
  field(",\"arguments\":", call.arguments);
  if (!call.tool_namespace.empty()) field(",\"namespace\":", call.tool_namespace);
}

static void print(const Block& block) {
  if (block.kind == BlockKind::opaque) return void(cout << block.json);
  field("{\"type\":", block.block_type);
  if (block.kind == BlockKind::tool_call) print_call(",", block);
  else field(",\"text\":", block.text);
  cout << '}';
}

static void print(const Verdict& call) {
  print_call("{", call);
  if (!call.runnable) field(",\"code\":", call.code);
  cout << '}';
}

static void print(const Failure& failure) {
  field("{\"code\":", failure.code);
  field(",\"message\":", failure.message);
  if (!failure.request_id.empty()) field(",\"requestId\":", failure.request_id);
  optional_field("status", failure.status);
  optional_field("providerRetryAfterMs", failure.provider_retry_after_ms);
  cout << '}';
}

static void print(const Usage& usage) {
  cout << "{\"inputTokens\":" << usage.input_tokens << ",\"outputTokens\":" << usage.output_tokens;
  optional_field("cacheReadTokens", usage.cache_read_tokens);
  optional_field("cacheWriteTokens", usage.cache_write_tokens);
  optional_field("reasoningTokens", usage.reasoning_tokens);
  cout << '}';
}

static void print(const Finish& finish) {
  field("{\"kind\":", finish.kind);
  if (finish.failure) cout << ",\"failure\":", print(*finish.failure);
  cout << '}';
}

template <class T>
static void nullable(const char* start, const std::optional<T>& value) {
  cout << start;
  if (value) print(*value);
  else cout << "null";
}

template <class T, class Wanted>
static void list(const char* start, const Range<T>& items, Wanted wanted) {
  const char* comma = "";
  cout << start << '[';
  for (const T& item : items) {
    if (wanted(item)) cout << std::exchange(comma, ","), print(item);
  }
  cout << ']';
}

static void print(const Stream& stream) {
  static const char* const kinds[] = {"",            "completed", "tool-calls", "truncated",
                                      "interrupted", "failed",    "other"};
  const auto any = [](const Block&) { return true; };
  list("{\"blocks\":", stream.blocks(), any);
  list(",\"interruptedBlocks\":", stream.interrupted_blocks(), any);
  nullable(",\"usage\":", stream.usage());
  nullable(",\"finish\":", stream.finish());
  cout << ",\"replayState\":" << stream.replay_state().value_or("null");
  field(",\"outcome\":{\"kind\":", kinds[static_cast<int>(stream.outcome())]);
  nullable(",\"failure\":", stream.failure());
  list(",\"toolCalls\":", stream.verdicts(), [](auto call) { return call.runnable; });
  list(",\"rejectedToolCalls\":", stream.verdicts(), [](auto call) { return !call.runnable; });
  cout << "}}\n";
}

int main(int count, char** words) {
  CHECK(count > 3 && format_from_name(words[1]));
  const std::size_t piece_len = std::stoul(words[2]);
  for (int word = 3; word < count; word++) {
    const std::string body = read_file(words[word]);
    Stream fed{*format_from_name(words[1])}, pushed;
    const auto relay = [&](const Chunk& chunk) { CHECK(pushed.push(chunk) == Status::ok); };
    for (std::size_t at = 0; at < body.size(); at += piece_len) {
      CHECK(fed.feed(std::string_view{body}.substr(at, piece_len), relay) == Status::ok);
    }
    fed.end(relay);
    pushed.end();
    print(fed);
    print(pushed);
  }
}
