/* The arguments of the program that tests/abi/misuse.rs generates. */
#include "check.h"

#define ROOM CHUNKFOLD_STREAM_SIZE(256, 4, 1024)
#define SIZED(value) (value).size = sizeof(value)

static CHUNKFOLD_MEMORY(spare, ROOM);
static chunkfold_stream *stream[2];
static chunkfold_checker *checker[2];
static chunkfold_decoder *decoder[2];
static chunkfold_tools *tools[2];
static chunkfold_saver *saver[2];
static chunkfold_turn *turn[2];
static chunkfold_translator *translator[1];
static chunkfold_relay *relay[2];
static int failures;

static struct {
  char bytes[1], buffer[512];
  chunkfold_str violations[1];
  chunkfold_block block;
  chunkfold_chunk chunk;
  chunkfold_config config, turn_config;
  chunkfold_error_node error_node;
  chunkfold_failure failure;
  chunkfold_invalid_field invalid_field;
  chunkfold_message message;
  chunkfold_preview preview;
  chunkfold_progress progress;
  chunkfold_provider_error provider_error;
  chunkfold_response response;
  chunkfold_retry_policy retry_policy;
  chunkfold_rule rule;
  chunkfold_summary summary;
  chunkfold_tool_failure tool_failure;
  chunkfold_usage usage;
  chunkfold_verdict verdict;
  chunkfold_violation violation;
} good, bad_enum;

static void start_afresh(void) {
  static CHUNKFOLD_MEMORY(memory[15], ROOM);
  memset(&good, 0, sizeof good);
  SIZED(good.block), SIZED(good.chunk), SIZED(good.error_node), SIZED(good.failure);
  SIZED(good.invalid_field), SIZED(good.message), SIZED(good.preview), SIZED(good.progress);
  SIZED(good.provider_error), SIZED(good.response), SIZED(good.retry_policy), SIZED(good.rule);
  SIZED(good.tool_failure), SIZED(good.usage), SIZED(good.verdict), SIZED(good.violation);
  SIZED(good.summary);
  good.config = (chunkfold_config){sizeof good.config, CHUNKFOLD_FORMAT_CHUNKS, 256, 4, 1024};
  good.turn_config = good.config;
  good.turn_config.format = CHUNKFOLD_FORMAT_GEMINI;
  good.chunk.chunk_type = CHUNKFOLD_CHUNK_TEXT_DELTA;
  good.failure.code = good.failure.message = S("SERVER");
  good.bytes[0] = ' ';
  OK(chunkfold_retry_preset(CHUNKFOLD_PRESET_DEFAULT, &good.retry_policy));
  bad_enum = good;
  bad_enum.chunk.chunk_type = bad_enum.config.format = bad_enum.retry_policy.mode = 99;
  for (int at = 0; at < 2; at++) {
    OK(chunkfold_stream_init(memory[at], ROOM, CHUNKFOLD_VERSION, &good.config, &stream[at]));
    OK(chunkfold_checker_init(memory[2 + at], ROOM, CHUNKFOLD_VERSION, &good.config, &checker[at]));
    OK(chunkfold_decoder_init(memory[4 + at], ROOM, CHUNKFOLD_VERSION, &good.config, &decoder[at]));
    OK(chunkfold_tools_init(memory[6 + at], ROOM, CHUNKFOLD_VERSION, &good.config, &tools[at]));
    OK(chunkfold_saver_init(memory[8 + at], ROOM, CHUNKFOLD_VERSION, &good.config, &saver[at]));
    OK(chunkfold_turn_init(memory[10 + at], ROOM, CHUNKFOLD_VERSION, &good.turn_config, &turn[at]));
    OK(chunkfold_relay_init(memory[13 + at], ROOM, CHUNKFOLD_VERSION, &good.turn_config, &relay[at]));
  }
  OK(chunkfold_translator_init(memory[12], ROOM, CHUNKFOLD_VERSION, &good.config,
                               CHUNKFOLD_FORMAT_GEMINI, translator));
}

static void expect(int holds, const char *call, chunkfold_status status) {
  if (!holds) fprintf(stderr, "%s: %s\n", call, chunkfold_status_message(status));
  failures += !holds;
}

static chunkfold_status last;
#define ACCEPTS(call) (start_afresh(), last = (call), expect(last >= CHUNKFOLD_OK, #call, last))
#define REFUSES(call, status) (start_afresh(), last = (call), expect(last == (status), #call, last))

static chunkfold_str view(const char *ptr, size_t len) { return (chunkfold_str){ptr, len}; }
static void *misaligned(void *pointer) { return (char *)pointer + 1; }
static void *inside(void *handle) { return (char *)handle + 64; }
static void *blank(int byte) { return memset(spare, byte, sizeof spare); }

static void *resized(void *growable, size_t size) {
  *(size_t *)growable = size;
  return growable;
}

/* Room for any output that is not a struct with a size. */
static void *number(void) {
  static uint64_t numbers[4][2];
  static size_t next;
  return memset(numbers[next++ % 4], 0, sizeof *numbers);
}

static void check_the_infallible(void) {
  CHECK(chunkfold_version() == CHUNKFOLD_VERSION);
  CHECK(chunkfold_alignment() == 8);
  CHECK(!strcmp(chunkfold_status_message(INT32_MIN), "unknown status"));
  CHECK(!strcmp(chunkfold_status_message(CHUNKFOLD_ERR_NULL), "a pointer is NULL"));
}
