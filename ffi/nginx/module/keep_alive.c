// Breaks a stream's silence, so that neither the client nor a balancer gives up on it.

#include "module.h"

#define RECHECK_MS 1000

// Until the dialect is known: what every client of the output's framing ignores, or 0. Ollama's
// clients fail on a blank line, and nothing may stand between frames.
static u_char filler(const ngx_chunkfold_t *state) {
  if (state->conf->mode == NGX_CHUNKFOLD_TRANSLATE || state->framing == NGX_CHUNKFOLD_EVENTS) {
    return '\n';
  }
  return state->framing == NGX_CHUNKFOLD_LINES ? ' ' : 0;
}

// A relay that holds nothing leaves the stream as it is, silence and all.
static ngx_flag_t needs_keep_alive(const ngx_chunkfold_t *state) {
  if (state->output.is_sending && ngx_chunkfold_len(&state->output.buffer)) return 0;
  return state->from ? ngx_chunkfold_gate_may_hide_activity(state)
                     : state->start.start && filler(state);
}

static ngx_int_t write_filler(ngx_chunkfold_t *state) {
  ngx_int_t rc = ngx_chunkfold_claim_output(state);
  if (rc != NGX_OK) return rc;
  *state->output.buffer.last++ = filler(state);
  return ngx_chunkfold_send_output(state, 0);
}

static ngx_int_t write_keep_alive(ngx_chunkfold_t *state) {
  state->output.wants_flush = 1;
  if (!state->from) return write_filler(state);
  if (ngx_chunkfold_gate_keep_alive(state) != NGX_OK) return NGX_ERROR;
  return ngx_http_output_filter(state->request, NULL);
}

static void break_silence(ngx_event_t *timer) {
  ngx_chunkfold_t *state = timer->data;
  ngx_http_request_t *r = state->request;
  ngx_connection_t *client = r->connection;
  ngx_http_set_log_request(client->log, r);

  if (!needs_keep_alive(state)) {
    ngx_add_timer(timer, ngx_min(state->conf->keep_alive, RECHECK_MS));
    return;
  }
  ngx_chunkfold_time_silence(state);
  if (write_keep_alive(state) == NGX_ERROR || ngx_handle_write_event(client->write, 0) != NGX_OK) {
    ngx_http_finalize_request(r, NGX_ERROR);
  }
  ngx_http_run_posted_requests(client);
}

void ngx_chunkfold_time_silence(ngx_chunkfold_t *state) {
  ngx_event_t *timer = &state->output.silence;
  if (ngx_chunkfold_is_whole(state) || !state->conf->keep_alive) return;
  timer->handler = break_silence;
  timer->data = state;
  timer->log = state->request->connection->log;
  ngx_add_timer(timer, state->conf->keep_alive);
}

void ngx_chunkfold_stop_timing(ngx_chunkfold_t *state) {
  ngx_event_t *timer = &state->output.silence;
  if (timer->timer_set) {
    ngx_del_timer(timer);
  }
}
