// Sends the gate's output to the client, through one buffer.

#include "module.h"

#define BUFFER_BYTES (32 << 10)

// An error that came with a good status is the gateway's to name.
static ngx_uint_t status_of(const ngx_chunkfold_t *state) {
  ngx_uint_t suited = ngx_chunkfold_gate_status(state);
  if (!ngx_chunkfold_is_whole(state) || state->status >= NGX_HTTP_SPECIAL_RESPONSE ||
      suited <= NGX_HTTP_OK) {
    return state->status;
  }
  if (suited != NGX_HTTP_INTERNAL_SERVER_ERROR) return suited;
  ngx_flag_t is_late = chunkfold_str_is(ngx_chunkfold_report(state).code, CHUNKFOLD_CODE_TIMEOUT);
  return is_late ? NGX_HTTP_GATEWAY_TIME_OUT : NGX_HTTP_BAD_GATEWAY;
}

// A relay's error is a part of its stream, or else one line of JSON.
static ngx_flag_t keeps_type(const ngx_chunkfold_t *state, ngx_uint_t status) {
  ngx_str_t type = state->request->headers_out.content_type;
  return state->conf->mode == NGX_CHUNKFOLD_RELAY &&
         (status < NGX_HTTP_SPECIAL_RESPONSE || ngx_chunkfold_begins(type, "application/json") ||
          ngx_chunkfold_begins(type, "application/x-ndjson") ||
          ngx_chunkfold_begins(type, "application/x-amz-json"));
}

ngx_int_t ngx_chunkfold_send_header(ngx_chunkfold_t *state) {
  static const ngx_str_t json = ngx_string("application/json");
  static const ngx_str_t events = ngx_string("text/event-stream");
  ngx_http_request_t *r = state->request;
  ngx_http_headers_out_t *reply = &r->headers_out;

  ngx_uint_t status = status_of(state);
  if (status != reply->status) {
    reply->status = status;
    reply->status_line.len = 0;
  }
  if (!keeps_type(state, status)) {
    reply->content_type = ngx_chunkfold_is_whole(state) ? json : events;
    reply->content_type_len = reply->content_type.len;
    reply->content_type_lowcase = NULL;
  }
  ngx_http_clear_content_length(r);
  ngx_http_clear_accept_ranges(r);
  ngx_http_clear_etag(r);

  state->output.has_header = 1;
  ngx_chunkfold_time_silence(state);
  return ngx_chunkfold_next_header_filter(r);
}

void ngx_chunkfold_drop_output(ngx_chunkfold_t *state) {
  ngx_free(state->output.buffer.start);
  state->output.buffer = (ngx_buf_t){0};
  state->output.is_sending = 0;
}

// An idle stream holds no buffer.
static void drop_if_empty(ngx_chunkfold_t *state) {
  if (!state->output.is_finished && !ngx_chunkfold_len(&state->output.buffer)) {
    ngx_chunkfold_drop_output(state);
  }
}

ngx_int_t ngx_chunkfold_claim_output(ngx_chunkfold_t *state) {
  ngx_chunkfold_output_t *output = &state->output;
  if (output->is_sending) {
    if (ngx_chunkfold_next_body_filter(state->request, NULL) == NGX_ERROR) return NGX_ERROR;
    if (ngx_chunkfold_len(&output->buffer)) return NGX_AGAIN;
    ngx_chunkfold_drop_output(state);
  }
  if (output->buffer.start) return NGX_OK;

  u_char *memory = ngx_alloc(BUFFER_BYTES, state->request->connection->log);
  if (!memory) return NGX_ERROR;
  output->buffer = (ngx_buf_t){
      .start = memory,
      .pos = memory,
      .last = memory,
      .end = memory + BUFFER_BYTES,
      .tag = (ngx_buf_tag_t)&ngx_http_chunkfold_module,
      .temporary = 1,
      .recycled = 1,
  };
  return NGX_OK;
}

static ngx_int_t send_buffer(ngx_chunkfold_t *state, ngx_flag_t is_last) {
  ngx_chunkfold_output_t *output = &state->output;
  ngx_chain_t link = {&output->buffer, NULL};
  output->is_sending = ngx_chunkfold_len(link.buf) > 0;
  // nginx may hold on to a buffer that only has flags.
  if (!output->is_sending) link.buf = ngx_calloc_buf(state->request->pool);
  if (!link.buf) return NGX_ERROR;

  link.buf->flush = !is_last;
  link.buf->last_buf = link.buf->last_in_chain = output->is_finished = is_last != 0;
  output->has_flushed = 1;
  if (is_last) {
    ngx_chunkfold_stop_timing(state);
  } else {
    ngx_chunkfold_time_silence(state);
  }
  return ngx_chunkfold_next_body_filter(state->request, &link);
}

ngx_int_t ngx_chunkfold_send_output(ngx_chunkfold_t *state, ngx_flag_t is_last) {
  ngx_chunkfold_output_t *output = &state->output;
  ngx_flag_t has_bytes = ngx_chunkfold_len(&output->buffer) > 0;
  ngx_flag_t owes_header = output->has_header && !output->has_flushed;
  ngx_flag_t is_due = is_last || (output->wants_flush && (has_bytes || owes_header));
  output->wants_flush = 0;

  ngx_int_t rc = NGX_OK;
  if (is_due && !output->has_header) rc = ngx_chunkfold_send_header(state);
  if (rc == NGX_ERROR || rc > NGX_OK) return NGX_ERROR;
  if (is_due) {
    rc = send_buffer(state, is_last);
  } else if (output->has_flushed) {
    rc = ngx_chunkfold_next_body_filter(state->request, NULL);
  }
  drop_if_empty(state);
  return rc;
}
