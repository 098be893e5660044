/* A tool set beside a stream of typed chunks, to measure its stack. */
#include <chunkfold.h>

#include "../../examples/firmware/board.h"

#define S chunkfold_cstr

static CHUNKFOLD_MEMORY(stream_memory, CHUNKFOLD_STREAM_SIZE(256, 3, 0));
static CHUNKFOLD_MEMORY(tools_memory, CHUNKFOLD_TOOLS_SIZE(1024));
static char workspace[1024];
static chunkfold_verdict call;

static const char TOOLS[] =
    "[{\"name\":\"set_pins\",\"parameters\":{\"$defs\":{\"pin\":{\"multipleOf\":1,\"maximum\":31}},"
    "\"properties\":{\"pins\":{\"uniqueItems\":true,\"items\":{\"$ref\":\"#/$defs/pin\"}},"
    "\"mode\":{\"enum\":[\"out\",\"in\"]}}}}]";

static void show(chunkfold_str text) {
  board_write(text.ptr, text.len);
  board_print("\n");
}

int main(void) {
  static const chunkfold_config room = {sizeof room, CHUNKFOLD_FORMAT_NONE, 256, 3, 0};
  static const chunkfold_config tools_room = {sizeof room, CHUNKFOLD_FORMAT_NONE, 1024, 0, 0};
  chunkfold_stream *stream = NULL;
  chunkfold_tools *tools = NULL;
  chunkfold_str why;
  chunkfold_tools_init(tools_memory, sizeof tools_memory, CHUNKFOLD_VERSION, &tools_room, &tools);
  if (chunkfold_tools_add(tools, S(TOOLS))) return 1;
  chunkfold_tools_add(tools, S("{\"tools\":[{\"name\":\"f\",\"parameters\":{\"not\":1}}]}"));
  if (!chunkfold_tools_error(tools, &why)) show(why);

  chunkfold_stream_init(stream_memory, sizeof stream_memory, CHUNKFOLD_VERSION, &room, &stream);
  chunkfold_stream_push_tool_call_delta(stream, 0, S("a"), S("set_pins"), S("{\"pins\":[4,2]}"));
  chunkfold_stream_push_tool_call_delta(stream, 1, S("b"), S("set_pins"), S("{\"pins\":[4,40,4]}"));
  chunkfold_stream_push_tool_call_delta(stream, 2, S("c"), S("reboot"), S("{}"));
  chunkfold_stream_push_finish(stream, S(CHUNKFOLD_FINISH_TOOL_CALLS), NULL);
  chunkfold_stream_end(stream);

  call.size = sizeof call;
  size_t at = 0;
  while (!chunkfold_stream_next_verdict_against(stream, tools, &at, workspace, sizeof workspace, &call))
    show(call.runnable ? call.arguments : call.answer);
  return 0;
}
