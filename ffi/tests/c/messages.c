/* The messages of a WebSocket, in a stream, a decoder and a translator. */
#include "check.h"

#define HEAD "{\"type\":\"response.out"
#define TAIL "put_text.delta\",\"delta\":\"Hi\"}"
#define LAST "{\"type\":\"response.completed\",\"response\":{\"status\":\"completed\"}}"

static const chunkfold_config config = {sizeof config, CHUNKFOLD_FORMAT_OPENAI_RESPONSES, 1024, 4, 2048};

static void a_stream_ends_as(const char *code, const char *const *messages) {
  chunkfold_stream *stream = new_stream(config.format, 1024, 4, 2048);
  for (; *messages; messages++) {
    OK(chunkfold_stream_feed(stream, *messages, strlen(*messages), NULL));
    OK(chunkfold_stream_end_message(stream));
    OK(chunkfold_stream_feed(stream, NULL, 0, NULL));
  }
  CHECK(turned_out(stream, *code ? CHUNKFOLD_OUTCOME_FAILED : CHUNKFOLD_OUTCOME_COMPLETED, code));
  free(stream);
}

/* Counts the finishes, each of which must have the code. */
static int decode(chunkfold_decoder *decoder, const char *input, const char *code) {
  chunkfold_chunk chunk = {.size = sizeof chunk};
  int finishes = 0;
  for (size_t taken; !chunkfold_decoder_decode(decoder, input, strlen(input), &taken, &chunk); input += taken) {
    if (chunk.chunk_type != CHUNKFOLD_CHUNK_FINISH) continue;
    IS(chunk.failure ? chunk.failure->code : S(""), code);
    finishes++;
  }
  return finishes;
}

static void a_decoder_ends_as(const char *code, const char *const *messages) {
  static CHUNKFOLD_MEMORY(memory, CHUNKFOLD_DECODER_SIZE(2048));
  chunkfold_decoder *decoder;
  int finishes = 0;
  OK(chunkfold_decoder_init(memory, sizeof memory, CHUNKFOLD_VERSION, &config, &decoder));
  for (; *messages; messages++) {
    finishes += decode(decoder, *messages, code);
    OK(chunkfold_decoder_end_message(decoder));
    finishes += decode(decoder, "", code);
  }
  CHECK(finishes == 1);
}

static void translate(chunkfold_translator *translator, const char *input) {
  char output[256];
  size_t taken, written;
  for (uint8_t is_done = 0; !is_done; input += taken) {
    OK(chunkfold_translator_feed(translator, input, strlen(input), output, sizeof output, &taken, &written, &is_done));
  }
}

static void a_translator_ends_as(const char *code, const char *const *messages) {
  static CHUNKFOLD_MEMORY(memory, CHUNKFOLD_TRANSLATOR_SIZE(1024, 4, 2048));
  chunkfold_translator *translator;
  chunkfold_failure failure = {.size = sizeof failure};
  uint16_t status;
  OK(chunkfold_translator_init(memory, sizeof memory, CHUNKFOLD_VERSION, &config, CHUNKFOLD_FORMAT_ANTHROPIC, &translator));
  for (; *messages; messages++) {
    translate(translator, *messages);
    OK(chunkfold_translator_end_message(translator));
    translate(translator, "");
  }
  OK(chunkfold_translator_ending(translator, &status, &failure));
  IS(failure.code, code);
}

int main(void) {
  const char *const sound[] = {HEAD TAIL, LAST, NULL}, *const split[] = {HEAD, TAIL, LAST, NULL};
  void (*const tests[])(const char *, const char *const *) = {a_stream_ends_as, a_decoder_ends_as, a_translator_ends_as};
  for (size_t at = 0; at < sizeof tests / sizeof *tests; at++) {
    tests[at]("", sound);
    tests[at](CHUNKFOLD_CODE_MALFORMED_RESPONSE, split);
  }
  return 0;
}
