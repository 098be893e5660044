/* What the tests in C share. */
#include <chunkfold.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define S chunkfold_cstr

#define CHECK(condition)                                                 \
  do {                                                                   \
    if (!(condition)) {                                                  \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition);    \
      exit(1);                                                           \
    }                                                                    \
  } while (0)
#define OK(call) CHECK((call) == CHUNKFOLD_OK)
#define IS(view, text) CHECK(chunkfold_str_is(view, text))

/* On the heap and of the exact size, so that valgrind sees a step outside. Free it with free. */
static inline chunkfold_stream *new_stream(chunkfold_format format, size_t bytes, size_t blocks,
                                           size_t scratch) {
  chunkfold_config config = {sizeof config, format, bytes, blocks, scratch};
  chunkfold_stream *stream;
  size_t size;
  OK(chunkfold_stream_size(&config, &size));
  CHECK(size <= CHUNKFOLD_STREAM_SIZE(bytes, blocks, scratch));
  OK(chunkfold_stream_init(malloc(size), size, CHUNKFOLD_VERSION, &config, &stream));
  return stream;
}

static inline int turned_out(const chunkfold_stream *stream, chunkfold_outcome wanted,
                             const char *code) {
  chunkfold_outcome outcome;
  chunkfold_failure failure = {.size = sizeof failure};
  OK(chunkfold_stream_outcome(stream, &outcome, &failure));
  return outcome == wanted && chunkfold_str_is(failure.code, code);
}

static inline chunkfold_block block_at(const chunkfold_stream *stream, int64_t index) {
  chunkfold_block block = {.size = sizeof block};
  OK(chunkfold_stream_block(stream, index, &block));
  return block;
}
