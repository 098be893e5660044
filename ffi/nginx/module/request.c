// Readies a request for the upstream: it asks for a plain body, and reads the declared tools.

#include "module.h"

static ngx_int_t ask_for_identity(ngx_http_request_t *r) {
  static const ngx_str_t name = ngx_string("accept-encoding");
  for (ngx_list_part_t *part = &r->headers_in.headers.part; part; part = part->next) {
    ngx_table_elt_t *header = part->elts;
    for (ngx_uint_t left = part->nelts; left > 0; left--, header++) {
      if (header->key.len != name.len || ngx_strncasecmp(header->key.data, name.data, name.len)) {
        continue;
      }
#if (NGX_HTTP_GZIP || NGX_HTTP_HEADERS)
      // nginx's own gzip still goes by what the client sent.
      if (r->headers_in.accept_encoding == header) {
        r->headers_in.accept_encoding = ngx_palloc(r->pool, sizeof *header);
        if (!r->headers_in.accept_encoding) return NGX_ERROR;
        *r->headers_in.accept_encoding = *header;
      }
#endif
      ngx_str_set(&header->value, "identity");
    }
  }
  return NGX_OK;
}

// The caller frees the copy.
static ngx_int_t copy_body(ngx_http_request_t *r, ngx_str_t *body) {
  ngx_chain_t *first = r->request_body ? r->request_body->bufs : NULL;
  size_t len = 0;
  for (ngx_chain_t *link = first; link; link = link->next) len += (size_t)ngx_buf_size(link->buf);
  *body = (ngx_str_t){len, ngx_alloc(len + 1, r->connection->log)};
  if (!body->data) return NGX_ERROR;

  u_char *to = body->data;
  for (ngx_chain_t *link = first; link; link = link->next) {
    ngx_buf_t *part = link->buf;
    len = (size_t)ngx_buf_size(part);
    if (len && ngx_buf_in_memory(part)) {
      ngx_memcpy(to, part->pos, len);
    } else if (len && ngx_read_file(part->file, to, len, part->file_pos) != (ssize_t)len) {
      return NGX_ERROR;
    }
    to += len;
  }
  return NGX_OK;
}

// Gives NGX_OK, or the status to refuse the request with.
static ngx_int_t take_tools(ngx_chunkfold_t *state) {
  static const char lead[] = "the request's tools cannot be read: ";
  ngx_http_request_t *r = state->request;
  const char *why_not = "its body was lost";
  ngx_str_t body;
  if (copy_body(r, &body) == NGX_OK) {
    state->tools = ngx_chunkfold_read_tools(r->pool, body, state->conf->max_bytes, &why_not);
  }
  ngx_free(body.data);
  if (state->tools) return NGX_OK;

  ngx_str_t shown = ngx_chunkfold_escape(r->pool, chunkfold_cstr(why_not), 1);
  ngx_log_error(NGX_LOG_ERR, r->connection->log, 0, "chunkfold: %s%V", lead, &shown);
  if (state->conf->mode == NGX_CHUNKFOLD_METER) return NGX_OK;

  u_char *message = ngx_pnalloc(r->pool, sizeof lead + ngx_strlen(why_not));
  if (!message) return NGX_HTTP_INTERNAL_SERVER_ERROR;
  ngx_sprintf(message, "%s%s%Z", lead, why_not);
  ngx_chunkfold_refuse(state, CHUNKFOLD_CODE_INVALID_REQUEST, (const char *)message);
  return NGX_HTTP_BAD_REQUEST;
}

static void on_body(ngx_http_request_t *r) {
  ngx_int_t rc = take_tools(ngx_http_get_module_ctx(r, ngx_http_chunkfold_module));
  if (rc != NGX_OK) {
    ngx_http_finalize_request(r, rc);
    return;
  }
  r->write_event_handler = ngx_http_core_run_phases;
  ngx_http_core_run_phases(r);
}

ngx_int_t ngx_chunkfold_prepare_request(ngx_http_request_t *r) {
  const ngx_chunkfold_conf_t *conf = ngx_http_get_module_loc_conf(r, ngx_http_chunkfold_module);
  ngx_flag_t is_prepared = ngx_http_get_module_ctx(r, ngx_http_chunkfold_module) != NULL;
  if (conf->mode == NGX_CHUNKFOLD_OFF || r != r->main || is_prepared) return NGX_DECLINED;
  if (!ngx_chunkfold_state(r) || ask_for_identity(r) != NGX_OK) {
    return NGX_HTTP_INTERNAL_SERVER_ERROR;
  }
  if (!conf->reads_request_tools) return NGX_DECLINED;

  ngx_int_t rc = ngx_http_read_client_request_body(r, on_body);
  if (rc >= NGX_HTTP_SPECIAL_RESPONSE) return rc;
  ngx_http_finalize_request(r, NGX_DONE);
  return NGX_DONE;
}
