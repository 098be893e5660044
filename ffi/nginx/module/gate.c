// One face for the library's relay and its translator.

#include "module.h"

#define SMALL_BYTES (4 << 10)
#define SMALL_SCRATCH (8 << 10)
#define SMALL_BLOCKS 8

#define CALL(gate, function, ...)                                       \
  ((gate).relay ? chunkfold_relay_##function((gate).relay, __VA_ARGS__) \
                : chunkfold_translator_##function((gate).translator, __VA_ARGS__))
#define TELL(gate, function)                               \
  ((gate).relay ? chunkfold_relay_##function((gate).relay) \
                : chunkfold_translator_##function((gate).translator))

static ngx_flag_t is_open(const ngx_chunkfold_t *state) {
  return state->gate.relay || state->gate.translator;
}

// The id is for a source that gives none, as a made-up call id is hashed from it.
static chunkfold_status set_up_translator(ngx_chunkfold_t *state) {
  u_char id[sizeof "chunkfold-" + 16];
  u_char *end =
      ngx_sprintf(id, "chunkfold-%08xD%08xD", (uint32_t)ngx_random(), (uint32_t)ngx_random());
  chunkfold_str view = {(const char *)id, (size_t)(end - id)};
  chunkfold_translator *translator = state->gate.translator;
  chunkfold_status status =
      chunkfold_translator_set_whole(translator, ngx_chunkfold_is_whole(state));
  if (status == CHUNKFOLD_OK)
    status = chunkfold_translator_set_markup(translator, (chunkfold_markup)state->conf->markup);
  if (status != CHUNKFOLD_OK) return status;
  return chunkfold_translator_set_identity(translator, view, chunkfold_cstr("unknown"),
                                           (uint64_t)ngx_time());
}

// A request that was answered before its body was read has declared no tools.
static ngx_int_t insist_on_tools(ngx_chunkfold_t *state) {
  const char *why_not;
  if (state->tools || !state->conf->reads_request_tools) return NGX_OK;
  state->tools = ngx_chunkfold_read_tools(state->request->pool, (ngx_str_t)ngx_null_string,
                                          state->conf->max_bytes, &why_not);
  return state->tools ? NGX_OK : NGX_ERROR;
}

static ngx_int_t open_translator(ngx_chunkfold_t *state) {
  chunkfold_config config = ngx_chunkfold_limits(state);
  size_t size;
  if (ngx_chunkfold_reserve(state, chunkfold_translator_size, &size) != NGX_OK) return NGX_ERROR;
  chunkfold_status status =
      chunkfold_translator_init(state->region.start, size, CHUNKFOLD_VERSION, &config,
                                (chunkfold_format)state->conf->to, &state->gate.translator);
  return ngx_chunkfold_check(state, status == CHUNKFOLD_OK ? set_up_translator(state) : status);
}

// A relay begins with room for text and a short call, and stalls when it needs more.
static ngx_int_t open_small_relay(ngx_chunkfold_t *state) {
  ngx_chunkfold_gate_t *gate = &state->gate;
  chunkfold_config config = ngx_chunkfold_limits(state);
  config.max_bytes = ngx_min(config.max_bytes, SMALL_BYTES);
  config.max_scratch = ngx_min(config.max_scratch, SMALL_SCRATCH);
  config.max_blocks = SMALL_BLOCKS;
  size_t size;
  if (ngx_chunkfold_check(state, chunkfold_relay_size(&config, &size)) != NGX_OK) return NGX_ERROR;
  gate->small = ngx_alloc(size, state->request->connection->log);
  if (!gate->small) return NGX_ERROR;

  chunkfold_status status =
      chunkfold_relay_init(gate->small, size, CHUNKFOLD_VERSION, &config, &gate->relay);
  if (status == CHUNKFOLD_OK) status = chunkfold_relay_set_stalls(gate->relay, 1);
  if (status == CHUNKFOLD_OK)
    status = chunkfold_relay_set_whole(gate->relay, ngx_chunkfold_is_whole(state));
  return ngx_chunkfold_check(state, status);
}

// Moves the relay to its real limits, where it no longer stalls.
static ngx_int_t enlarge_relay(ngx_chunkfold_t *state) {
  ngx_chunkfold_gate_t *gate = &state->gate;
  chunkfold_config config = ngx_chunkfold_limits(state);
  chunkfold_relay *large;
  size_t size;
  if (ngx_chunkfold_reserve(state, chunkfold_relay_size, &size) != NGX_OK) return NGX_ERROR;
  chunkfold_status status =
      chunkfold_relay_init(state->region.start, size, CHUNKFOLD_VERSION, &config, &large);
  if (status == CHUNKFOLD_OK) status = chunkfold_relay_resume_from(large, gate->relay);
  if (status == CHUNKFOLD_OK) status = chunkfold_relay_set_stalls(large, 0);
  if (ngx_chunkfold_check(state, status) != NGX_OK) return NGX_ERROR;

  ngx_free(gate->small);
  gate->small = NULL;
  gate->relay = large;
  return NGX_OK;
}

ngx_int_t ngx_chunkfold_gate_open(ngx_chunkfold_t *state) {
  ngx_flag_t is_relay = state->conf->mode == NGX_CHUNKFOLD_RELAY;
  if (insist_on_tools(state) != NGX_OK ||
      (is_relay ? open_small_relay(state) : open_translator(state)) != NGX_OK) {
    return NGX_ERROR;
  }
  chunkfold_response response = ngx_chunkfold_response(state);
  return ngx_chunkfold_check(state, CALL(state->gate, set_response, &response));
}

static chunkfold_status feed_once(ngx_chunkfold_t *state, ngx_buf_t *in, ngx_buf_t *out,
                                  uint8_t *is_done) {
  size_t len = ngx_chunkfold_len(in), taken, written;
  // The library clears all the room that it is offered.
  size_t room = ngx_min((size_t)(out->end - out->last), len + 1024);
  const u_char *bytes = len ? in->pos : NULL;
  char *to = (char *)out->last;
  chunkfold_status status =
      state->tools ? CALL(state->gate, feed_against, state->tools, bytes, len, to, room, &taken,
                          &written, is_done)
                   : CALL(state->gate, feed, bytes, len, to, room, &taken, &written, is_done);
  if (status != CHUNKFOLD_OK) return status;

  if (len) in->pos += taken;
  out->last += written;
  state->body_len += (off_t)taken;
  return CHUNKFOLD_OK;
}

ngx_int_t ngx_chunkfold_gate_feed(ngx_chunkfold_t *state, ngx_buf_t *in, ngx_buf_t *out) {
  uint8_t is_done = 0;
  while (!is_done && out->last < out->end) {
    chunkfold_status status = feed_once(state, in, out, &is_done);
    ngx_flag_t is_stalled = status > CHUNKFOLD_OK && state->gate.small;
    if ((is_stalled ? enlarge_relay(state) : ngx_chunkfold_check(state, status)) != NGX_OK) {
      return NGX_ERROR;
    }
  }
  return is_done ? NGX_OK : NGX_AGAIN;
}

ngx_flag_t ngx_chunkfold_gate_may_hide_activity(const ngx_chunkfold_t *state) {
  uint8_t is_holding;
  return !state->gate.relay ||
         (chunkfold_relay_is_holding(state->gate.relay, &is_holding) == CHUNKFOLD_OK && is_holding);
}

ngx_int_t ngx_chunkfold_gate_close(ngx_chunkfold_t *state) {
  chunkfold_failure fault = ngx_chunkfold_fault(state);
  state->gate.is_closed = 1;
  return ngx_chunkfold_check(
      state, fault.code.len ? CALL(state->gate, fail, &fault) : TELL(state->gate, end));
}

ngx_int_t ngx_chunkfold_gate_keep_alive(ngx_chunkfold_t *state) {
  return ngx_chunkfold_check(state, TELL(state->gate, keep_alive));
}

ngx_uint_t ngx_chunkfold_gate_status(const ngx_chunkfold_t *state) {
  chunkfold_failure failure = {.size = sizeof failure};
  uint16_t status;
  return is_open(state) && CALL(state->gate, ending, &status, &failure) == CHUNKFOLD_OK ? status
                                                                                        : 0;
}

void ngx_chunkfold_gate_report(const ngx_chunkfold_t *state, ngx_chunkfold_report_t *report) {
  chunkfold_summary summary = {.size = sizeof summary};
  chunkfold_failure failure = {.size = sizeof failure};
  uint16_t status;
  if (!is_open(state) || CALL(state->gate, summary, &summary) != CHUNKFOLD_OK) return;
  report->id = summary.id;
  report->model = summary.model;
  report->has_usage = CALL(state->gate, usage, &report->usage) == CHUNKFOLD_OK;
  if (CALL(state->gate, ending, &status, &failure) != CHUNKFOLD_OK) return;

  report->outcome = summary.outcome;
  report->code = failure.code;
  report->message = failure.message;
  report->has_calls = 1;
  report->runnable_calls = summary.runnable_calls;
  report->rejected_calls = summary.rejected_calls;
}
