/* The cost of one call from C: a typed text delta, and a feed of one event. */
#define _POSIX_C_SOURCE 200809L
#include <time.h>

#include "../../ffi/tests/c/check.h"

enum { CALLS = 10000, ROUNDS = 200 };

#define TOKEN " word"
static const char EVENT[] =
    "data: {\"id\":\"chatcmpl-0123456789abcdefghijklmnopqrs\",\"object\":\"chat.completion.chunk\","
    "\"created\":1700000000,\"model\":\"model-2025-01-01\",\"system_fingerprint\":\"fp_0123456789\","
    "\"choices\":[{\"index\":0,\"delta\":{\"content\":\"" TOKEN "\"},\"logprobs\":null,"
    "\"finish_reason\":null}]}\n\n";

static void push_deltas(chunkfold_stream *stream) {
  OK(chunkfold_stream_push_block_start(stream, 0, S(CHUNKFOLD_TYPE_TEXT)));
  for (int call = 0; call < CALLS; call++) OK(chunkfold_stream_push_text_delta(stream, 0, S(TOKEN)));
  /* The checker takes in a run of deltas at its end, so that is timed too. */
  OK(chunkfold_stream_push_block_end(stream, 0, S(CHUNKFOLD_TYPE_TEXT)));
}

static void feed_events(chunkfold_stream *stream) {
  for (int call = 0; call < CALLS; call++)
    OK(chunkfold_stream_feed(stream, EVENT, sizeof EVENT - 1, NULL));
  OK(chunkfold_stream_end(stream));
}

static int ascending(const void *left, const void *right) {
  double difference = *(const double *)left - *(const double *)right;
  return (difference > 0) - (difference < 0);
}

static void measure(const char *name, size_t input_len, void (*run)(chunkfold_stream *)) {
  chunkfold_stream *stream = new_stream(CHUNKFOLD_FORMAT_OPENAI_CHAT, 1 << 20, 8, 1 << 16);
  double nanoseconds[ROUNDS];
  for (int round = 0; round < ROUNDS; round++) {
    struct timespec start, end;
    OK(chunkfold_stream_reset(stream));
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    run(stream);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    CHECK(block_at(stream, 0).text.len == CALLS * strlen(TOKEN));
    nanoseconds[round] = ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / CALLS;
  }
  qsort(nanoseconds, ROUNDS, sizeof *nanoseconds, ascending);
  printf("%s, %zu bytes: median %.1f ns, best %.1f ns\n", name, input_len, nanoseconds[ROUNDS / 2],
         nanoseconds[0]);
  free(stream);
}

int main(void) {
  measure("chunkfold_stream_push_text_delta", strlen(TOKEN), push_deltas);
  measure("chunkfold_stream_feed", strlen(EVENT), feed_events);
  return 0;
}
