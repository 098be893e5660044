/* A gateway with no heap: decodes a provider's reply as it trickles in, and runs a tool only if
 * the whole call has come. */
#include <chunkfold.h>

#include "board.h"

enum { MAX_BYTES = 4096, MAX_BLOCKS = 8, MAX_SCRATCH = 2048, PIECE = 64 };
static CHUNKFOLD_MEMORY(memory, CHUNKFOLD_STREAM_SIZE(MAX_BYTES, MAX_BLOCKS, MAX_SCRATCH));
static chunkfold_stream *stream;

#define EVENT(delta, rest) \
  "data: {\"id\":\"r1\",\"model\":\"m\",\"choices\":[{\"index\":0,\"delta\":" delta rest "}]}\n\n"
#define CALL(fields) EVENT("{\"tool_calls\":[{\"index\":0," fields "}]}", "")

static const char TEXT[] = EVENT("{\"content\":\"Opening the valve. \"}", "");
static const char CALL_START[] =
    CALL("\"id\":\"call_1\",\"function\":{\"name\":\"set_valve\",\"arguments\":\"{\\\"percent\\\":4\"}");
static const char CALL_END[] = CALL("\"function\":{\"arguments\":\"0}\"}")
    EVENT("{}", ",\"finish_reason\":\"tool_calls\"") "data: [DONE]\n\n";
static const char OVERFLOW[] = "{\"error\":{\"message\":\"The prompt is too long for this model.\"}}";

static void show(chunkfold_str text) { board_write(text.ptr, text.len); }

/* Stands in for a modem. The outcome accounts for whatever a feed refuses. */
static void receive(const char *bytes) {
  static char piece[PIECE];
  while (*bytes) {
    size_t len = 0;
    while (len < PIECE && *bytes) piece[len++] = *bytes++;
    chunkfold_stream_feed(stream, piece, len, NULL);
  }
}

static void act(const char *label) {
  static chunkfold_failure failure;
  static chunkfold_verdict call;
  static chunkfold_block block;
  chunkfold_outcome outcome = CHUNKFOLD_OUTCOME_FAILED;
  failure.size = sizeof failure, call.size = sizeof call, block.size = sizeof block;

  chunkfold_stream_end(stream);
  chunkfold_stream_outcome(stream, &outcome, &failure);
  board_print(label);
  if (outcome == CHUNKFOLD_OUTCOME_FAILED) show(failure.code);
  for (size_t at = 0; chunkfold_stream_next_verdict(stream, &at, &call) == CHUNKFOLD_OK;) {
    board_print(call.runnable ? "run " : "reject ");
    show(call.name);
    show(call.arguments);
  }
  board_print(", with ");
  board_print_number(chunkfold_stream_block(stream, 0, &block) == CHUNKFOLD_OK ? block.text.len : 0);
  board_print(" bytes of text\n");
  chunkfold_stream_reset(stream);
}

int main(void) {
  static const chunkfold_config config = {sizeof config, CHUNKFOLD_FORMAT_OPENAI_CHAT, MAX_BYTES,
                                          MAX_BLOCKS, MAX_SCRATCH};
  if (chunkfold_stream_init(memory, sizeof memory, CHUNKFOLD_VERSION, &config, &stream)) return 1;

  receive(TEXT), receive(CALL_START);
  act("cut: ");

  for (int count = 0; count < 5000; count++) receive(TEXT);
  receive(CALL_START), receive(CALL_END);
  act("too large: ");

  receive(OVERFLOW);
  act("error: ");

  receive(TEXT), receive(CALL_START), receive(CALL_END);
  act("whole: ");
  return 0;
}
