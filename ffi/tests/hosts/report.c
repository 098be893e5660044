/* usage: report FORMAT PIECE_LEN FILE...
 * Prints what `chunkfold assemble --json` does, less the violations, twice for each file: from a
 * stream with ample memory, then from one that starts with almost none and grows. */
#include <inttypes.h>

#include "../c/check.h"

typedef chunkfold_status next_block(const chunkfold_stream *, size_t *, chunkfold_block *);

static void field(const char *start, chunkfold_str text) {
  printf("%s\"", start);
  for (size_t at = 0; at < text.len; at++) {
    unsigned char byte = (unsigned char)text.ptr[at];
    printf(byte < ' ' || byte == '"' || byte == '\\' ? "\\u%04x" : "%c", byte);
  }
  putchar('"');
}

static void number(const char *name, int present, uint64_t value) {
  if (present) printf(",\"%s\":%" PRIu64, name, value);
}

static void print_call(chunkfold_str id, chunkfold_str name, chunkfold_str arguments,
                       chunkfold_str tool_namespace) {
  field("\"id\":", id);
  field(",\"name\":", name);
  field(",\"arguments\":", arguments);
  if (tool_namespace.len) field(",\"namespace\":", tool_namespace);
}

static void print_blocks(const char *start, const chunkfold_stream *stream, next_block *next) {
  chunkfold_block block = {.size = sizeof block};
  printf("%s[", start);
  for (size_t at = 0, count = 0; next(stream, &at, &block) == CHUNKFOLD_OK; count++) {
    if (count) putchar(',');
    if (block.kind == CHUNKFOLD_BLOCK_OPAQUE) {
      fwrite(block.json.ptr, 1, block.json.len, stdout);
      continue;
    }
    field("{\"type\":", block.block_type);
    putchar(',');
    if (block.kind == CHUNKFOLD_BLOCK_TOOL_CALL)
      print_call(block.id, block.name, block.arguments, block.tool_namespace);
    else field("\"text\":", block.text);
    putchar('}');
  }
  putchar(']');
}

static void print_calls(const char *start, const chunkfold_stream *stream, int runnable) {
  chunkfold_verdict call = {.size = sizeof call};
  printf("%s[", start);
  for (size_t at = 0, count = 0; chunkfold_stream_next_verdict(stream, &at, &call) == CHUNKFOLD_OK;) {
    if (call.runnable != runnable) continue;
    printf(count++ ? ",{" : "{");
    print_call(call.id, call.name, call.arguments, call.tool_namespace);
    if (!runnable) field(",\"code\":", call.code);
    putchar('}');
  }
  putchar(']');
}

static void print_failure(const chunkfold_failure *failure) {
  field(",\"failure\":{\"code\":", failure->code);
  field(",\"message\":", failure->message);
  if (failure->request_id.len) field(",\"requestId\":", failure->request_id);
  number("status", failure->status, failure->status);
  number("providerRetryAfterMs", failure->provider_retry_after_ms > 0, failure->provider_retry_after_ms);
  putchar('}');
}

static void print_usage(const chunkfold_stream *stream) {
  chunkfold_usage usage = {.size = sizeof usage};
  if (chunkfold_stream_usage(stream, &usage) != CHUNKFOLD_OK) {
    printf(",\"usage\":null");
    return;
  }
  printf(",\"usage\":{\"inputTokens\":%" PRIu64, usage.input_tokens);
  number("outputTokens", 1, usage.output_tokens);
  number("cacheReadTokens", usage.has_cache_read_tokens, usage.cache_read_tokens);
  number("cacheWriteTokens", usage.has_cache_write_tokens, usage.cache_write_tokens);
  number("reasoningTokens", usage.has_reasoning_tokens, usage.reasoning_tokens);
  putchar('}');
}

static void print_replay_state(const chunkfold_stream *stream) {
  chunkfold_progress progress = {.size = sizeof progress};
  OK(chunkfold_stream_progress(stream, &progress));
  char *json = malloc(progress.content_len);
  size_t len;
  chunkfold_status status = chunkfold_stream_write_replay_state(stream, json, progress.content_len, &len);
  CHECK(status == CHUNKFOLD_OK || status == CHUNKFOLD_NONE);
  printf(",\"replayState\":%.*s", status ? 4 : (int)len, status ? "null" : json);
  free(json);
}

static void print(const chunkfold_stream *stream) {
  static const char *const KINDS[] = {"",            "completed", "tool-calls", "truncated",
                                      "interrupted", "failed",    "other"};
  chunkfold_failure failure = {.size = sizeof failure};
  chunkfold_outcome outcome;
  chunkfold_str kind;
  print_blocks("{\"blocks\":", stream, chunkfold_stream_next_block);
  print_blocks(",\"interruptedBlocks\":", stream, chunkfold_stream_next_interrupted_block);
  print_usage(stream);
  print_replay_state(stream);
  if (chunkfold_stream_finish(stream, &kind, &failure) == CHUNKFOLD_OK) {
    field(",\"finish\":{\"kind\":", kind);
    if (failure.code.len) print_failure(&failure);
    putchar('}');
  } else {
    printf(",\"finish\":null");
  }
  OK(chunkfold_stream_outcome(stream, &outcome, &failure));
  field(",\"outcome\":{\"kind\":", S(KINDS[outcome]));
  if (failure.code.len) print_failure(&failure);
  else printf(",\"failure\":null");
  print_calls(",\"toolCalls\":", stream, 1);
  print_calls(",\"rejectedToolCalls\":", stream, 0);
  puts("}}");
}

/* `room` is the bytes, the blocks and the scratch, in the order of their statuses. */
static void feed(chunkfold_stream **stream, chunkfold_format format, size_t room[3],
                 const char *bytes, size_t len) {
  size_t taken;
  for (chunkfold_status full; (full = chunkfold_stream_feed(*stream, bytes, len, &taken));) {
    CHECK(full >= CHUNKFOLD_FULL_BYTES && full <= CHUNKFOLD_FULL_SCRATCH);
    room[full - CHUNKFOLD_FULL_BYTES] += room[full - CHUNKFOLD_FULL_BYTES] / 4 + 1;
    chunkfold_stream *larger = new_stream(format, room[0], room[1], room[2]);
    OK(chunkfold_stream_resume_from(larger, *stream));
    free(*stream);
    *stream = larger;
    bytes += taken;
    len -= taken;
  }
}

static void report(chunkfold_format format, size_t room[3], size_t piece_len, const char *path) {
  chunkfold_stream *stream = new_stream(format, room[0], room[1], room[2]);
  FILE *file = fopen(path, "rb");
  char *piece = malloc(piece_len);
  CHECK(file && piece);
  for (size_t len; (len = fread(piece, 1, piece_len, file));) feed(&stream, format, room, piece, len);
  OK(chunkfold_stream_end_input(stream));
  feed(&stream, format, room, "", 0);
  OK(chunkfold_stream_end(stream));
  print(stream);
  fclose(file);
  free(piece);
  free(stream);
}

int main(int count, char **words) {
  chunkfold_format format;
  CHECK(count > 3);
  OK(chunkfold_format_from_name(S(words[1]), &format));
  size_t piece_len = strtoul(words[2], NULL, 10);
  for (int word = 3; word < count; word++) {
    report(format, (size_t[]){1 << 20, 256, 1 << 20}, piece_len, words[word]);
    report(format, (size_t[]){1, 1, 1}, piece_len, words[word]);
  }
  return 0;
}
