/* A translator, a relay and call ids. */
#include "check.h"

#define TEXT "data: {\"id\":\"r1\",\"choices\":[{\"delta\":{\"content\":\"Hi\"}}]}\n\n"
#define CALL                                                                    \
  "data: {\"choices\":[{\"delta\":{\"tool_calls\":[{\"index\":0,\"id\":\"a.b\"," \
  "\"function\":{\"name\":\"ls\",\"arguments\":\"{}\"}}]}}]}\n\n"
#define END                                                                \
  "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"tool_calls\"}],"  \
  "\"usage\":{\"prompt_tokens\":9,\"completion_tokens\":4}}\n\ndata: [DONE]\n\n"

static char output[4096];

static chunkfold_translator *new_translator(chunkfold_format from, chunkfold_format to) {
  chunkfold_config config = {sizeof config, from, 1024, 4, 2048};
  chunkfold_translator *translator;
  size_t size;
  OK(chunkfold_translator_size(&config, &size));
  CHECK(size <= CHUNKFOLD_TRANSLATOR_SIZE(1024, 4, 2048));
  OK(chunkfold_translator_init(malloc(size), size, CHUNKFOLD_VERSION, &config, to, &translator));
  return translator;
}

/* What some input adds to the output, through a buffer of three bytes. */
#define DEFINE_POUR(kind)                                                                       \
  static const char *pour_##kind(chunkfold_##kind *kind, const chunkfold_tools *tools,          \
                                 const char *input) {                                           \
    size_t len = 0, taken, written;                                                             \
    for (uint8_t is_done = 0; !is_done; input += taken, len += written) {                       \
      CHECK(len + 3 < sizeof output);                                                           \
      OK(tools ? chunkfold_##kind##_feed_against(kind, tools, input, strlen(input), output + len, \
                                                 3, &taken, &written, &is_done)                 \
               : chunkfold_##kind##_feed(kind, input, strlen(input), output + len, 3, &taken,   \
                                         &written, &is_done));                                  \
    }                                                                                           \
    output[len] = 0;                                                                            \
    return output;                                                                              \
  }
DEFINE_POUR(translator)
DEFINE_POUR(relay)

static const chunkfold_tools *only(const char *name) {
  static CHUNKFOLD_MEMORY(memory, CHUNKFOLD_TOOLS_SIZE(256));
  chunkfold_config config = {sizeof config, 0, 256, 0, 0};
  chunkfold_tools *tools;
  OK(chunkfold_tools_init(memory, sizeof memory, CHUNKFOLD_VERSION, &config, &tools));
  OK(chunkfold_tools_add_name(tools, S(""), chunkfold_cstr(name)));
  return tools;
}

static void a_stream_is_translated_and_survives_a_move(void) {
  chunkfold_translator *first = new_translator(CHUNKFOLD_FORMAT_OPENAI_CHAT, CHUNKFOLD_FORMAT_ANTHROPIC);
  chunkfold_config config = {sizeof config, 0, 1024, 4, 2048};
  chunkfold_failure failure = {.size = sizeof failure};
  chunkfold_usage usage = {.size = sizeof usage};
  chunkfold_summary summary = {.size = sizeof summary};
  chunkfold_translator *translator;
  chunkfold_str loss;
  uint64_t count;
  uint16_t status;
  size_t size;
  OK(chunkfold_translator_set_identity(first, S("unused"), S("my-model"), 0));
  CHECK(strstr(pour_translator(first, NULL, TEXT CALL), "\"text\":\"Hi\""));
  CHECK(strstr(output, "\"id\":\"r1\"") && strstr(output, "my-model") && !strstr(output, "tool_use"));
  CHECK(chunkfold_translator_ending(first, &status, &failure) == CHUNKFOLD_NEEDS_INPUT);

  OK(chunkfold_translator_size(&config, &size));
  translator = memcpy(malloc(size), first, size);
  free(first);
  OK(chunkfold_translator_keep_alive(translator));
  CHECK(!strcmp(pour_translator(translator, NULL, ""), "event: ping\ndata: {\"type\":\"ping\"}\n\n"));
  CHECK(strstr(pour_translator(translator, NULL, END), "cfx_a-2Eb") && strstr(output, "message_stop"));
  OK(chunkfold_translator_ending(translator, &status, &failure));
  CHECK(status == 200 && failure.code.len == 0);
  OK(chunkfold_translator_usage(translator, &usage));
  CHECK(usage.input_tokens == 9 && usage.output_tokens == 4);
  OK(chunkfold_translator_summary(translator, &summary));
  CHECK(summary.outcome == CHUNKFOLD_OUTCOME_TOOL_CALLS && summary.runnable_calls == 1);
  OK(chunkfold_translator_loss(translator, 0, &loss, &count));
  CHECK(chunkfold_str_is(loss, "id") && count == 1);
  CHECK(chunkfold_translator_loss(translator, 1, &loss, &count) == CHUNKFOLD_NONE);
  free(translator);
}

static void typed_chunks_make_a_whole_reply(void) {
  chunkfold_translator *translator = new_translator(CHUNKFOLD_FORMAT_NONE, CHUNKFOLD_FORMAT_OPENAI_CHAT);
  chunkfold_chunk text = {.size = sizeof text, .chunk_type = CHUNKFOLD_CHUNK_TEXT_DELTA};
  chunkfold_chunk finish = {.size = sizeof finish, .chunk_type = CHUNKFOLD_CHUNK_FINISH};
  text.text = S("Hi");
  finish.finish_kind = S(CHUNKFOLD_FINISH_STOP);
  OK(chunkfold_translator_set_whole(translator, 1));
  OK(chunkfold_translator_push(translator, &text));
  OK(chunkfold_translator_push(translator, &finish));
  CHECK(!*pour_translator(translator, NULL, ""));
  OK(chunkfold_translator_end(translator));
  CHECK(strstr(pour_translator(translator, NULL, ""), "\"content\":\"Hi\"},\"finish_reason\":\"stop\""));
  free(translator);
}

static void an_undeclared_call_and_a_mistake_end_in_an_error(void) {
  const char *codes[] = {CHUNKFOLD_CODE_UNKNOWN_TOOL, CHUNKFOLD_CODE_INVARIANT};
  for (int is_mistake = 0; is_mistake < 2; is_mistake++) {
    chunkfold_translator *translator = new_translator(CHUNKFOLD_FORMAT_OPENAI_CHAT, CHUNKFOLD_FORMAT_GEMINI);
    chunkfold_failure failure = {.size = sizeof failure};
    uint16_t status;
    if (is_mistake) {
      CHECK(chunkfold_translator_feed(translator, NULL, 1, NULL, 0, NULL, NULL, NULL) == CHUNKFOLD_ERR_NULL);
    }
    CHECK(strstr(pour_translator(translator, only(is_mistake ? "ls" : "rm"), CALL END), "data: {\"error\""));
    CHECK(!strstr(output, "functionCall"));
    OK(chunkfold_translator_ending(translator, &status, &failure));
    CHECK(status == 500 && chunkfold_str_is(failure.code, codes[is_mistake]));
    free(translator);
  }
}

static chunkfold_relay *new_relay(const chunkfold_config *config) {
  chunkfold_relay *relay;
  size_t size;
  OK(chunkfold_relay_size(config, &size));
  CHECK(size <= CHUNKFOLD_RELAY_SIZE(config->max_bytes, config->max_blocks, config->max_scratch));
  OK(chunkfold_relay_init(malloc(size), size, CHUNKFOLD_VERSION, config, &relay));
  return relay;
}

static void a_relay_holds_a_call_until_its_verdict(void) {
  for (int is_declared = 0; is_declared < 2; is_declared++) {
    chunkfold_config config = {sizeof config, CHUNKFOLD_FORMAT_OPENAI_CHAT, 1024, 4, 2048};
    chunkfold_relay *relay = new_relay(&config);
    const chunkfold_tools *tools = only(is_declared ? "ls" : "rm");
    chunkfold_failure failure = {.size = sizeof failure};
    chunkfold_summary summary = {.size = sizeof summary};
    chunkfold_usage usage = {.size = sizeof usage};
    uint16_t status;
    uint8_t is_holding;
    CHECK(!strcmp(pour_relay(relay, tools, TEXT CALL), TEXT));
    OK(chunkfold_relay_is_holding(relay, &is_holding));
    CHECK(is_holding && chunkfold_relay_ending(relay, &status, &failure) == CHUNKFOLD_NEEDS_INPUT);
    OK(chunkfold_relay_keep_alive(relay));
    CHECK(!strcmp(pour_relay(relay, tools, ""), ": keep-alive\n\n"));
    pour_relay(relay, tools, END);
    CHECK(is_declared ? !strcmp(output, CALL END) : !strncmp(output, "data: {\"error\"", 14));
    OK(chunkfold_relay_end(relay));
    CHECK(!*pour_relay(relay, tools, ""));

    OK(chunkfold_relay_ending(relay, &status, &failure));
    OK(chunkfold_relay_summary(relay, &summary));
    OK(chunkfold_relay_usage(relay, &usage));
    CHECK(status == (is_declared ? 200 : 500) && usage.output_tokens == 4);
    CHECK(summary.outcome == (is_declared ? CHUNKFOLD_OUTCOME_TOOL_CALLS : CHUNKFOLD_OUTCOME_FAILED));
    CHECK(chunkfold_str_is(summary.code, is_declared ? "" : CHUNKFOLD_CODE_UNKNOWN_TOOL));
    CHECK(summary.runnable_calls == (size_t)is_declared && summary.rejected_calls == (size_t)!is_declared);
    IS(summary.id, "r1");
    free(relay);
  }
}

static void a_relay_that_stalls_goes_on_in_more_memory(void) {
  chunkfold_config config = {sizeof config, CHUNKFOLD_FORMAT_OPENAI_CHAT, 1, 1, 1};
  chunkfold_relay *relay = new_relay(&config);
  const char *input = TEXT CALL END;
  size_t len = 0, taken, written;
  OK(chunkfold_relay_set_stalls(relay, 1));
  for (uint8_t is_done = 0; !is_done;) {
    chunkfold_relay *larger;
    chunkfold_status status =
        chunkfold_relay_feed(relay, input, strlen(input), output + len, 64, &taken, &written, &is_done);
    if (status == CHUNKFOLD_OK) {
      input += taken;
      len += written;
      continue;
    }
    CHECK(status >= CHUNKFOLD_FULL_BYTES && status <= CHUNKFOLD_FULL_SCRATCH);
    *(status == CHUNKFOLD_FULL_BYTES    ? &config.max_bytes
      : status == CHUNKFOLD_FULL_BLOCKS ? &config.max_blocks
                                        : &config.max_scratch) *= 2;
    larger = new_relay(&config);
    OK(chunkfold_relay_resume_from(larger, relay));
    free(relay);
    relay = larger;
  }
  output[len] = 0;
  CHECK(!strcmp(output, TEXT CALL END));
  CHECK(config.max_bytes < 2 * strlen(CALL END) && config.max_blocks == 2);
  free(relay);
}

#define LINE(message, done) "{\"model\":\"m\",\"message\":{" message "},\"done\":" done "}\n"
#define TEXT_LINES LINE("\"content\":\"H\"", "false") LINE("\"content\":\"i\"", "false")
#define CALL_LINE LINE("\"tool_calls\":[{\"function\":{\"name\":\"ls\",\"arguments\":{}}}]", "false")

static void a_dialect_that_is_no_target_is_relayed(void) {
  static CHUNKFOLD_MEMORY(memory, CHUNKFOLD_TRANSLATOR_SIZE(1024, 4, 2048));
  chunkfold_config config = {sizeof config, CHUNKFOLD_FORMAT_OLLAMA, 1024, 4, 2048};
  chunkfold_translator *translator;
  chunkfold_relay *good = new_relay(&config), *cut = new_relay(&config);
  CHECK(!strcmp(pour_relay(good, NULL, TEXT_LINES CALL_LINE LINE("", "true")), TEXT_LINES CALL_LINE LINE("", "true")));
  CHECK(!strstr(pour_relay(cut, NULL, TEXT_LINES CALL_LINE), "ls\""));
  OK(chunkfold_relay_end(cut));
  CHECK(strstr(pour_relay(cut, NULL, ""), "{\"error\":\"") && !strstr(output, "ls\""));
  CHECK(chunkfold_translator_init(memory, sizeof memory, CHUNKFOLD_VERSION, &config, CHUNKFOLD_FORMAT_OLLAMA,
                                  &translator) == CHUNKFOLD_ERR_FORMAT);
  free(good);
  free(cut);
}

static void a_relay_needs_a_dialect(void) {
  static CHUNKFOLD_MEMORY(memory, CHUNKFOLD_RELAY_SIZE(0, 0, 0));
  chunkfold_config config = {sizeof config, CHUNKFOLD_FORMAT_CHUNKS, 0, 0, 0};
  chunkfold_relay *relay;
  CHECK(chunkfold_relay_init(memory, sizeof memory, CHUNKFOLD_VERSION, &config, &relay) == CHUNKFOLD_ERR_FORMAT);
}

static void an_id_is_escaped_and_restored(void) {
  char escaped[64], restored[64];
  size_t len;
  OK(chunkfold_escape_call_id(S("a.b"), CHUNKFOLD_FORMAT_ANTHROPIC, escaped, sizeof escaped, &len));
  OK(chunkfold_restore_call_id((chunkfold_str){escaped, len}, restored, sizeof restored, &len));
  IS(((chunkfold_str){restored, len}), "a.b");
  CHECK(chunkfold_escape_call_id(S("a.b"), CHUNKFOLD_FORMAT_GEMINI, escaped, 64, &len) == CHUNKFOLD_NONE);
  CHECK(chunkfold_restore_call_id(S("a.b"), restored, sizeof restored, &len) == CHUNKFOLD_NONE);
}

int main(void) {
  a_stream_is_translated_and_survives_a_move();
  typed_chunks_make_a_whole_reply();
  an_undeclared_call_and_a_mistake_end_in_an_error();
  a_relay_holds_a_call_until_its_verdict();
  a_relay_that_stalls_goes_on_in_more_memory();
  a_dialect_that_is_no_target_is_relayed();
  a_relay_needs_a_dialect();
  an_id_is_escaped_and_restored();
  return 0;
}
