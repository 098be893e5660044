/* What a host logs of its replies. */
#include "check.h"

static void usage_adds_up_in_place(void) {
  chunkfold_usage sum = {.size = sizeof sum}, one = sum;
  uint64_t total;
  one.input_tokens = 1, one.output_tokens = 2, one.cache_write_tokens = 999;
  one.has_cache_read_tokens = 1, one.cache_read_tokens = 10;
  for (int count = 0; count < 3; count++) OK(chunkfold_usage_add(&sum, &one, &sum));
  CHECK(sum.input_tokens == 3 && sum.output_tokens == 6 && sum.cache_read_tokens == 30);
  CHECK(sum.has_cache_read_tokens && !sum.has_cache_write_tokens && !sum.has_reasoning_tokens);
  OK(chunkfold_usage_total_input_tokens(&sum, &total));
  CHECK(total == 33);
}

static void each_outcome_has_its_name(void) {
  const struct {
    chunkfold_outcome outcome;
    const char *name;
  } rows[] = {{CHUNKFOLD_OUTCOME_COMPLETED, "completed"}, {CHUNKFOLD_OUTCOME_TOOL_CALLS, "tool-calls"},
              {CHUNKFOLD_OUTCOME_TRUNCATED, "truncated"}, {CHUNKFOLD_OUTCOME_INTERRUPTED, "interrupted"},
              {CHUNKFOLD_OUTCOME_FAILED, "failed"},       {CHUNKFOLD_OUTCOME_OTHER, "other"}};
  chunkfold_str name;
  for (size_t at = 0; at < sizeof rows / sizeof *rows; at++) {
    OK(chunkfold_outcome_name(rows[at].outcome, &name));
    IS(name, rows[at].name);
  }
  CHECK(chunkfold_outcome_name(0, &name) == CHUNKFOLD_NONE);
}

static void a_reply_that_is_cancelled_in_an_event_that_does_not_fit_is_interrupted(void) {
  const char *body = "data: {\"id\":\"r\",\"model\":\"m\",\"choices\":[{\"delta\":{\"content\":\"Hello\"}}]}\n\n";
  chunkfold_stream *stream = new_stream(CHUNKFOLD_FORMAT_OPENAI_CHAT, 2, 1, 1024);
  chunkfold_chunk chunk = {.size = sizeof chunk};
  chunkfold_outcome outcome;
  chunkfold_str id, model;
  size_t taken;
  OK(chunkfold_stream_step(stream, body, strlen(body), &taken, &chunk));
  OK(chunkfold_stream_cancel(stream));
  OK(chunkfold_stream_outcome(stream, &outcome, NULL));
  CHECK(outcome == CHUNKFOLD_OUTCOME_INTERRUPTED);
  OK(chunkfold_stream_identity(stream, &id, &model));
  IS(id, "r");
  IS(model, "m");
  free(stream);
}

int main(void) {
  usage_adds_up_in_place();
  each_outcome_has_its_name();
  a_reply_that_is_cancelled_in_an_event_that_does_not_fit_is_interrupted();
  return 0;
}
