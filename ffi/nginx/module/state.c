// A request's state, from its making to its end.

#include "module.h"

static void free_state(void *data) {
  ngx_chunkfold_t *state = data;
  ngx_chunkfold_stop_timing(state);
  ngx_chunkfold_drop_start(state);
  ngx_chunkfold_drop_output(state);
  ngx_chunkfold_release(state);
  ngx_free(state->gate.small);
  ngx_free(state->meter.decoder);
  ngx_free(state);
}

// nginx runs this just before it logs the request, however that ended.
static void conclude(void *data) {
  ngx_chunkfold_t *state = data;
  ngx_http_request_t *r = state->request;
  ngx_chunkfold_stop_timing(state);
  state->is_abandoned = state->is_filtered;
  if (state->is_refused || r->connection->log->log_level < NGX_LOG_WARN) return;

  ngx_chunkfold_report_t report = ngx_chunkfold_report(state);
  if (report.outcome == CHUNKFOLD_OUTCOME_FAILED) {
    ngx_str_t code = ngx_chunkfold_escape(r->pool, report.code, 0);
    ngx_str_t message = ngx_chunkfold_escape(r->pool, report.message, 1);
    ngx_log_error(NGX_LOG_WARN, r->connection->log, 0, "chunkfold: %V: \"%V\"", &code, &message);
  }
}

ngx_chunkfold_t *ngx_chunkfold_state(ngx_http_request_t *r) {
  ngx_chunkfold_t *state = ngx_http_get_module_ctx(r, ngx_http_chunkfold_module);
  if (state) return state;

  ngx_pool_cleanup_t *freeing = ngx_pool_cleanup_add(r->pool, 0);
  ngx_http_cleanup_t *concluding = ngx_http_cleanup_add(r, 0);
  // In the pool, it would often cost the request a whole further block.
  state = freeing && concluding ? ngx_calloc(sizeof *state, r->connection->log) : NULL;
  if (!state) return NULL;

  freeing->handler = free_state;
  concluding->handler = conclude;
  freeing->data = concluding->data = state;
  state->request = r;
  state->conf = ngx_http_get_module_loc_conf(r, ngx_http_chunkfold_module);
  state->tools = state->conf->file_tools;
  ngx_http_set_ctx(r, state, ngx_http_chunkfold_module);
  return state;
}

ngx_chunkfold_t *ngx_chunkfold_watching_state(ngx_http_request_t *r) {
  for (ngx_pool_cleanup_t *cleanup = r->pool->cleanup; cleanup; cleanup = cleanup->next) {
    ngx_chunkfold_t *state = cleanup->data;
    if (cleanup->handler == free_state && state->finalize_upstream) return state;
  }
  return NULL;
}

void ngx_chunkfold_set_fault(ngx_chunkfold_t *state, const char *code, const char *message) {
  if (state->fault_code.len) return;
  state->fault_code = chunkfold_cstr(code);
  state->fault_message = chunkfold_cstr(message);
}

void ngx_chunkfold_refuse(ngx_chunkfold_t *state, const char *code, const char *message) {
  ngx_chunkfold_set_fault(state, code, message);
  state->is_refused = 1;
}

chunkfold_failure ngx_chunkfold_fault(const ngx_chunkfold_t *state) {
  return (chunkfold_failure){.size = sizeof(chunkfold_failure),
                             .code = state->fault_code,
                             .message = state->fault_message};
}

chunkfold_response ngx_chunkfold_response(const ngx_chunkfold_t *state) {
  // The library would let an error status outrank the fault.
  uint16_t status = state->is_refused ? 0 : (uint16_t)state->status;
  return (chunkfold_response){.size = sizeof(chunkfold_response), .status = status};
}

ngx_chunkfold_report_t ngx_chunkfold_report(const ngx_chunkfold_t *state) {
  ngx_chunkfold_report_t report = {.usage.size = sizeof report.usage};
  if (state->conf->mode == NGX_CHUNKFOLD_METER) {
    ngx_chunkfold_meter_report(state, &report);
  } else {
    ngx_chunkfold_gate_report(state, &report);
  }

  if (!report.outcome && state->fault_code.len) {
    report.outcome = CHUNKFOLD_OUTCOME_FAILED;
    report.code = state->fault_code;
    report.message = state->fault_message;
  } else if (!report.outcome && state->is_abandoned) {
    report.outcome = CHUNKFOLD_OUTCOME_INTERRUPTED;
    report.code = chunkfold_cstr(CHUNKFOLD_CODE_ABORTED);
    report.message = chunkfold_cstr("the request ended before the reply did");
  }
  return report;
}

ngx_int_t ngx_chunkfold_check(const ngx_chunkfold_t *state, chunkfold_status status) {
  if (status == CHUNKFOLD_OK) return NGX_OK;
  ngx_log_error(NGX_LOG_ALERT, state->request->connection->log, 0, "chunkfold: %s",
                chunkfold_status_message(status));
  return NGX_ERROR;
}
