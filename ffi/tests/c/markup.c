/* Reasoning and calls that a server leaves in the text. */
#include "check.h"

static const char BODY[] =
    "{\"choices\":[{\"message\":{\"content\":\"<think>Hm.</think><tool_call>f<arg_key>k</arg_key>"
    "<arg_value>4</arg_value></tool_call>\"},\"finish_reason\":\"stop\"}]}";
static const chunkfold_markup MARKUP = CHUNKFOLD_MARKUP_THINK | CHUNKFOLD_MARKUP_GLM;
static const chunkfold_config CONFIG = {sizeof CONFIG, CHUNKFOLD_FORMAT_OPENAI_CHAT, 1024, 4, 2048};

static void each_name_has_its_constant(void) {
  const struct {
    const char *name;
    chunkfold_markup markup;
  } all[] = {{"think", CHUNKFOLD_MARKUP_THINK},     {"think-open", CHUNKFOLD_MARKUP_THINK_OPEN},
             {"hermes", CHUNKFOLD_MARKUP_HERMES},   {"qwen-xml", CHUNKFOLD_MARKUP_QWEN_XML},
             {"dsml", CHUNKFOLD_MARKUP_DSML},       {"glm", CHUNKFOLD_MARKUP_GLM},
             {"kimi", CHUNKFOLD_MARKUP_KIMI},       {"minimax", CHUNKFOLD_MARKUP_MINIMAX},
             {"harmony", CHUNKFOLD_MARKUP_HARMONY}};
  chunkfold_markup found;
  for (size_t at = 0; at < sizeof all / sizeof *all; at++) {
    OK(chunkfold_markup_from_name(S(all[at].name), &found));
    CHECK(found == all[at].markup);
  }
  CHECK(chunkfold_markup_from_name(S("xml"), &found) == CHUNKFOLD_NONE);
}

static void a_stream_reads_it(const chunkfold_tools *tools) {
  chunkfold_stream *stream = new_stream(CHUNKFOLD_FORMAT_OPENAI_CHAT, 1024, 4, 2048);
  chunkfold_stream *small = new_stream(CHUNKFOLD_FORMAT_OPENAI_CHAT, 1024, 4, 8);
  CHECK(chunkfold_stream_set_markup_tools(small, tools) == CHUNKFOLD_FULL_SCRATCH);
  OK(chunkfold_stream_set_markup(stream, MARKUP));
  OK(chunkfold_stream_set_markup_tools(stream, tools));
  OK(chunkfold_stream_feed(stream, BODY, sizeof BODY - 1, NULL));
  CHECK(chunkfold_stream_set_markup(stream, CHUNKFOLD_MARKUP_NONE) == CHUNKFOLD_NONE);
  OK(chunkfold_stream_end(stream));
  CHECK(turned_out(stream, CHUNKFOLD_OUTCOME_TOOL_CALLS, ""));
  IS(block_at(stream, 0).text, "Hm.");
  IS(block_at(stream, 1).arguments, "{\"k\":\"4\"}");
  free(small);
  free(stream);
}

static void a_decoder_reads_it(const chunkfold_tools *tools) {
  static CHUNKFOLD_MEMORY(memory, CHUNKFOLD_DECODER_SIZE(2048));
  chunkfold_decoder *decoder;
  chunkfold_chunk chunk = {.size = sizeof chunk};
  size_t at = 0, taken;
  OK(chunkfold_decoder_init(memory, sizeof memory, CHUNKFOLD_VERSION, &CONFIG, &decoder));
  OK(chunkfold_decoder_set_markup(decoder, MARKUP));
  OK(chunkfold_decoder_set_markup_tools(decoder, tools));
  for (; chunk.chunk_type != CHUNKFOLD_CHUNK_TOOL_CALL_DELTA; at += taken) {
    OK(chunkfold_decoder_decode(decoder, BODY + at, sizeof BODY - 1 - at, &taken, &chunk));
  }
  IS(chunk.text, "{\"k\":\"4\"}");
}

int main(void) {
  static CHUNKFOLD_MEMORY(memory, CHUNKFOLD_TOOLS_SIZE(1024));
  chunkfold_tools *tools;
  OK(chunkfold_tools_init(memory, sizeof memory, CHUNKFOLD_VERSION, &CONFIG, &tools));
  OK(chunkfold_tools_add(
      tools, S("{\"name\":\"f\",\"parameters\":{\"properties\":{\"k\":{\"type\":\"string\"}}}}")));
  each_name_has_its_constant();
  a_stream_reads_it(tools);
  a_decoder_reads_it(tools);
  return 0;
}
