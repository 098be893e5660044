/* Saving, loading and turns. */
#include "check.h"

static const char BODY[] =
    "{\"type\":\"message\",\"stop_reason\":\"tool_use\",\"content\":["
    "{\"type\":\"thinking\",\"thinking\":\"Hm\",\"signature\":\"c2ln\"},"
    "{\"type\":\"tool_use\",\"id\":\"a\",\"name\":\"ls\",\"input\":{}}]}";

static char text[2048];

static chunkfold_stream *fed(size_t len) {
  chunkfold_stream *stream = new_stream(CHUNKFOLD_FORMAT_ANTHROPIC, 1024, 4, 4096);
  OK(chunkfold_stream_feed(stream, BODY, len, NULL));
  OK(chunkfold_stream_end(stream));
  return stream;
}

static chunkfold_turn *new_turn(chunkfold_format format, size_t scratch) {
  chunkfold_config config = {sizeof config, format, 0, 0, scratch};
  chunkfold_turn *turn;
  size_t size;
  OK(chunkfold_turn_size(&config, &size));
  CHECK(size <= CHUNKFOLD_TURN_SIZE(scratch));
  OK(chunkfold_turn_init(malloc(size), size, CHUNKFOLD_VERSION, &config, &turn));
  return turn;
}

/* A byte at a time, with the saver moved between any two. */
static size_t save(const chunkfold_stream *stream) {
  static CHUNKFOLD_MEMORY(memory[2], CHUNKFOLD_SAVER_SIZE);
  chunkfold_config config = {.size = sizeof config};
  chunkfold_saver *saver;
  size_t at = 0, len;
  OK(chunkfold_saver_init(memory[1], sizeof *memory, CHUNKFOLD_VERSION, &config, &saver));
  for (uint8_t is_done = 0; !is_done; at += len) {
    void *old = saver;
    saver = memcpy(memory[at % 2], old, sizeof *memory);
    memset(old, 0xaa, sizeof *memory);
    OK(chunkfold_saver_write(saver, stream, text + at, 1, &len, &is_done));
  }
  return at;
}

static const char *turn_text(chunkfold_turn *turn, const chunkfold_stream *stream) {
  size_t at = 0, len;
  for (uint8_t is_done = 0; !is_done; at += len)
    OK(chunkfold_turn_write(turn, stream, text + at, 3, &len, &is_done));
  text[at] = 0;
  return text;
}

static void a_loaded_reply_keeps_its_outcome(void) {
  chunkfold_stream *whole = fed(strlen(BODY)), *cut = fed(0);
  chunkfold_stream *loaded = new_stream(CHUNKFOLD_FORMAT_NONE, 1024, 4, 4096);
  chunkfold_format dialect;
  OK(chunkfold_stream_load(loaded, text, save(whole)));
  CHECK(turned_out(loaded, CHUNKFOLD_OUTCOME_TOOL_CALLS, ""));
  OK(chunkfold_stream_dialect(loaded, &dialect));
  CHECK(dialect == CHUNKFOLD_FORMAT_ANTHROPIC);
  /* It has no replay state, but knows what it decodes. */
  dialect = CHUNKFOLD_FORMAT_NONE;
  OK(chunkfold_stream_dialect(cut, &dialect));
  CHECK(dialect == CHUNKFOLD_FORMAT_ANTHROPIC);
  OK(chunkfold_stream_load(loaded, text, save(cut)));
  CHECK(turned_out(loaded, CHUNKFOLD_OUTCOME_FAILED, "STREAM_CLOSED"));
  CHECK(chunkfold_stream_dialect(loaded, &dialect) == CHUNKFOLD_NONE);

  chunkfold_message message = {.size = sizeof message};
  size_t len;
  OK(chunkfold_stream_write_message(whole, &message, text, sizeof text, &len));
  OK(chunkfold_stream_load(loaded, text, len));
  CHECK(turned_out(loaded, CHUNKFOLD_OUTCOME_OTHER, ""));
  IS(block_at(loaded, 1).name, "ls");

  chunkfold_stream *small = new_stream(CHUNKFOLD_FORMAT_NONE, 1024, 1, 4096);
  CHECK(chunkfold_stream_load(small, text, len) == CHUNKFOLD_FULL_BLOCKS);
  CHECK(turned_out(small, CHUNKFOLD_OUTCOME_FAILED, "LIMIT_EXCEEDED"));
  free(whole), free(cut), free(loaded), free(small);
}

static void a_turn_waits_for_its_results(void) {
  chunkfold_stream *stream = fed(strlen(BODY));
  chunkfold_str why;
  size_t scratch, len;
  int64_t index;
  uint64_t count;
  uint8_t is_done;
  OK(chunkfold_stream_turn_workspace_len(stream, &scratch));
  chunkfold_turn *turn = new_turn(CHUNKFOLD_FORMAT_OPENAI_RESPONSES, scratch + 2);
  CHECK(chunkfold_turn_add_result(turn, stream, S("a"), S("\xff"), 0) == CHUNKFOLD_ERR_UTF8);
  CHECK(chunkfold_turn_write(turn, stream, text, 9, &len, &is_done) == CHUNKFOLD_NEEDS_INPUT);
  OK(chunkfold_turn_error(turn, &why, &index));
  CHECK(index == 1);
  CHECK(chunkfold_turn_add_result(turn, stream, S("b"), S(""), 0) == CHUNKFOLD_ERR_FIELD);
  OK(chunkfold_turn_error(turn, &why, &index));
  CHECK(index == -1 && chunkfold_str_is(why, "the turn has no call with this id"));

  OK(chunkfold_turn_add_result(turn, stream, block_at(stream, 1).id, S("no"), 1));
  CHECK(!strcmp(turn_text(turn, stream),
                "[{\"type\":\"function_call\",\"call_id\":\"a\",\"name\":\"ls\",\"arguments\":\"{}\"},"
                "{\"type\":\"function_call_output\",\"call_id\":\"a\",\"output\":\"Error: no\"}]"));
  CHECK(chunkfold_turn_error(turn, &why, &index) == CHUNKFOLD_NONE);
  OK(chunkfold_turn_loss(turn, 1, &why, &count));
  CHECK(count == 1 && chunkfold_str_is(why, "reasoning"));
  CHECK(chunkfold_turn_loss(turn, 2, &why, &count) == CHUNKFOLD_NONE);
  free(stream), free(turn);
}

static void a_turn_refuses_what_it_cannot_write(void) {
  static CHUNKFOLD_MEMORY(memory, CHUNKFOLD_TURN_SIZE(0));
  chunkfold_config config = {.size = sizeof config, .format = CHUNKFOLD_FORMAT_CHUNKS};
  chunkfold_stream *stream = fed(strlen(BODY));
  chunkfold_turn *turn;
  size_t len;
  uint8_t is_done;
  CHECK(chunkfold_turn_init(memory, sizeof memory, CHUNKFOLD_VERSION, &config, &turn) ==
        CHUNKFOLD_ERR_FORMAT);
  turn = new_turn(CHUNKFOLD_FORMAT_ANTHROPIC, 0);
  CHECK(chunkfold_turn_add_result(turn, stream, S("a"), S(""), 0) == CHUNKFOLD_FULL_SCRATCH);
  free(turn);

  turn = new_turn(CHUNKFOLD_FORMAT_ANTHROPIC, 0);
  char *in_stream = (char *)stream + 64;
  CHECK(chunkfold_turn_write(turn, stream, in_stream, 9, &len, &is_done) == CHUNKFOLD_ERR_OVERLAP);
  CHECK(strstr(turn_text(turn, stream), "\"signature\":\"c2ln\""));
  OK(chunkfold_stream_reset(stream));
  CHECK(chunkfold_turn_write(turn, stream, text, 9, &len, &is_done) == CHUNKFOLD_ERR_CHANGED);
  free(stream), free(turn);
}

int main(void) {
  a_loaded_reply_keeps_its_outcome();
  a_turn_waits_for_its_results();
  a_turn_refuses_what_it_cannot_write();
  return 0;
}
