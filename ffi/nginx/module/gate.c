// One face for the library's relay and its translator.

#include "module.h"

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
  u_char *end = ngx_sprintf(id, "chunkfold-%08xD%08xD", (uint32_t)ngx_random(), (uint32_t)ngx_random());
  chunkfold_str view = {(const char *)id, (size_t)(end - id)};
  chunkfold_translator *translator = state->gate.translator;
  chunkfold_status status = chunkfold_translator_set_whole(translator, state->is_whole);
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

ngx_int_t ngx_chunkfold_gate_open(ngx_chunkfold_t *state) {
  const ngx_chunkfold_conf_t *conf = state->conf;
  ngx_chunkfold_gate_t *gate = &state->gate;
  chunkfold_config config = {
      .size = sizeof config,
      .format = state->from,
      .max_bytes = conf->max_bytes,
      .max_blocks = NGX_CHUNKFOLD_MAX_BLOCKS,
      .max_scratch = conf->max_bytes,
  };
  ngx_flag_t is_relay = conf->mode == NGX_CHUNKFOLD_RELAY;
  size_t size;
  chunkfold_status status = (is_relay ? chunkfold_relay_size : chunkfold_translator_size)(&config, &size);
  if (ngx_chunkfold_check(state, status) != NGX_OK || insist_on_tools(state) != NGX_OK ||
      ngx_chunkfold_reserve(&state->region, size, state->request->connection->log) != NGX_OK) {
    return NGX_ERROR;
  }

  void *memory = state->region.start;
  if (is_relay) {
    status = chunkfold_relay_init(memory, size, CHUNKFOLD_VERSION, &config, &gate->relay);
    if (status == CHUNKFOLD_OK) status = chunkfold_relay_set_whole(gate->relay, state->is_whole);
  } else {
    status = chunkfold_translator_init(memory, size, CHUNKFOLD_VERSION, &config,
                                       (chunkfold_format)conf->to, &gate->translator);
    if (status == CHUNKFOLD_OK) status = set_up_translator(state);
  }
  chunkfold_response response = ngx_chunkfold_response(state);
  if (status == CHUNKFOLD_OK) status = CALL(*gate, set_response, &response);
  return ngx_chunkfold_check(state, status);
}

ngx_int_t ngx_chunkfold_gate_feed(ngx_chunkfold_t *state, ngx_buf_t *in, ngx_buf_t *out) {
  size_t len = ngx_chunkfold_len(in), room = (size_t)(out->end - out->last), taken, written;
  const u_char *bytes = len ? in->pos : NULL;
  char *to = (char *)out->last;
  uint8_t is_done;
  chunkfold_status status =
      state->tools ? CALL(state->gate, feed_against, state->tools, bytes, len, to, room, &taken,
                          &written, &is_done)
                   : CALL(state->gate, feed, bytes, len, to, room, &taken, &written, &is_done);
  if (ngx_chunkfold_check(state, status) != NGX_OK) return NGX_ERROR;

  if (len) in->pos += taken;
  out->last += written;
  state->body_len += (off_t)taken;
  return is_done ? NGX_OK : NGX_AGAIN;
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
  return is_open(state) && CALL(state->gate, ending, &status, &failure) == CHUNKFOLD_OK ? status : 0;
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
