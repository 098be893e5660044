/* A stream that is fed bytes, and the decoder alone. */
#include "check.h"

static const char BODY[] =
    "data: {\"choices\":[{\"delta\":{\"content\":\"Hi\"}}]}\n\n"
    "data: {\"choices\":[{\"delta\":{\"tool_calls\":[{\"index\":0,\"id\":\"a\",\"function\":"
    "{\"name\":\"ls\",\"arguments\":\"{}\"}}]},\"finish_reason\":\"tool_calls\"}],"
    "\"usage\":{\"prompt_tokens\":9,\"completion_tokens\":4}}\n\n"
    "data: [DONE]\n\n";
#define BODY_LEN (sizeof BODY - 1)

static chunkfold_decoder *new_decoder(size_t scratch) {
  chunkfold_config config = {.size = sizeof config, .max_scratch = scratch};
  chunkfold_decoder *decoder;
  size_t size;
  OK(chunkfold_format_from_name(S("openai-chat"), &config.format));
  OK(chunkfold_decoder_size(&config, &size));
  CHECK(size <= CHUNKFOLD_DECODER_SIZE(scratch));
  CHECK(scratch != CHUNKFOLD_METER_BYTES || size <= 2048);
  OK(chunkfold_decoder_init(malloc(size), size, CHUNKFOLD_VERSION, &config, &decoder));
  return decoder;
}

static void a_cut_at_any_byte_gives_the_whole_outcome_or_fails(void) {
  chunkfold_stream *stream = new_stream(CHUNKFOLD_FORMAT_OPENAI_CHAT, 512, 2, 1024);
  size_t whole_from = (size_t)(strstr(BODY, "\n\ndata: [DONE]") - BODY);
  for (size_t len = 0; len <= BODY_LEN; len++) {
    chunkfold_outcome outcome;
    OK(chunkfold_stream_reset(stream));
    OK(chunkfold_stream_feed(stream, BODY, len, NULL));
    OK(chunkfold_stream_end(stream));
    OK(chunkfold_stream_outcome(stream, &outcome, NULL));
    if (len < whole_from) CHECK(outcome == CHUNKFOLD_OUTCOME_FAILED);
    if (len == BODY_LEN) CHECK(outcome == CHUNKFOLD_OUTCOME_TOOL_CALLS);
  }
  free(stream);
}

static void stepping_shows_each_chunk_while_the_stream_grows_from_nothing(void) {
  size_t limits[3] = {0}, at = 0, taken, count = 0;
  chunkfold_stream *stream = new_stream(CHUNKFOLD_FORMAT_OPENAI_CHAT, 0, 0, 0);
  chunkfold_chunk chunk = {.size = sizeof chunk};
  chunkfold_status status;
  while ((status = chunkfold_stream_step(stream, BODY + at, BODY_LEN - at, &taken, &chunk)) != CHUNKFOLD_ENDED) {
    at += taken;
    if (status == CHUNKFOLD_OK) {
      count++;
      if (chunk.chunk_type == CHUNKFOLD_CHUNK_BLOCK_END && chunk.index == 0) IS(chunk.block->text, "Hi");
      if (chunk.chunk_type == CHUNKFOLD_CHUNK_USAGE) CHECK(chunk.usage->input_tokens == 9);
      continue;
    }
    CHECK(status >= CHUNKFOLD_FULL_BYTES && status <= CHUNKFOLD_FULL_SCRATCH);
    limits[status - CHUNKFOLD_FULL_BYTES]++;
    chunkfold_stream *larger = new_stream(CHUNKFOLD_FORMAT_NONE, limits[0], limits[1], limits[2]);
    OK(chunkfold_stream_resume_from(larger, stream));
    free(stream);
    stream = larger;
  }
  OK(chunkfold_stream_end(stream));
  CHECK(count == 9 && limits[1] == 2 && turned_out(stream, CHUNKFOLD_OUTCOME_TOOL_CALLS, ""));
  free(stream);
}

static void an_error_status_fails_the_stream_with_the_response_s_facts(void) {
  chunkfold_stream *stream = new_stream(CHUNKFOLD_FORMAT_ANTHROPIC, 512, 2, 1024);
  chunkfold_response response = {.size = sizeof response, .request_id = S("req_1"), .status = 429,
      .retry_after_ms = 2000};
  chunkfold_failure failure = {.size = sizeof failure};
  chunkfold_outcome outcome;
  OK(chunkfold_stream_set_response(stream, &response));
  OK(chunkfold_stream_end_input(stream));
  OK(chunkfold_stream_end(stream));
  OK(chunkfold_stream_outcome(stream, &outcome, &failure));
  IS(failure.code, CHUNKFOLD_CODE_RATE_LIMIT);
  IS(failure.request_id, "req_1");
  CHECK(failure.status == 429 && failure.provider_retry_after_ms == 2000);

  response = (chunkfold_response){.size = sizeof response, .request_id = S("\xff"), .status = 200};
  OK(chunkfold_stream_reset(stream));
  OK(chunkfold_stream_set_response(stream, &response));
  free(stream);
}

static void what_is_not_kept_still_counts(void) {
  chunkfold_stream *stream = new_stream(CHUNKFOLD_FORMAT_OPENAI_CHAT, 2, 1, 1024);
  OK(chunkfold_stream_set_keep(stream, CHUNKFOLD_KEEP_TEXT));
  OK(chunkfold_stream_feed(stream, BODY, BODY_LEN, NULL));
  CHECK(chunkfold_stream_try_set_keep(stream, CHUNKFOLD_KEEP_CALLS) == CHUNKFOLD_NONE);
  OK(chunkfold_stream_end(stream));
  CHECK(turned_out(stream, CHUNKFOLD_OUTCOME_TOOL_CALLS, ""));
  IS(block_at(stream, 0).text, "Hi");
  free(stream);
}

static void usage_shows_before_the_finish(void) {
  chunkfold_stream *stream = new_stream(CHUNKFOLD_FORMAT_OPENAI_CHAT, 512, 2, 1024);
  chunkfold_usage usage = {.size = sizeof usage};
  CHECK(chunkfold_stream_usage(stream, &usage) == CHUNKFOLD_NONE);
  OK(chunkfold_stream_feed(stream, BODY, (size_t)(strstr(BODY, "data: [DONE]") - BODY), NULL));
  OK(chunkfold_stream_usage(stream, &usage));
  CHECK(usage.input_tokens == 9);
  free(stream);
}

static void bytes_need_a_format(void) {
  chunkfold_stream *stream = new_stream(CHUNKFOLD_FORMAT_NONE, 512, 2, 1024);
  chunkfold_format format;
  CHECK(chunkfold_format_from_name(S("smoke-signals"), &format) == CHUNKFOLD_NONE);
  CHECK(chunkfold_stream_feed(stream, BODY, BODY_LEN, NULL) == CHUNKFOLD_ERR_FORMAT);
  CHECK(turned_out(stream, CHUNKFOLD_OUTCOME_FAILED, CHUNKFOLD_CODE_INVARIANT));
  free(stream);
}

/* Decodes up to the finish, and gives how many chunks came before it. */
static size_t decode(chunkfold_decoder *decoder, size_t len, chunkfold_chunk *chunk) {
  size_t count = 0, taken;
  for (size_t at = 0;; at += taken, count++) {
    OK(chunkfold_decoder_decode(decoder, BODY + at, len - at, &taken, chunk));
    if (chunk->chunk_type == CHUNKFOLD_CHUNK_FINISH) return count;
  }
}

static void a_withdrawn_call_fails_only_chunks_that_are_handed_on(void) {
  static const char body[] =
      "data: {\"choices\":[{\"delta\":{\"tool_calls\":[{\"id\":\"a\",\"function\":"
      "{\"name\":\"f\",\"arguments\":\"{}\"}}]}}]}\n\n"
      "data: {\"choices\":[{\"delta\":{\"role\":\"tool\",\"tool_call_id\":\"a\"},"
      "\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n";
  for (uint8_t hands_on = 0; hands_on < 2; hands_on++) {
    chunkfold_stream *stream = new_stream(CHUNKFOLD_FORMAT_OPENAI_CHAT, 1024, 4, 2048);
    OK(chunkfold_stream_hand_chunks_on(stream, hands_on));
    OK(chunkfold_stream_feed(stream, body, sizeof body - 1, NULL));
    OK(chunkfold_stream_end(stream));
    CHECK(hands_on ? turned_out(stream, CHUNKFOLD_OUTCOME_FAILED, "MALFORMED_RESPONSE")
                   : turned_out(stream, CHUNKFOLD_OUTCOME_COMPLETED, ""));
    free(stream);
  }
}

static void a_meter_gives_only_usage_and_the_finish(void) {
  chunkfold_decoder *meter = new_decoder(CHUNKFOLD_METER_BYTES);
  chunkfold_chunk chunk = {.size = sizeof chunk};
  chunkfold_usage usage = {.size = sizeof usage};
  uint64_t line;
  uint8_t marker_seen;
  OK(chunkfold_decoder_set_keep(meter, CHUNKFOLD_KEEP_NOTHING));
  CHECK(decode(meter, BODY_LEN, &chunk) == 1);
  IS(chunk.finish_kind, CHUNKFOLD_FINISH_TOOL_CALLS);
  OK(chunkfold_decoder_usage(meter, &usage));
  OK(chunkfold_decoder_position(meter, &line, &marker_seen));
  CHECK(usage.output_tokens == 4 && marker_seen && line >= 3);

  OK(chunkfold_decoder_reset(meter));
  OK(chunkfold_decoder_try_set_keep(meter, CHUNKFOLD_KEEP_NOTHING));
  OK(chunkfold_decoder_cancel(meter));
  decode(meter, 0, &chunk);
  IS(chunk.failure->code, CHUNKFOLD_CODE_ABORTED);
  free(meter);
}

static void a_meter_reads_past_damage_and_names_the_reply(void) {
  static const char damage[] = "data: {\"id\":\"r1\",\"model\":\"m1\",\"choices\":[]}\n\ndata: {]\n\n";
  chunkfold_decoder *meter = new_decoder(CHUNKFOLD_METER_BYTES);
  chunkfold_chunk chunk = {.size = sizeof chunk};
  chunkfold_usage usage = {.size = sizeof usage};
  chunkfold_str id, model;
  size_t taken;
  OK(chunkfold_decoder_set_keep(meter, CHUNKFOLD_KEEP_NOTHING));
  OK(chunkfold_decoder_read_past_damage(meter, 1));
  OK(chunkfold_decoder_identity(meter, &id, &model));
  CHECK(!id.ptr && !model.ptr);
  CHECK(chunkfold_decoder_decode(meter, damage, sizeof damage - 1, &taken, &chunk) ==
        CHUNKFOLD_NEEDS_INPUT);
  decode(meter, BODY_LEN, &chunk);
  IS(chunk.failure->code, CHUNKFOLD_CODE_MALFORMED_RESPONSE);
  OK(chunkfold_decoder_usage(meter, &usage));
  CHECK(usage.output_tokens == 4);
  OK(chunkfold_decoder_identity(meter, &id, &model));
  IS(id, "r1");
  IS(model, "m1");
  free(meter);
}

static void a_fallback_serves_only_a_body_that_shows_no_format(void) {
  const chunkfold_format fallback = CHUNKFOLD_FORMAT_GEMINI;
  chunkfold_format format;
  OK(chunkfold_format_detect_or(BODY, BODY_LEN, 0, fallback, &format));
  CHECK(format == CHUNKFOLD_FORMAT_OPENAI_CHAT);
  OK(chunkfold_format_detect_or("<html>", 6, 0, fallback, &format));
  CHECK(format == fallback);
  CHECK(chunkfold_format_detect_or(BODY, 3, 0, fallback, &format) == CHUNKFOLD_NEEDS_INPUT);
  CHECK(chunkfold_format_detect_or(BODY, 3, 0, 99, &format) == CHUNKFOLD_ERR_ENUM);
}

static void a_full_decoder_moves_on_or_gives_up(void) {
  chunkfold_decoder *small = new_decoder(4), *large = new_decoder(1024);
  chunkfold_chunk chunk = {.size = sizeof chunk};
  size_t at, taken;
  CHECK(chunkfold_decoder_decode(small, BODY, BODY_LEN, &at, &chunk) == CHUNKFOLD_FULL_SCRATCH);
  OK(chunkfold_decoder_resume_from(large, small));
  OK(chunkfold_decoder_decode(large, BODY + at, BODY_LEN - at, &taken, &chunk));
  IS(chunk.block_type, CHUNKFOLD_TYPE_TEXT);
  OK(chunkfold_decoder_end(small));
  decode(small, 0, &chunk);
  IS(chunk.failure->code, CHUNKFOLD_CODE_LIMIT_EXCEEDED);
  free(small);
  free(large);
}

static void a_lean_stream_runs_the_same_call_and_keeps_no_replay_state(void) {
  static CHUNKFOLD_MEMORY(memory, CHUNKFOLD_STREAM_SIZE(16, 2, 1024));
  chunkfold_config config = {sizeof config, CHUNKFOLD_FORMAT_OPENAI_CHAT, 16, 2, 1024};
  chunkfold_stream *stream;
  /* The replay state alone would need more than these 16 bytes. */
  OK(chunkfold_stream_init_lean(memory, sizeof memory, CHUNKFOLD_VERSION, &config, &stream));
  OK(chunkfold_stream_feed(stream, BODY, BODY_LEN, NULL));
  OK(chunkfold_stream_end(stream));
  CHECK(turned_out(stream, CHUNKFOLD_OUTCOME_TOOL_CALLS, ""));
  IS(block_at(stream, 1).name, "ls");

  OK(chunkfold_stream_init(memory, sizeof memory, CHUNKFOLD_VERSION, &config, &stream));
  CHECK(chunkfold_stream_feed(stream, BODY, BODY_LEN, NULL) == CHUNKFOLD_FULL_BYTES);
}

int main(void) {
  a_lean_stream_runs_the_same_call_and_keeps_no_replay_state();
  a_cut_at_any_byte_gives_the_whole_outcome_or_fails();
  stepping_shows_each_chunk_while_the_stream_grows_from_nothing();
  an_error_status_fails_the_stream_with_the_response_s_facts();
  what_is_not_kept_still_counts();
  a_withdrawn_call_fails_only_chunks_that_are_handed_on();
  usage_shows_before_the_finish();
  bytes_need_a_format();
  a_meter_gives_only_usage_and_the_finish();
  a_meter_reads_past_damage_and_names_the_reply();
  a_fallback_serves_only_a_body_that_shows_no_format();
  a_full_decoder_moves_on_or_gives_up();
  return 0;
}
