/* The checker, the assembler and the outcome with no decoder, to measure their flash and stack. */
#include <chunkfold.h>

#include "../../examples/firmware/board.h"

#define S chunkfold_cstr

static CHUNKFOLD_MEMORY(memory, CHUNKFOLD_STREAM_SIZE(256, 2, 0));
static chunkfold_failure failure;
static chunkfold_block block;
static chunkfold_verdict call;

static void show(chunkfold_str text) {
  board_write(text.ptr, text.len);
  board_print("\n");
}

static void report(chunkfold_stream *stream) {
  chunkfold_outcome outcome;
  failure.size = sizeof failure, block.size = sizeof block, call.size = sizeof call;
  chunkfold_stream_end(stream);
  chunkfold_stream_outcome(stream, &outcome, &failure);
  if (outcome == CHUNKFOLD_OUTCOME_FAILED) show(failure.code);
  for (size_t at = 0; !chunkfold_stream_next_block(stream, &at, &block);) show(block.block_type);
  for (size_t at = 0; !chunkfold_stream_next_verdict(stream, &at, &call);) show(call.arguments);
}

static chunkfold_stream *begin(void) {
  static const chunkfold_config config = {sizeof config, CHUNKFOLD_FORMAT_NONE, 256, 2, 0};
  chunkfold_stream *stream = NULL;
  chunkfold_stream_init(memory, sizeof memory, CHUNKFOLD_VERSION, &config, &stream);
  chunkfold_stream_push_block_start(stream, 0, S(CHUNKFOLD_TYPE_TEXT));
  chunkfold_stream_push_block_start(stream, 1, S(CHUNKFOLD_TYPE_TOOL_CALL));
  chunkfold_stream_push_tool_call_delta(stream, 1, S("a"), S("ls"), S("{\"path\":\"\xc3"));
  chunkfold_stream_push_text_delta(stream, 0, S("This makes the call move."));
  return stream;
}

int main(void) {
  chunkfold_stream *stream = begin();
  chunkfold_stream_push_tool_call_delta(stream, 1, S("a"), S(""), S("\xa9\"}"));
  chunkfold_stream_push_block_end(stream, 0, S(CHUNKFOLD_TYPE_TEXT));
  chunkfold_stream_push_block_end(stream, 1, S(CHUNKFOLD_TYPE_TOOL_CALL));
  chunkfold_stream_push_finish(stream, S(CHUNKFOLD_FINISH_TOOL_CALLS), NULL);
  report(stream);

  stream = begin();
  failure.code = S(CHUNKFOLD_CODE_SERVER), failure.message = S("the prompt is too long");
  chunkfold_stream_push_finish(stream, S(CHUNKFOLD_FINISH_ERROR), &failure);
  report(stream);
  return 0;
}
