/* Built with the first release's header, which lies beside it. It passes every struct of that
 * header to a later library. Each lies before a fence that must be neither read nor written. */
#include "check.h"

#define FENCE 0xa5
#define FENCED(type, name)                    \
  struct {                                    \
    type value;                               \
    unsigned char fence[64];                  \
  } name##_box;                               \
  type *name = &name##_box.value;             \
  memset(&name##_box, FENCE, sizeof name##_box); \
  memset(name, 0, sizeof *name);              \
  name->size = sizeof *name
#define INTACT(name) CHECK(name->size == sizeof *name && is_fence(name##_box.fence))

static int is_fence(const unsigned char *fence) {
  for (size_t at = 0; at < 64; at++) {
    if (fence[at] != FENCE) return 0;
  }
  return 1;
}

static const char BODY[] =
    "data: {\"choices\":[{\"delta\":{\"tool_calls\":[{\"index\":0,\"id\":\"c\",\"function\":"
    "{\"name\":\"ls\",\"arguments\":\"{}\"}}]},\"finish_reason\":\"tool_calls\"}],"
    "\"usage\":{\"prompt_tokens\":3,\"completion_tokens\":4}}\n\ndata: [DONE]\n\n";

/* Passes each chunk on as a copy, with copies of what it points to. */
static void relay(chunkfold_stream *from, const char *bytes, chunkfold_stream *to) {
  FENCED(chunkfold_chunk, chunk);
  FENCED(chunkfold_block, block);
  FENCED(chunkfold_usage, usage);
  FENCED(chunkfold_failure, failure);
  for (size_t taken;; bytes += taken) {
    chunkfold_status status = chunkfold_stream_step(from, bytes, strlen(bytes), &taken, chunk);
    if (status == CHUNKFOLD_ENDED) break;
    if (status == CHUNKFOLD_NEEDS_INPUT) {
      OK(chunkfold_stream_end_input(from));
      continue;
    }
    OK(status);
    if (chunk->block) *block = *chunk->block, chunk->block = block;
    if (chunk->usage) *usage = *chunk->usage, chunk->usage = usage;
    if (chunk->failure) *failure = *chunk->failure, chunk->failure = failure;
    INTACT(chunk);
    INTACT(block);
    INTACT(usage);
    INTACT(failure);
    OK(chunkfold_stream_push(to, chunk));
  }
  OK(chunkfold_stream_end(to));
}

static void a_reply_is_read(void) {
  static CHUNKFOLD_MEMORY(memory, CHUNKFOLD_STREAM_SIZE(1024, 4, 0));
  chunkfold_stream *from = new_stream(CHUNKFOLD_FORMAT_OPENAI_CHAT, 1024, 4, 4096), *stream;
  size_t cursor = 0, len;
  char json[1024];
  FENCED(chunkfold_config, config);
  FENCED(chunkfold_verdict, verdict);
  FENCED(chunkfold_block, block);
  FENCED(chunkfold_usage, usage);
  FENCED(chunkfold_preview, preview);
  FENCED(chunkfold_progress, progress);
  FENCED(chunkfold_message, message);
  config->max_bytes = 1024;
  config->max_blocks = 4;
  OK(chunkfold_stream_init(memory, sizeof memory, CHUNKFOLD_VERSION, config, &stream));
  relay(from, BODY, stream);

  OK(chunkfold_stream_next_verdict(stream, &cursor, verdict));
  OK(chunkfold_stream_block(stream, 0, block));
  OK(chunkfold_stream_usage(stream, usage));
  OK(chunkfold_stream_preview(stream, 0, preview));
  OK(chunkfold_stream_progress(stream, progress));
  OK(chunkfold_stream_write_message(stream, message, json, sizeof json, &len));
  CHECK(verdict->runnable && usage->output_tokens == 4 && progress->seen_count == 1);
  IS(block->name, "ls");
  IS(preview->arguments, "{}");
  INTACT(verdict);
  INTACT(block);
  INTACT(usage);
  INTACT(preview);
  INTACT(progress);
  free(from);
}

static void a_failure_is_retried(void) {
  chunkfold_stream *from = new_stream(CHUNKFOLD_FORMAT_OPENAI_CHAT, 1024, 4, 4096);
  chunkfold_stream *stream = new_stream(CHUNKFOLD_FORMAT_NONE, 1024, 4, 0);
  chunkfold_outcome outcome;
  uint64_t delay;
  char code[CHUNKFOLD_CLASSIFIED_CODE_SIZE];
  FENCED(chunkfold_response, response);
  FENCED(chunkfold_failure, failure);
  FENCED(chunkfold_retry_policy, policy);
  FENCED(chunkfold_provider_error, error);
  FENCED(chunkfold_invalid_field, invalid);
  response->status = 429;
  response->retry_after_ms = 2000;
  OK(chunkfold_stream_set_response(from, response));
  relay(from, "{}", stream);
  OK(chunkfold_stream_outcome(stream, &outcome, failure));
  OK(chunkfold_retry_preset(CHUNKFOLD_PRESET_DEFAULT, policy));
  OK(chunkfold_retry_delay_ms(policy, failure, 0, 0, &delay));
  CHECK(delay == 2000);

  error->status = 503;
  OK(chunkfold_classify(error, code, sizeof code, failure));
  IS(failure->code, CHUNKFOLD_CODE_SERVER);
  failure->status = 7;
  CHECK(chunkfold_validate_failure(failure, invalid) == CHUNKFOLD_ERR_FIELD);
  IS(invalid->field, "status");
  INTACT(failure);
  INTACT(policy);
  INTACT(invalid);
  free(from);
  free(stream);
}

static void rules_are_listed_and_reported(void) {
  chunkfold_stream *stream = new_stream(CHUNKFOLD_FORMAT_NONE, 0, 0, 0);
  FENCED(chunkfold_rule, rule);
  FENCED(chunkfold_violation, violation);
  OK(chunkfold_stream_end(stream));
  OK(chunkfold_stream_violation(stream, 0, violation));
  OK(chunkfold_rule_at(0, rule));
  IS(violation->rule, "missing-finish");
  CHECK(rule->advice.len > 0);
  INTACT(rule);
  INTACT(violation);
  free(stream);
}

static void an_array_has_the_old_stride(void) {
  chunkfold_error_node nodes[3] = {
      {.size = sizeof *nodes, .message = S("outer"), .has_cause = 1, .cause = 2},
      {.size = sizeof *nodes, .message = S("root")},
      {.size = sizeof *nodes, .message = S("middle"), .has_cause = 1, .cause = 1}};
  char buffer[64];
  chunkfold_str text = {buffer, 0};
  FENCED(chunkfold_tool_failure, answer);
  OK(chunkfold_render_chain(nodes, 3, buffer, sizeof buffer, &text.len));
  IS(text, "outer: middle: root");
  OK(chunkfold_answer_error(nodes, 3, buffer, sizeof buffer, answer));
  IS(answer->text, "Error: outer");
  INTACT(answer);
  nodes[1].size += sizeof(size_t);
  CHECK(chunkfold_render_chain(nodes, 3, buffer, sizeof buffer, &text.len) == CHUNKFOLD_ERR_SIZE);
}

/* Prints whether the library takes a rule that is larger than this header's. */
int main(void) {
  FENCED(chunkfold_rule, larger);
  a_reply_is_read();
  a_failure_is_retried();
  rules_are_listed_and_reported();
  an_array_has_the_old_stride();
  larger->size += sizeof larger_box.fence;
  puts(chunkfold_rule_at(0, larger) == CHUNKFOLD_OK ? "grown" : "not grown");
  return 0;
}
