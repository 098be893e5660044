// What a body filter cannot see or do: an upstream that fails, and stopping one.

#include "module.h"

static ngx_flag_t has_client_left(const ngx_http_request_t *r, ngx_int_t rc) {
  return rc == NGX_DONE || rc == NGX_HTTP_CLIENT_CLOSED_REQUEST ||
         rc == NGX_HTTP_REQUEST_TIME_OUT || r->connection->error ||
         (r->upstream->pipe && r->upstream->pipe->downstream_error);
}

static void end_in_fault(ngx_chunkfold_t *state, ngx_int_t rc) {
  ngx_http_request_t *r = state->request;
  if (rc == NGX_HTTP_GATEWAY_TIME_OUT || r->upstream->peer.connection->read->timedout) {
    ngx_chunkfold_set_fault(state, CHUNKFOLD_CODE_TIMEOUT, "the upstream timed out");
  } else {
    ngx_chunkfold_set_fault(state, CHUNKFOLD_CODE_TRANSPORT, "the upstream's connection was lost");
  }
  state->is_cut = 1;
  if (state->conf->mode == NGX_CHUNKFOLD_METER) {
    if (rc == NGX_ERROR) ngx_chunkfold_meter_end(state);
    return;
  }

  // After a status, nginx flushes, and goes by the filters' result: so the pump ends the reply.
  // After NGX_ERROR it closes the connection, and this is the last chance to write.
  state->had_keepalive = r->keepalive;
  if (rc == NGX_ERROR) (void)ngx_http_send_special(r, NGX_HTTP_FLUSH);
}

static void finalize(ngx_http_request_t *r, ngx_int_t rc) {
  ngx_chunkfold_t *state = ngx_chunkfold_watching_state(r);
  ngx_http_upstream_t *upstream = r->upstream;
  state->finalize_upstream(r, rc);
  if (rc != NGX_OK && upstream->header_sent && upstream->peer.connection &&
      !has_client_left(r, rc)) {
    end_in_fault(state, rc);
  }
}

void ngx_chunkfold_watch_upstream(ngx_chunkfold_t *state) {
  ngx_http_upstream_t *upstream = state->request->upstream;
  // The reply may be nginx's own, or come from its cache.
  if (!upstream || !upstream->peer.connection || upstream->finalize_request == finalize) return;
  state->finalize_upstream = upstream->finalize_request;
  upstream->finalize_request = finalize;

  // Only without buffering does nginx call the filter before any of the body has come.
  if (state->is_refused && state->conf->mode != NGX_CHUNKFOLD_METER) {
    upstream->buffering = 0;
    upstream->upgrade = 0;
  }
}

void ngx_chunkfold_forbid_spooling(ngx_chunkfold_t *state) {
  ngx_http_upstream_t *upstream = state->request->upstream;
  if (state->finalize_upstream && upstream->buffering) upstream->pipe->max_temp_file_size = 0;
}

void ngx_chunkfold_hang_up(ngx_chunkfold_t *state) {
  ngx_http_upstream_t *upstream = state->request->upstream;
  if (!state->finalize_upstream || !upstream->peer.connection) return;
  if (upstream->buffering) {
    // As an error, so that half a reply is not cached.
    if (!upstream->pipe->upstream_done) upstream->pipe->upstream_error = 1;
  } else if (upstream->length != 0) {
    upstream->length = 0;
    upstream->keepalive = 0;
  }
}
