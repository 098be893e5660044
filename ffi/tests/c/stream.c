/* A stream that is pushed typed chunks. */
#include "check.h"

static char buffer[512];
static chunkfold_str written = {buffer, 0};

static void a_cut_stream_hands_out_no_call(chunkfold_stream *stream) {
  chunkfold_verdict verdict = {.size = sizeof verdict};
  chunkfold_violation violation = {.size = sizeof violation};
  chunkfold_str kind;
  size_t cursor = 0;
  OK(chunkfold_stream_push_tool_call_delta(stream, 0, S("a"), S("rm"), S("{}")));
  OK(chunkfold_stream_end(stream));
  CHECK(turned_out(stream, CHUNKFOLD_OUTCOME_FAILED, CHUNKFOLD_CODE_STREAM_CLOSED));
  CHECK(chunkfold_stream_next_verdict(stream, &cursor, &verdict) == CHUNKFOLD_NONE);
  CHECK(chunkfold_stream_finish(stream, &kind, NULL) == CHUNKFOLD_NONE);
  IS(block_at(stream, 0).name, "rm");

  OK(chunkfold_stream_violation(stream, 0, &violation));
  IS(violation.rule, "delta-without-open-block");
  CHECK(violation.level == CHUNKFOLD_LEVEL_GRAMMAR && violation.chunk == 0 && violation.index == 0);
  OK(chunkfold_stream_latest_violation(stream, 0, &violation));
  IS(violation.rule, "missing-finish");
  CHECK(violation.chunk == 1 && violation.index == -1);
  CHECK(chunkfold_stream_latest_violation(stream, 1, &violation) == CHUNKFOLD_NONE);
  CHECK(chunkfold_stream_push_text_delta(stream, 1, S("late")) == CHUNKFOLD_ENDED);
}

static void each_call_has_its_verdict(chunkfold_stream *stream) {
  chunkfold_verdict verdict = {.size = sizeof verdict};
  size_t cursor = 0;
  OK(chunkfold_stream_push_tool_call_delta(stream, 0, S("a"), S("ls"), S("")));
  OK(chunkfold_stream_push_text_delta(stream, 1, S("and")));
  OK(chunkfold_stream_push_tool_call_delta(stream, 2, S("b"), S("rm"), S("{\"pa")));
  OK(chunkfold_stream_push_finish(stream, S(CHUNKFOLD_FINISH_STOP), NULL));
  CHECK(turned_out(stream, CHUNKFOLD_OUTCOME_TOOL_CALLS, ""));
  OK(chunkfold_stream_next_verdict(stream, &cursor, &verdict));
  CHECK(verdict.runnable && verdict.code.ptr == NULL && verdict.answer.ptr == NULL);
  IS(verdict.arguments, "{}");
  OK(chunkfold_stream_next_verdict(stream, &cursor, &verdict));
  CHECK(!verdict.runnable && !strncmp(verdict.answer.ptr, "Error: invalid arguments", 24));
  IS(verdict.id, "b");
  IS(verdict.code, CHUNKFOLD_CODE_INVALID_ARGS);
  CHECK(chunkfold_stream_next_verdict(stream, &cursor, &verdict) == CHUNKFOLD_NONE);
}

static void a_token_limit_drops_half_a_call_and_its_replay_entry(chunkfold_stream *stream) {
  chunkfold_preview preview = {.size = sizeof preview};
  chunkfold_block block = {.size = sizeof block};
  chunkfold_message message = {.size = sizeof message, .id = S("m"), .provider = S("p"), .model = S("x")};
  chunkfold_chunk finish = {.size = sizeof finish,
                            .chunk_type = CHUNKFOLD_CHUNK_FINISH,
                            .finish_kind = S(CHUNKFOLD_FINISH_MAX_TOKENS),
                            .replay_state = S("{\"response\":1,\"blocks\":[2,3]}")};
  size_t cursor = 0;
  OK(chunkfold_stream_push_tool_call_delta(stream, 0, S("a"), S("rm"), S("{\"paths\":[\"/t")));
  OK(chunkfold_stream_preview(stream, 0, &preview));
  IS(preview.arguments, "{\"paths\":[\"/t");
  CHECK(!strcmp(preview.closers, "\"]}"));
  OK(chunkfold_stream_push_reasoning_delta(stream, 1, S("Hm")));
  CHECK(chunkfold_stream_preview(stream, 1, &preview) == CHUNKFOLD_NONE);
  OK(chunkfold_stream_push(stream, &finish));

  CHECK(turned_out(stream, CHUNKFOLD_OUTCOME_TRUNCATED, ""));
  OK(chunkfold_stream_next_block(stream, &cursor, &block));
  CHECK(block.kind == CHUNKFOLD_BLOCK_REASONING);
  CHECK(chunkfold_stream_next_block(stream, &cursor, &block) == CHUNKFOLD_NONE);
  CHECK(chunkfold_stream_write_replay_state(stream, buffer, 26, &written.len) == CHUNKFOLD_BUFFER_TOO_SMALL);
  OK(chunkfold_stream_write_replay_state(stream, buffer, 27, &written.len));
  IS(written, "{\"response\":1,\"blocks\":[3]}");
  OK(chunkfold_stream_write_message(stream, &message, buffer, sizeof buffer, &written.len));
  IS(written, "{\"id\":\"m\",\"role\":\"assistant\",\"content\":[{\"type\":\"reasoning\",\"text\":\"Hm\"}],"
              "\"source\":{\"kind\":\"model\",\"provider\":\"p\",\"model\":\"x\","
              "\"replayState\":{\"response\":1,\"blocks\":[3]}}}");
}

static void a_cancel_keeps_the_text_that_is_not_blank(chunkfold_stream *stream) {
  chunkfold_block block = {.size = sizeof block};
  chunkfold_message message = {.size = sizeof message, .interrupted = 1, .other_source = S("{\"kind\":\"k\"}")};
  size_t cursor = 0;
  OK(chunkfold_stream_push_text_delta(stream, 0, S(" ")));
  OK(chunkfold_stream_push_text_delta(stream, 1, S("Hal")));
  OK(chunkfold_stream_cancel(stream));
  CHECK(turned_out(stream, CHUNKFOLD_OUTCOME_INTERRUPTED, CHUNKFOLD_CODE_ABORTED));
  OK(chunkfold_stream_next_interrupted_block(stream, &cursor, &block));
  IS(block.text, "Hal");
  OK(chunkfold_stream_write_message(stream, &message, buffer, sizeof buffer, &written.len));
  IS(written, "{\"id\":\"\",\"role\":\"assistant\",\"content\":[{\"type\":\"text\",\"text\":\"Hal\"}],"
              "\"source\":{\"kind\":\"k\"}}");
}

static void split_characters_are_rejoined(chunkfold_stream *stream) {
  chunkfold_chunk delta = {.size = sizeof delta, .chunk_type = CHUNKFOLD_CHUNK_TEXT_DELTA};
  OK(chunkfold_stream_push_text_delta(stream, 0, S("\xe6\xb5")));
  OK(chunkfold_stream_push_text_delta(stream, 0, S("\x81")));
  delta.high_surrogate = 0xd83d;
  OK(chunkfold_stream_push(stream, &delta));
  delta.high_surrogate = 0, delta.low_surrogate = 0xde00;
  OK(chunkfold_stream_push(stream, &delta));
  IS(block_at(stream, 0).text, "\xe6\xb5\x81\xf0\x9f\x98\x80");
}

static void whole_blocks_usage_and_failures_come_back_as_given(chunkfold_stream *stream) {
  chunkfold_block image = {.size = sizeof image, .kind = CHUNKFOLD_BLOCK_OPAQUE, .block_type = S("image"),
                           .json = S("{\"type\":\"image\"}")};
  chunkfold_chunk end = {.size = sizeof end, .chunk_type = CHUNKFOLD_CHUNK_BLOCK_END, .index = 7, .block = &image};
  chunkfold_usage usage = {.size = sizeof usage, .input_tokens = 9, .has_reasoning_tokens = 1};
  chunkfold_usage read = {.size = sizeof read};
  chunkfold_failure given = {.size = sizeof given, .code = S("RATE_LIMIT"), .message = S("slow down"),
      .request_id = S("r1"), .status = 429, .provider_retry_after_ms = 1500};
  chunkfold_failure failure = {.size = sizeof failure};
  chunkfold_progress progress = {.size = sizeof progress};
  chunkfold_str kind;
  int64_t index;
  uint8_t closed;
  CHECK(chunkfold_stream_usage(stream, &read) == CHUNKFOLD_NONE);
  OK(chunkfold_stream_push(stream, &end));
  OK(chunkfold_stream_push_usage(stream, &usage));
  OK(chunkfold_stream_push_finish(stream, S(CHUNKFOLD_FINISH_ERROR), &given));

  IS(block_at(stream, 7).json, "{\"type\":\"image\"}");
  OK(chunkfold_stream_seen(stream, 0, &index, &closed));
  CHECK(index == 7 && closed);
  OK(chunkfold_stream_usage(stream, &read));
  CHECK(read.input_tokens == 9 && read.has_reasoning_tokens && !read.has_cache_read_tokens);
  OK(chunkfold_stream_finish(stream, &kind, &failure));
  IS(kind, "error");
  IS(failure.request_id, "r1");
  CHECK(failure.status == 429 && failure.provider_retry_after_ms == 1500);
  OK(chunkfold_stream_progress(stream, &progress));
  CHECK(!progress.ended && progress.content_len == 21 && progress.seen_count == 1);
  CHECK(progress.chunk_count == 3 && progress.violation_count == 2);
  OK(chunkfold_write_chunk(&end, buffer, sizeof buffer, &written.len));
  IS(written, "{\"type\":\"block-end\",\"index\":7,\"block\":{\"type\":\"image\"}}");
}

static void the_guard_and_allowed_rules_outlast_a_reset(chunkfold_stream *stream) {
  chunkfold_violation violation = {.size = sizeof violation};
  OK(chunkfold_stream_set_guard(stream, CHUNKFOLD_GUARD_ENFORCE));
  OK(chunkfold_stream_allow(stream, S("delta-without-open-block")));
  OK(chunkfold_stream_reset(stream));
  OK(chunkfold_stream_push_text_delta(stream, 0, S("Hi")));
  CHECK(chunkfold_stream_violation(stream, 0, &violation) == CHUNKFOLD_NONE);
  CHECK(turned_out(stream, CHUNKFOLD_OUTCOME_FAILED, CHUNKFOLD_CODE_INVARIANT));
}

static void the_host_s_failure_stands(chunkfold_stream *stream) {
  chunkfold_failure failure = {.size = sizeof failure, .code = S("TRANSPORT"), .message = S("reset")};
  OK(chunkfold_stream_fail(stream, &failure));
  CHECK(turned_out(stream, CHUNKFOLD_OUTCOME_FAILED, CHUNKFOLD_CODE_TRANSPORT));
}

static void a_view_fed_back_fails_the_stream(chunkfold_stream *stream) {
  OK(chunkfold_stream_push_text_delta(stream, 0, S("Hi")));
  CHECK(chunkfold_stream_push_text_delta(stream, 0, block_at(stream, 0).text) == CHUNKFOLD_ERR_OVERLAP);
  CHECK(chunkfold_stream_push_finish(stream, S("stop"), NULL) == CHUNKFOLD_ENDED);
  CHECK(turned_out(stream, CHUNKFOLD_OUTCOME_FAILED, CHUNKFOLD_CODE_INVARIANT));
  IS(block_at(stream, 0).text, "Hi");
}

static void a_refusal_sticks_until_the_stream_moves(chunkfold_stream *large) {
  chunkfold_stream *small = new_stream(CHUNKFOLD_FORMAT_NONE, 5, 1, 0);
  OK(chunkfold_stream_push_text_delta(small, 0, S("Hello")));
  CHECK(chunkfold_stream_push_text_delta(small, 0, S("!")) == CHUNKFOLD_FULL_BYTES);
  CHECK(chunkfold_stream_push_finish(small, S("stop"), NULL) == CHUNKFOLD_FULL_BYTES);
  CHECK(turned_out(small, CHUNKFOLD_OUTCOME_FAILED, CHUNKFOLD_CODE_LIMIT_EXCEEDED));
  OK(chunkfold_stream_resume_from(large, small));
  OK(chunkfold_stream_push_text_delta(large, 0, S("!")));
  OK(chunkfold_stream_push_finish(large, S("stop"), NULL));
  CHECK(turned_out(large, CHUNKFOLD_OUTCOME_COMPLETED, ""));
  IS(block_at(large, 0).text, "Hello!");

  CHECK(chunkfold_stream_resume_from(small, large) == CHUNKFOLD_FULL_BYTES);
  IS(block_at(small, 0).text, "Hello");
  OK(chunkfold_stream_reset(small));
  OK(chunkfold_stream_push_text_delta(small, 0, S("a")));
  CHECK(chunkfold_stream_push_text_delta(small, 1, S("b")) == CHUNKFOLD_FULL_BLOCKS);
  free(small);
}

static void a_handle_can_be_moved(chunkfold_stream *stream) {
  chunkfold_config config = {.size = sizeof config, .max_bytes = 256, .max_blocks = 4};
  size_t size;
  OK(chunkfold_stream_size(&config, &size));
  OK(chunkfold_stream_push_text_delta(stream, 0, S("Hel")));
  chunkfold_stream *moved = memcpy(malloc(size), stream, size);
  memset(stream, 0xaa, size);
  OK(chunkfold_stream_push_text_delta(moved, 0, S("lo")));
  IS(block_at(moved, 0).text, "Hello");
  free(moved);
}

int main(void) {
  void (*const tests[])(chunkfold_stream *) = {
      a_cut_stream_hands_out_no_call,
      each_call_has_its_verdict,
      a_token_limit_drops_half_a_call_and_its_replay_entry,
      a_cancel_keeps_the_text_that_is_not_blank,
      split_characters_are_rejoined,
      whole_blocks_usage_and_failures_come_back_as_given,
      the_guard_and_allowed_rules_outlast_a_reset,
      the_host_s_failure_stands,
      a_view_fed_back_fails_the_stream,
      a_refusal_sticks_until_the_stream_moves,
      a_handle_can_be_moved,
  };
  for (size_t at = 0; at < sizeof tests / sizeof *tests; at++) {
    chunkfold_stream *stream = new_stream(CHUNKFOLD_FORMAT_NONE, 256, 4, 0);
    tests[at](stream);
    free(stream);
  }
  return 0;
}
