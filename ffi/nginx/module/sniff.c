// Tells from a body's first bytes what neither the configuration nor the header did.

#include "module.h"

// Each look reads from the first byte, so past this length one waits for an eighth more.
#define EAGER_BYTES 4096

// For a body that shows no dialect, as an error does not. A stream's error must suit its framing.
static chunkfold_format expected_dialect(const ngx_chunkfold_t *state) {
  static const struct {
    ngx_str_t end;
    ngx_chunkfold_framing_t framing;
    chunkfold_format dialect;
  } paths[] = {
      {ngx_string("/messages"), NGX_CHUNKFOLD_EVENTS, CHUNKFOLD_FORMAT_ANTHROPIC},
      {ngx_string("/responses"), NGX_CHUNKFOLD_EVENTS, CHUNKFOLD_FORMAT_OPENAI_RESPONSES},
      {ngx_string(":generateContent"), NGX_CHUNKFOLD_EVENTS, CHUNKFOLD_FORMAT_GEMINI},
      {ngx_string(":streamGenerateContent"), NGX_CHUNKFOLD_EVENTS, CHUNKFOLD_FORMAT_GEMINI},
      {ngx_string("/interactions"), NGX_CHUNKFOLD_EVENTS, CHUNKFOLD_FORMAT_GEMINI_INTERACTIONS},
      {ngx_string("/v2/chat"), NGX_CHUNKFOLD_EVENTS, CHUNKFOLD_FORMAT_COHERE},
      {ngx_string("/api/chat"), NGX_CHUNKFOLD_LINES, CHUNKFOLD_FORMAT_OLLAMA},
      {ngx_string("/converse"), NGX_CHUNKFOLD_FRAMES, CHUNKFOLD_FORMAT_BEDROCK_CONVERSE},
      {ngx_string("/converse-stream"), NGX_CHUNKFOLD_FRAMES, CHUNKFOLD_FORMAT_BEDROCK_CONVERSE},
      {ngx_string("/invoke"), NGX_CHUNKFOLD_FRAMES, CHUNKFOLD_FORMAT_BEDROCK_ANTHROPIC},
      {ngx_string("/invoke-with-response-stream"), NGX_CHUNKFOLD_FRAMES,
       CHUNKFOLD_FORMAT_BEDROCK_ANTHROPIC},
      // A stream at any other path.
      {ngx_string(""), NGX_CHUNKFOLD_LINES, CHUNKFOLD_FORMAT_OLLAMA},
      {ngx_string(""), NGX_CHUNKFOLD_FRAMES, CHUNKFOLD_FORMAT_BEDROCK_CONVERSE},
  };
  ngx_str_t path = state->request->uri;
  for (size_t at = 0; at < sizeof paths / sizeof *paths; at++) {
    ngx_str_t end = paths[at].end;
    ngx_flag_t suits =
        ngx_chunkfold_is_whole(state) ? end.len > 0 : state->framing == paths[at].framing;
    if (suits && path.len >= end.len &&
        ngx_memcmp(path.data + path.len - end.len, end.data, end.len) == 0) {
      return paths[at].dialect;
    }
  }
  return CHUNKFOLD_FORMAT_OPENAI_CHAT;
}

// A frame begins with its length, whose first byte is 0 or 1. Events begin with `data`, `event` or
// a comment, after any blanks and byte order mark.
static ngx_chunkfold_framing_t framing_of_start(const u_char *bytes, size_t len, uint8_t is_all) {
  static const char blank[] = " \t\r\n\xef\xbb\xbf", of_events[] = "de:";
  if (len && bytes[0] <= 1) return NGX_CHUNKFOLD_FRAMES;
  size_t at = 0;
  while (at < len && memchr(blank, bytes[at], sizeof blank - 1)) at++;
  if (at == len) return is_all ? NGX_CHUNKFOLD_WHOLE : NGX_CHUNKFOLD_UNKNOWN;
  return memchr(of_events, bytes[at], sizeof of_events - 1) ? NGX_CHUNKFOLD_EVENTS
                                                            : NGX_CHUNKFOLD_WHOLE;
}

static ngx_int_t look(ngx_chunkfold_t *state, const u_char *bytes, size_t len, uint8_t is_all) {
  if (state->framing == NGX_CHUNKFOLD_UNKNOWN)
    state->framing = framing_of_start(bytes, len, is_all);
  if (state->framing == NGX_CHUNKFOLD_UNKNOWN) return NGX_AGAIN;

  chunkfold_format from = (chunkfold_format)state->conf->from;
  if (from == CHUNKFOLD_FORMAT_NONE) {
    chunkfold_format expected = expected_dialect(state);
    chunkfold_status status = chunkfold_format_detect_or(bytes, len, is_all, expected, &from);
    if (status == CHUNKFOLD_NEEDS_INPUT) return NGX_AGAIN;
    // InvokeModel's whole reply is Anthropic's, but its client reads only Bedrock's errors.
    ngx_flag_t is_invoked =
        from == CHUNKFOLD_FORMAT_ANTHROPIC && expected == CHUNKFOLD_FORMAT_BEDROCK_ANTHROPIC;
    if (status != CHUNKFOLD_OK || is_invoked) from = expected;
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
