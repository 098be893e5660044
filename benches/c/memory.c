/* usage: memory FORMAT FILE...
 * Finds the least of each limit that every stream fits in, and prints the median and the most. */
#include "../../ffi/tests/c/check.h"

enum { BYTES, BLOCKS, SCRATCH, LIMITS, AMPLE_BYTES = 1 << 22, AMPLE_BLOCKS = 4096 };

static char body[AMPLE_BYTES];

static int fits(chunkfold_format format, chunkfold_keep keep, const size_t room[LIMITS], size_t len) {
  chunkfold_stream *stream = new_stream(format, room[BYTES], room[BLOCKS], room[SCRATCH]);
  OK(chunkfold_stream_set_keep(stream, keep));
  int all_taken = !chunkfold_stream_feed(stream, body, len, NULL) &&
                  !chunkfold_stream_end_input(stream) && !chunkfold_stream_feed(stream, "", 0, NULL);
  free(stream);
  return all_taken;
}

static size_t least(chunkfold_format format, chunkfold_keep keep, int limit, size_t len) {
  size_t room[LIMITS] = {AMPLE_BYTES, AMPLE_BLOCKS, AMPLE_BYTES}, low = 0, high = room[limit];
  CHECK(fits(format, keep, room, len));
  while (low < high) {
    room[limit] = low + (high - low) / 2;
    if (fits(format, keep, room, len)) high = room[limit];
    else low = room[limit] + 1;
  }
  return high;
}

static size_t read_body(const char *path) {
  FILE *file = fopen(path, "rb");
  CHECK(file);
  size_t len = fread(body, 1, sizeof body, file);
  CHECK(feof(file));
  fclose(file);
  return len;
}

static int ascending(const void *left, const void *right) {
  size_t first = *(const size_t *)left, second = *(const size_t *)right;
  return (first > second) - (first < second);
}

int main(int word_count, char **words) {
  chunkfold_format format;
  CHECK(word_count > 2);
  OK(chunkfold_format_from_name(S(words[1]), &format));
  size_t count = (size_t)word_count - 2, *needs = calloc(count, sizeof *needs);
  for (int all = 1; all >= 0; all--) {
    chunkfold_keep keep = all ? CHUNKFOLD_KEEP_ALL : CHUNKFOLD_KEEP_TEXT | CHUNKFOLD_KEEP_CALLS;
    printf("| %s | %zu | %s |", words[1], count, all ? "all" : "text, calls");
    for (int limit = 0; limit < LIMITS; limit++) {
      for (size_t at = 0; at < count; at++)
        needs[at] = least(format, keep, limit, read_body(words[2 + at]));
      qsort(needs, count, sizeof *needs, ascending);
      printf(" %zu / %zu |", needs[count / 2], needs[count - 1]);
    }
    putchar('\n');
  }
  free(needs);
  return 0;
}
