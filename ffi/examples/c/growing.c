/* Starts a stream in little memory, and moves it to twice as much whenever a part is full. */

#include <chunkfold.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static chunkfold_stream *new_stream(const chunkfold_config *config) {
  chunkfold_stream *stream = NULL;
  size_t size;
  if (chunkfold_stream_size(config, &size)) return NULL;
  void *memory = malloc(size);
  if (chunkfold_stream_init(memory, size, CHUNKFOLD_VERSION, config, &stream)) free(memory);
  return stream;
}

/* If it gives 0, feed no more: end the stream, whose outcome is then LIMIT_EXCEEDED. */
static int feed(chunkfold_stream **stream, chunkfold_config *config, const char *bytes, size_t len) {
  for (size_t taken;; bytes += taken, len -= taken) {
    chunkfold_status status = chunkfold_stream_feed(*stream, bytes, len, &taken);
    size_t *limit = status == CHUNKFOLD_FULL_BYTES     ? &config->max_bytes
                    : status == CHUNKFOLD_FULL_BLOCKS  ? &config->max_blocks
                    : status == CHUNKFOLD_FULL_SCRATCH ? &config->max_scratch
                                                       : NULL;
    if (!limit || *limit > 1 << 20) return status == CHUNKFOLD_OK;
    *limit *= 2;
    chunkfold_stream *larger = new_stream(config);
    if (!larger) return 0;
    chunkfold_stream_resume_from(larger, *stream);
    free(*stream);
    *stream = larger;
  }
}

int main(void) {
  chunkfold_config config = {.size = sizeof config, .format = CHUNKFOLD_FORMAT_OPENAI_CHAT,
                             .max_bytes = 2, .max_blocks = 1, .max_scratch = 2};
  chunkfold_stream *stream = new_stream(&config);
  const char *body = "data: {\"choices\":[{\"delta\":{\"content\":\"Hello\"},\"finish_reason\":\"stop\"}]}\n\n";
  /* The last chunks come after the body, and may need room too. */
  if (feed(&stream, &config, body, strlen(body)) && !chunkfold_stream_end_input(stream))
    feed(&stream, &config, "", 0);
  chunkfold_stream_end(stream);

  chunkfold_outcome outcome = CHUNKFOLD_OUTCOME_FAILED;
  chunkfold_stream_outcome(stream, &outcome, NULL);
  puts(outcome == CHUNKFOLD_OUTCOME_COMPLETED ? "completed" : "not completed");
  free(stream);
  return 0;
}
