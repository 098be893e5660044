/* An agent with no heap: reads a reply, judges each call against its tool's schema, runs those
 * that pass, and writes the turn and the results for the next request. */
#include <chunkfold.h>

#include "board.h"

#define S chunkfold_cstr

enum { MAX_BYTES = 2048, MAX_BLOCKS = 4, MAX_SCRATCH = 2048, TOOL_BYTES = 512, RESULT_BYTES = 1024 };
static CHUNKFOLD_MEMORY(stream_memory, CHUNKFOLD_STREAM_SIZE(MAX_BYTES, MAX_BLOCKS, MAX_SCRATCH));
static CHUNKFOLD_MEMORY(tools_memory, CHUNKFOLD_TOOLS_SIZE(TOOL_BYTES));
static CHUNKFOLD_MEMORY(turn_memory, CHUNKFOLD_TURN_SIZE(RESULT_BYTES));
static chunkfold_stream *stream;
static chunkfold_tools *tools;
static chunkfold_turn *turn;

static const char TOOLS[] =
    "[{\"name\":\"set_valve\",\"parameters\":{\"type\":\"object\",\"required\":[\"percent\"],"
    "\"properties\":{\"percent\":{\"type\":\"integer\",\"minimum\":0,\"maximum\":100}}}}]";

#define EVENT(choice) "data: {\"id\":\"r1\",\"model\":\"m\",\"choices\":[{" choice "}]}\n\n"
#define CALL(index, percent)                                                          \
  EVENT("\"delta\":{\"tool_calls\":[{\"index\":" index ",\"id\":\"call_" index "\","  \
        "\"function\":{\"name\":\"set_valve\",\"arguments\":\"{\\\"percent\\\":" percent "}\"}}]}")

static const char REPLY[] = EVENT("\"delta\":{\"content\":\"Opening the valve.\"}") CALL("0", "40")
    CALL("1", "400") EVENT("\"delta\":{},\"finish_reason\":\"tool_calls\"") "data: [DONE]\n\n";

/* Stands in for a modem's buffer, both ways. */
static char piece[64];

static int set_up(void) {
  static const chunkfold_config for_stream = {sizeof for_stream, CHUNKFOLD_FORMAT_OPENAI_CHAT,
                                              MAX_BYTES, MAX_BLOCKS, MAX_SCRATCH};
  static const chunkfold_config for_tools = {sizeof for_tools, CHUNKFOLD_FORMAT_NONE, TOOL_BYTES, 0, 0};
  static const chunkfold_config for_turn = {sizeof for_turn, CHUNKFOLD_FORMAT_OPENAI_CHAT, 0, 0,
                                            RESULT_BYTES};
  const uint32_t version = CHUNKFOLD_VERSION;
  return chunkfold_stream_init(stream_memory, sizeof stream_memory, version, &for_stream, &stream) ||
         chunkfold_tools_init(tools_memory, sizeof tools_memory, version, &for_tools, &tools) ||
         chunkfold_tools_add(tools, S(TOOLS)) ||
         chunkfold_turn_init(turn_memory, sizeof turn_memory, version, &for_turn, &turn);
}

/* A reply that is cut or too large hands out no call, so no status needs a look here. */
static void read_reply(const char *bytes) {
  while (*bytes) {
    size_t len = 0;
    while (len < sizeof piece && *bytes) piece[len++] = *bytes++;
    chunkfold_stream_feed(stream, piece, len, NULL);
  }
  chunkfold_stream_end(stream);
}

static int answer_calls(void) {
  static char workspace[1024];
  static chunkfold_verdict call;
  chunkfold_status status;
  size_t at = 0;
  call.size = sizeof call;
  while (!(status = chunkfold_stream_next_verdict_against(stream, tools, &at, workspace,
                                                          sizeof workspace, &call))) {
    board_print(call.runnable ? "run " : "reject ");
    board_write(call.name.ptr, call.name.len);
    board_write(call.arguments.ptr, call.arguments.len);
    board_print("\n");
    chunkfold_str result = call.runnable ? S("The valve is open.") : call.answer;
    if (chunkfold_turn_add_result(turn, stream, call.id, result, !call.runnable)) return 1;
  }
  return status != CHUNKFOLD_NONE;
}

static int write_turn(void) {
  size_t len;
  for (uint8_t is_done = 0; !is_done; board_write(piece, len))
    if (chunkfold_turn_write(turn, stream, piece, sizeof piece, &len, &is_done)) return 1;
  board_print("\n");
  return 0;
}

int main(void) {
  if (set_up()) return 1;
  read_reply(REPLY);
  return answer_calls() || write_turn();
}
