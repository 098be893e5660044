// Tells from a body's first bytes what neither the configuration nor the header did.

#include "module.h"

// Each look reads from the first byte, so past this length one waits for an eighth more.
#define EAGER_BYTES 4096

// For a body that shows no dialect, as an error does not.
static chunkfold_format dialect_of_path(ngx_str_t path) {
  static const struct {
    ngx_str_t end;
    chunkfold_format dialect;
  } paths[] = {
      {ngx_string("/messages"), CHUNKFOLD_FORMAT_ANTHROPIC},
      {ngx_string("/responses"), CHUNKFOLD_FORMAT_OPENAI_RESPONSES},
      {ngx_string(":generateContent"), CHUNKFOLD_FORMAT_GEMINI},
      {ngx_string(":streamGenerateContent"), CHUNKFOLD_FORMAT_GEMINI},
  };
  for (size_t at = 0; at < sizeof paths / sizeof *paths; at++) {
    ngx_str_t end = paths[at].end;
    if (path.len >= end.len && ngx_memcmp(path.data + path.len - end.len, end.data, end.len) == 0) {
      return paths[at].dialect;
    }
  }
  return CHUNKFOLD_FORMAT_OPENAI_CHAT;
}

// Events begin with `data`, `event` or a comment, after any blanks and byte order mark.
static void sniff_framing(ngx_chunkfold_t *state, const u_char *bytes, size_t len, uint8_t is_all) {
  static const char blank[] = " \t\r\n\xef\xbb\xbf", of_events[] = "de:";
  size_t at = 0;
  while (at < len && memchr(blank, bytes[at], sizeof blank - 1)) at++;
  state->knows_framing = at < len || is_all;
  state->is_whole = at == len || !memchr(of_events, bytes[at], sizeof of_events - 1);
}

static ngx_int_t look(ngx_chunkfold_t *state, const u_char *bytes, size_t len, uint8_t is_all) {
  if (!state->knows_framing) sniff_framing(state, bytes, len, is_all);
  if (!state->knows_framing) return NGX_AGAIN;

  chunkfold_format from = (chunkfold_format)state->conf->from;
  if (from == CHUNKFOLD_FORMAT_NONE) {
    chunkfold_format fallback = dialect_of_path(state->request->uri);
    chunkfold_status status = chunkfold_format_detect_or(bytes, len, is_all, fallback, &from);
    if (status == CHUNKFOLD_NEEDS_INPUT) return NGX_AGAIN;
    if (status != CHUNKFOLD_OK) from = fallback;
  }
  state->from = from;
  return NGX_OK;
}

static ngx_int_t keep(ngx_chunkfold_t *state, const u_char *bytes, size_t len) {
  ngx_buf_t *start = &state->start;
  if (len > (size_t)(start->end - start->last)) {
    size_t kept = ngx_chunkfold_len(start), room = ngx_max(kept + len, 2 * kept);
    u_char *memory = realloc(start->start, room);
    if (!memory) return NGX_ERROR;
    *start = (ngx_buf_t){.start = memory,
                         .pos = memory,
                         .last = memory + kept,
                         .end = memory + room,
                         .temporary = 1};
  }
  start->last = ngx_cpymem(start->last, bytes, len);
  return NGX_OK;
}

ngx_int_t ngx_chunkfold_sniff(ngx_chunkfold_t *state, const ngx_buf_t *next) {
  size_t len = ngx_chunkfold_len(next);
  if (next && !len) return NGX_AGAIN;
  if (next && !state->start.start && look(state, next->pos, len, 0) == NGX_OK) return NGX_OK;
  if (next && keep(state, next->pos, len) != NGX_OK) return NGX_ERROR;

  len = ngx_chunkfold_len(&state->start);
  uint8_t is_all = !next || len >= state->conf->max_bytes;
  if (!is_all && len > EAGER_BYTES && len < state->sniffed + state->sniffed / 8) return NGX_AGAIN;
  state->sniffed = len;
  return look(state, state->start.pos, len, is_all);
}

void ngx_chunkfold_drop_start(ngx_chunkfold_t *state) {
  ngx_free(state->start.start);
  state->start = (ngx_buf_t){0};
}
