/* Pushes typed chunks into a static buffer, then reads the blocks and the outcome. */
#include <chunkfold.h>
#include <stdio.h>

#define S chunkfold_cstr
#define SHOW(view) (int)(view).len, (view).len ? (view).ptr : ""

static CHUNKFOLD_MEMORY(memory, CHUNKFOLD_STREAM_SIZE(4096, 8, 0));

int main(void) {
  chunkfold_config config = {.size = sizeof config, .max_bytes = 4096, .max_blocks = 8};
  chunkfold_stream *stream;
  if (chunkfold_stream_init(memory, sizeof memory, CHUNKFOLD_VERSION, &config, &stream)) return 2;

  /* A push that goes wrong shows in the outcome, so its status may be ignored. */
  chunkfold_stream_push_block_start(stream, 0, S(CHUNKFOLD_TYPE_TEXT));
  chunkfold_stream_push_text_delta(stream, 0, S("Let me "));
  chunkfold_stream_push_text_delta(stream, 0, S("look."));
  chunkfold_stream_push_block_end(stream, 0, S(CHUNKFOLD_TYPE_TEXT));
  chunkfold_stream_push_block_start(stream, 1, S(CHUNKFOLD_TYPE_TOOL_CALL));
  chunkfold_stream_push_tool_call_delta(stream, 1, S("call_1"), S("ls"), S("{\"path\":"));
  chunkfold_stream_push_tool_call_delta(stream, 1, S("call_1"), S(""), S("\"/tmp\"}"));
  chunkfold_stream_push_block_end(stream, 1, S(CHUNKFOLD_TYPE_TOOL_CALL));
  chunkfold_stream_push_finish(stream, S(CHUNKFOLD_FINISH_TOOL_CALLS), NULL);
  chunkfold_stream_end(stream);

  chunkfold_block block = {.size = sizeof block};
  for (size_t at = 0; chunkfold_stream_next_block(stream, &at, &block) == CHUNKFOLD_OK;)
    if (block.kind == CHUNKFOLD_BLOCK_TEXT) printf("%.*s\n", SHOW(block.text));

  chunkfold_outcome outcome;
  chunkfold_failure failure = {.size = sizeof failure};
  if (chunkfold_stream_outcome(stream, &outcome, &failure)) return 2;
  if (outcome == CHUNKFOLD_OUTCOME_FAILED) {
    printf("%.*s: %.*s\n", SHOW(failure.code), SHOW(failure.message));
    return 1;
  }

  chunkfold_verdict call = {.size = sizeof call};
  for (size_t at = 0; chunkfold_stream_next_verdict(stream, &at, &call) == CHUNKFOLD_OK;) {
    if (call.runnable) printf("run %.*s with %.*s\n", SHOW(call.name), SHOW(call.arguments));
    else printf("answer %.*s with %.*s\n", SHOW(call.id), SHOW(call.answer));
  }
  return 0;
}
