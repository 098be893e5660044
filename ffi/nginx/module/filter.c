// The header and body filters, which decide what becomes of a reply.

#include "module.h"

ngx_http_output_header_filter_pt ngx_chunkfold_next_header_filter;
ngx_http_output_body_filter_pt ngx_chunkfold_next_body_filter;

static ngx_flag_t is(ngx_str_t text, const char *word) {
  return text.len == ngx_strlen(word) && ngx_chunkfold_begins(text, word);
}

static ngx_flag_t has_no_body(const ngx_http_request_t *r) {
  const ngx_http_headers_out_t *reply = &r->headers_out;
  return r->header_only || r->method == NGX_HTTP_HEAD || reply->status == NGX_HTTP_NO_CONTENT ||
         reply->status == NGX_HTTP_NOT_MODIFIED ||
         (r->method == NGX_HTTP_OPTIONS && reply->content_length_n == 0);
}

// With `removes`, the header no longer says so afterwards.
static ngx_flag_t is_compressed(ngx_http_request_t *r, ngx_flag_t removes) {
  ngx_flag_t found = 0;
  for (ngx_list_part_t *part = &r->headers_out.headers.part; part; part = part->next) {
    ngx_table_elt_t *header = part->elts;
    for (ngx_uint_t left = part->nelts; left > 0; left--, header++) {
      if (header->hash && is(header->key, "content-encoding") && header->value.len &&
          !is(header->value, "identity")) {
        found = 1;
        if (removes) header->hash = 0;
      }
    }
  }
  if (found && removes) r->headers_out.content_encoding = NULL;
  return found;
}

static void refuse_unreadable(ngx_chunkfold_t *state, const char *code, const char *message) {
  ngx_log_error(NGX_LOG_ERR, state->request->connection->log, 0, "chunkfold: %s", message);
  ngx_chunkfold_refuse(state, code, message);
}

// Finds what the header alone shows to be wrong.
static void judge_header(ngx_chunkfold_t *state) {
  ngx_http_request_t *r = state->request;
  ngx_uint_t own_status = r->upstream ? r->err_status : 0;
  if (own_status == NGX_HTTP_GATEWAY_TIME_OUT) {
    ngx_chunkfold_refuse(state, CHUNKFOLD_CODE_TIMEOUT, "the upstream did not answer in time");
  } else if (own_status == NGX_HTTP_BAD_GATEWAY) {
    ngx_chunkfold_refuse(state, CHUNKFOLD_CODE_TRANSPORT, "the upstream gave no answer");
  } else if (is_compressed(r, state->conf->mode != NGX_CHUNKFOLD_METER)) {
    refuse_unreadable(state, "COMPRESSED_RESPONSE", "the upstream's reply is compressed");
  } else if (state->status < NGX_HTTP_OK) {
    refuse_unreadable(state, "UPGRADED_CONNECTION", "the upstream switched to another protocol");
  }
}

static ngx_chunkfold_framing_t framing_of_header(const ngx_chunkfold_t *state) {
  static const struct {
    const char *type;
    ngx_chunkfold_framing_t framing;
  } streams[] = {
      {"text/event-stream", NGX_CHUNKFOLD_EVENTS},
      {"application/x-ndjson", NGX_CHUNKFOLD_LINES},
      {"application/vnd.amazon.eventstream", NGX_CHUNKFOLD_FRAMES},
  };
  if (state->is_refused || state->status >= NGX_HTTP_SPECIAL_RESPONSE) return NGX_CHUNKFOLD_WHOLE;
  ngx_str_t type = state->request->headers_out.content_type;
  for (size_t at = 0; at < sizeof streams / sizeof *streams; at++) {
    if (ngx_chunkfold_begins(type, streams[at].type)) return streams[at].framing;
  }
  return NGX_CHUNKFOLD_UNKNOWN;
}

static ngx_int_t filter_header(ngx_http_request_t *r) {
  const ngx_chunkfold_conf_t *conf = ngx_http_get_module_loc_conf(r, ngx_http_chunkfold_module);
  if (conf->mode == NGX_CHUNKFOLD_OFF || r != r->main || has_no_body(r)) {
    return ngx_chunkfold_next_header_filter(r);
  }
  ngx_chunkfold_t *state = ngx_chunkfold_state(r);
  if (!state) return NGX_ERROR;
  // A later filter has given up on the reply, and sends nginx's error page in its place.
  if (state->is_filtered) {
    ngx_http_set_ctx(r, NULL, ngx_http_chunkfold_module);
    return ngx_chunkfold_next_header_filter(r);
  }

  state->is_filtered = 1;
  state->status = r->headers_out.status;
  r->filter_need_in_memory = 1;
  judge_header(state);
  state->framing = framing_of_header(state);
  ngx_chunkfold_watch_upstream(state);
  if (state->conf->mode == NGX_CHUNKFOLD_METER) return ngx_chunkfold_next_header_filter(r);

  // A whole reply's header waits for the verdict, which may change its status.
  ngx_flag_t is_stream = state->framing != NGX_CHUNKFOLD_UNKNOWN && !ngx_chunkfold_is_whole(state);
  return is_stream ? ngx_chunkfold_send_header(state) : NGX_OK;
}

static ngx_int_t filter_body(ngx_http_request_t *r, ngx_chain_t *in) {
  ngx_chunkfold_t *state = ngx_http_get_module_ctx(r, ngx_http_chunkfold_module);
  if (!state || !state->is_filtered) return ngx_chunkfold_next_body_filter(r, in);
  if (state->conf->mode != NGX_CHUNKFOLD_METER) return ngx_chunkfold_pump(state, in);

  ngx_chunkfold_meter_read(state, in);
  return ngx_chunkfold_next_body_filter(r, in);
}

void ngx_chunkfold_install_filters(void) {
  ngx_chunkfold_next_header_filter = ngx_http_top_header_filter;
  ngx_chunkfold_next_body_filter = ngx_http_top_body_filter;
  ngx_http_top_header_filter = filter_header;
  ngx_http_top_body_filter = filter_body;
}
