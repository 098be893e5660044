/* A tool set, and a call's namespace. */
#include "check.h"

static const char PIN[] =
    "{\"tools\":[{\"name\":\"set_pin\",\"input_schema\":"
    "{\"properties\":{\"pin\":{\"maximum\":31},\"note\":{\"pattern\":\"^a\"}}}}]}";

static chunkfold_tools *new_tools(size_t bytes) {
  chunkfold_config config = {.size = sizeof config, .max_bytes = bytes};
  chunkfold_tools *tools;
  size_t size;
  OK(chunkfold_tools_size(&config, &size));
  CHECK(size <= CHUNKFOLD_TOOLS_SIZE(bytes));
  OK(chunkfold_tools_init(malloc(size), size, CHUNKFOLD_VERSION, &config, &tools));
  return tools;
}

static void push_call(chunkfold_stream *stream, int64_t index, const char *group, const char *name,
                      const char *arguments) {
  const char id[] = {(char)('a' + index), 0};
  chunkfold_block call = {.size = sizeof call, .kind = CHUNKFOLD_BLOCK_TOOL_CALL, .id = S(id),
                          .name = S(name), .arguments = S(arguments), .tool_namespace = S(group)};
  chunkfold_chunk end = {.size = sizeof end, .chunk_type = CHUNKFOLD_CHUNK_BLOCK_END,
                         .index = index, .block = &call};
  OK(chunkfold_stream_push(stream, &end));
}

static chunkfold_tools *grown_tools(void) {
  chunkfold_tools *small = new_tools(64), *large = new_tools(512);
  char *request = strcpy(malloc(sizeof PIN), PIN), text[128];
  chunkfold_str why;
  size_t len;
  OK(chunkfold_tools_add_name(small, S("crm"), S("find")));
  CHECK(chunkfold_tools_add(small, S(request)) == CHUNKFOLD_FULL_BYTES);
  OK(chunkfold_tools_resume_from(large, small));
  CHECK(chunkfold_tools_add(large, S("{\"name\":\"f\",\"parameters\":1}")) == CHUNKFOLD_ERR_FIELD);
  OK(chunkfold_tools_error(large, &why));
  IS(why, "tool \"f\": expected a schema at #");
  OK(chunkfold_tools_add(large, S(request)));
  CHECK(chunkfold_tools_error(large, &why) == CHUNKFOLD_NONE);
  CHECK(chunkfold_tools_resume_from(small, large) == CHUNKFOLD_FULL_BYTES);
  free(request);
  free(small);

  OK(chunkfold_tools_write_unchecked(large, 0, text, sizeof text, &len));
  why = (chunkfold_str){text, len};
  IS(why, "tool \"set_pin\": \"pattern\" is not checked at #/properties/note/pattern");
  CHECK(chunkfold_tools_write_unchecked(large, 0, text, 9, &len) == CHUNKFOLD_BUFFER_TOO_SMALL);
  CHECK(chunkfold_tools_write_unchecked(large, 1, text, sizeof text, &len) == CHUNKFOLD_NONE);
  return large;
}

int main(void) {
  chunkfold_tools *tools = grown_tools();
  chunkfold_stream *stream = new_stream(CHUNKFOLD_FORMAT_NONE, 256, 4, 0);
  chunkfold_verdict call = {.size = sizeof call};
  size_t at = 0, room;
  push_call(stream, 0, "crm", "find", "");
  push_call(stream, 1, NULL, "find", "{}");
  push_call(stream, 2, NULL, "set_pin", "{\"pin\":32}");
  IS(block_at(stream, 0).tool_namespace, "crm");
  CHECK(chunkfold_stream_next_verdict_against(stream, tools, &at, NULL, 0, &call) == CHUNKFOLD_NONE);
  OK(chunkfold_stream_push_finish(stream, S(CHUNKFOLD_FINISH_TOOL_CALLS), NULL));
  OK(chunkfold_stream_end(stream));
  OK(chunkfold_stream_workspace_len(stream, &room));
  char *buffer = malloc(room);

  OK(chunkfold_stream_next_verdict_against(stream, tools, &at, buffer, room, &call));
  CHECK(call.runnable);
  IS(call.tool_namespace, "crm");
  OK(chunkfold_stream_next_verdict_against(stream, tools, &at, buffer, room, &call));
  CHECK(!call.runnable && !call.tool_namespace.ptr);
  IS(call.answer, "Error: unknown tool \"find\"");
  OK(chunkfold_stream_next_verdict_against(stream, tools, &at, buffer, room, &call));
  IS(call.code, CHUNKFOLD_CODE_INVALID_ARGS);
  IS(call.answer, "Error: invalid arguments: \"pin\" must be at most 31");
  CHECK(chunkfold_stream_next_verdict_against(stream, tools, &at, buffer, room, &call) == CHUNKFOLD_NONE);

  at = 0;
  CHECK(chunkfold_stream_next_verdict_against(stream, tools, &at, (char *)tools + 64, 64, &call) ==
        CHUNKFOLD_ERR_OVERLAP);
  OK(chunkfold_stream_next_verdict_against(stream, tools, &at, NULL, 0, &call));
  CHECK(!call.runnable);
  IS(call.code, CHUNKFOLD_CODE_LIMIT_EXCEEDED);

  at = 0;
  OK(chunkfold_tools_reset(tools));
  OK(chunkfold_stream_next_verdict_against(stream, tools, &at, buffer, room, &call));
  IS(call.code, CHUNKFOLD_CODE_UNKNOWN_TOOL);
  free(buffer);
  free(stream);
  free(tools);
  return 0;
}
