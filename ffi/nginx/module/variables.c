// The report, as variables. One that is not known is not found, which a log shows as `-`.

#include "module.h"

typedef enum {
  OUTCOME,
  CODE,
  MESSAGE,
  MODEL,
  ID,
  INPUT_TOKENS,
  OUTPUT_TOKENS,
  CACHE_READ_TOKENS,
  CACHE_WRITE_TOKENS,
  REASONING_TOKENS,
  RUNNABLE_CALLS,
  REJECTED_CALLS,
  FIELD_COUNT,
} field_t;

static ngx_str_t names[FIELD_COUNT] = {
    [OUTCOME] = ngx_string("chunkfold_outcome"),
    [CODE] = ngx_string("chunkfold_code"),
    [MESSAGE] = ngx_string("chunkfold_message"),
    [MODEL] = ngx_string("chunkfold_model"),
    [ID] = ngx_string("chunkfold_id"),
    [INPUT_TOKENS] = ngx_string("chunkfold_input_tokens"),
    [OUTPUT_TOKENS] = ngx_string("chunkfold_output_tokens"),
    [CACHE_READ_TOKENS] = ngx_string("chunkfold_cache_read_tokens"),
    [CACHE_WRITE_TOKENS] = ngx_string("chunkfold_cache_write_tokens"),
    [REASONING_TOKENS] = ngx_string("chunkfold_reasoning_tokens"),
    [RUNNABLE_CALLS] = ngx_string("chunkfold_runnable_calls"),
    [REJECTED_CALLS] = ngx_string("chunkfold_rejected_calls"),
};

// Longer text would not fit the headers that a proxy in front accepts.
#define MOST_TEXT_BYTES 512

ngx_str_t ngx_chunkfold_escape(ngx_pool_t *pool, chunkfold_str text, ngx_flag_t keeps_spaces) {
  size_t len = ngx_min(text.len, MOST_TEXT_BYTES);
  u_char *start = ngx_pnalloc(pool, 3 * len), *to = start;
  for (size_t at = 0; start && at < len; at++) {
    u_char byte = (u_char)text.ptr[at];
    if (byte == ' ' ? keeps_spaces : byte > ' ' && byte < 0x7f && !ngx_strchr("\"%\\", byte)) {
      *to++ = byte;
    } else {
      to = ngx_sprintf(to, "%%%02Xd", (int)byte);
    }
  }
  return (ngx_str_t){(size_t)(to - start), start};
}

static chunkfold_str text_of(const ngx_chunkfold_report_t *report, field_t field) {
  // An outcome that is not decided has no name.
  chunkfold_str outcome = {NULL, 0};
  (void)chunkfold_outcome_name(report->outcome, &outcome);
  const chunkfold_str texts[] = {
      [OUTCOME] = outcome,     [CODE] = report->code, [MESSAGE] = report->message,
      [MODEL] = report->model, [ID] = report->id,
  };
  return texts[field];
}

static ngx_flag_t count_of(const ngx_chunkfold_report_t *report, field_t field, uint64_t *count) {
  const chunkfold_usage *usage = &report->usage;
  const struct {
    ngx_flag_t is_known;
    uint64_t count;
  } counts[] = {
      [INPUT_TOKENS] = {report->has_usage, usage->input_tokens},
      [OUTPUT_TOKENS] = {report->has_usage, usage->output_tokens},
      [CACHE_READ_TOKENS] = {usage->has_cache_read_tokens, usage->cache_read_tokens},
      [CACHE_WRITE_TOKENS] = {usage->has_cache_write_tokens, usage->cache_write_tokens},
      [REASONING_TOKENS] = {usage->has_reasoning_tokens, usage->reasoning_tokens},
      [RUNNABLE_CALLS] = {report->has_calls, report->runnable_calls},
      [REJECTED_CALLS] = {report->has_calls, report->rejected_calls},
  };
  *count = counts[field].count;
  return counts[field].is_known;
}

static ngx_int_t get(ngx_http_request_t *r, ngx_http_variable_value_t *value, uintptr_t field) {
  const ngx_chunkfold_t *state = ngx_http_get_module_ctx(r, ngx_http_chunkfold_module);
  *value = (ngx_http_variable_value_t){.not_found = 1};
  if (!state) return NGX_OK;

  ngx_chunkfold_report_t report = ngx_chunkfold_report(state);
  ngx_str_t shown;
  if (field < INPUT_TOKENS) {
    chunkfold_str text = text_of(&report, field);
    if (!text.len) return NGX_OK;
    shown = ngx_chunkfold_escape(r->pool, text, field == MESSAGE);
  } else {
    uint64_t count;
    if (!count_of(&report, field, &count)) return NGX_OK;
    shown.data = ngx_pnalloc(r->pool, NGX_INT64_LEN);
    shown.len = shown.data ? (size_t)(ngx_sprintf(shown.data, "%uL", count) - shown.data) : 0;
  }
  if (!shown.data) return NGX_ERROR;
  *value = (ngx_http_variable_value_t){.len = shown.len, .valid = 1, .data = shown.data};
  return NGX_OK;
}

ngx_int_t ngx_chunkfold_add_variables(ngx_conf_t *cf) {
  for (field_t field = 0; field < FIELD_COUNT; field++) {
    // A header may ask before the log does, and get an earlier answer.
    ngx_http_variable_t *variable =
        ngx_http_add_variable(cf, &names[field], NGX_HTTP_VAR_NOCACHEABLE);
    if (!variable) return NGX_ERROR;
    variable->get_handler = get;
    variable->data = field;
  }
  return NGX_OK;
}
