// Drives a body through the gate, no faster than the client takes it. Input that has to wait stays
// in nginx's own buffers, and while those are in use nginx reads no more from the upstream.

#include "module.h"

static void discard(ngx_buf_t *buffer) {
  buffer->pos = buffer->last;
  buffer->file_pos = buffer->file_last;
}

// Moves on from the first buffer of the input, and heeds its flags.
static void pop_input(ngx_chunkfold_t *state) {
  ngx_chain_t *link = state->input;
  if (link->buf->flush || link->buf->recycled) state->output.wants_flush = 1;
  if (ngx_chunkfold_is_last(state, link->buf)) state->is_input_ended = 1;
  discard(link->buf);
  state->input = link->next;
  ngx_free_chain(state->request->pool, link);
}

static void drop_input(ngx_chunkfold_t *state) {
  while (state->input) pop_input(state);
}

// NGX_AGAIN says that the input so far does not tell which gate it needs.
static ngx_int_t open_gate(ngx_chunkfold_t *state) {
  if (state->is_refused) {
    drop_input(state);
    state->is_input_ended = 1;
  }
  ngx_int_t rc = NGX_AGAIN;
  while (rc == NGX_AGAIN && state->input) {
    rc = ngx_chunkfold_sniff(state, state->input->buf);
    if (rc == NGX_AGAIN || state->start.start) pop_input(state);
  }
  if (rc == NGX_AGAIN && state->is_input_ended) rc = ngx_chunkfold_sniff(state, NULL);
  return rc == NGX_OK ? ngx_chunkfold_gate_open(state) : rc;
}

// Writes all that the input allows, or gives NGX_AGAIN once the output's buffer is full.
static ngx_int_t fill(ngx_chunkfold_t *state) {
  for (;;) {
    ngx_buf_t *next = state->start.start ? &state->start : state->input ? state->input->buf : NULL;
    if (!next && state->is_input_ended && !state->gate.is_closed &&
        ngx_chunkfold_gate_close(state) != NGX_OK) {
      return NGX_ERROR;
    }
    ngx_int_t rc = ngx_chunkfold_gate_feed(state, next, &state->output.buffer);
    if (rc == NGX_ERROR || !next || ngx_chunkfold_len(next)) return rc;

    // Even if more is to be written: nginx will fill a buffer again once that is empty.
    if (next == &state->start) {
      ngx_chunkfold_drop_start(state);
    } else {
      pop_input(state);
    }
    if (rc == NGX_AGAIN) return rc;
  }
}

// A good reply waits for the upstream's end, which leaves that connection fit for reuse.
static ngx_flag_t is_complete(const ngx_chunkfold_t *state) {
  return state->gate.is_closed || ngx_chunkfold_gate_status(state) > NGX_HTTP_OK;
}

static ngx_int_t finish(ngx_chunkfold_t *state) {
  drop_input(state);
  ngx_chunkfold_hang_up(state);
  return ngx_chunkfold_send_output(state, 1);
}

ngx_int_t ngx_chunkfold_pump(ngx_chunkfold_t *state, ngx_chain_t *in) {
  ngx_http_request_t *r = state->request;
  if (in && ngx_chain_add_copy(r->pool, &state->input, in) != NGX_OK) return NGX_ERROR;
  // nginx closes a connection after a cut, but this reply ends in good order.
  if (state->had_keepalive) r->keepalive = 1;
  if (state->output.is_finished) {
    drop_input(state);
    return ngx_chunkfold_next_body_filter(r, NULL);
  }

  if (!state->from) {
    ngx_chunkfold_forbid_spooling(state);
    ngx_int_t rc = open_gate(state);
    if (rc != NGX_OK) return rc == NGX_AGAIN ? ngx_chunkfold_send_output(state, 0) : rc;
  }
  for (;;) {
    ngx_int_t rc = ngx_chunkfold_claim_output(state);
    if (rc != NGX_OK) return rc;
    rc = fill(state);
    if (rc == NGX_ERROR) return rc;
    if (rc == NGX_OK)
      return is_complete(state) ? finish(state) : ngx_chunkfold_send_output(state, 0);

    state->output.wants_flush = 1;
    if (ngx_chunkfold_send_output(state, 0) == NGX_ERROR) return NGX_ERROR;
  }
}
