// Counts the calls of a metered reply that a tool set would let through, and those it would not.

#include "module.h"

ngx_int_t ngx_chunkfold_tally_open(ngx_chunkfold_t *state) {
  chunkfold_config config = ngx_chunkfold_limits(state);
  chunkfold_stream **stream = &state->meter.tally;
  size_t size;
  if (ngx_chunkfold_reserve(state, chunkfold_stream_size, &size) != NGX_OK) return NGX_ERROR;
  chunkfold_status status =
      chunkfold_stream_init(state->region.start, size, CHUNKFOLD_VERSION, &config, stream);
  if (status == CHUNKFOLD_OK) status = chunkfold_stream_set_keep(*stream, CHUNKFOLD_KEEP_CALLS);
  return ngx_chunkfold_check(state, status);
}

static ngx_int_t count(ngx_chunkfold_t *state) {
  ngx_chunkfold_meter_t *meter = &state->meter;
  chunkfold_outcome outcome;
  size_t room, cursor = 0;
  if (chunkfold_stream_end(meter->tally) < CHUNKFOLD_OK ||
      chunkfold_stream_outcome(meter->tally, &outcome, NULL) != CHUNKFOLD_OK ||
      outcome != CHUNKFOLD_OUTCOME_TOOL_CALLS ||
      chunkfold_stream_workspace_len(meter->tally, &room) != CHUNKFOLD_OK) {
    return NGX_ERROR;
  }
  char *workspace = ngx_alloc(room, state->request->connection->log);
  if (!workspace) return NGX_ERROR;

  chunkfold_verdict verdict = {.size = sizeof verdict};
  chunkfold_status status;
  while ((status = chunkfold_stream_next_verdict_against(
              meter->tally, state->tools, &cursor, workspace, room, &verdict)) == CHUNKFOLD_OK) {
    *(verdict.runnable ? &meter->runnable_calls : &meter->rejected_calls) += 1;
  }
  ngx_free(workspace);
  return status == CHUNKFOLD_NONE ? NGX_OK : ngx_chunkfold_check(state, status);
}

void ngx_chunkfold_tally_close(ngx_chunkfold_t *state) {
  ngx_chunkfold_meter_t *meter = &state->meter;
  meter->has_calls = meter->outcome != CHUNKFOLD_OUTCOME_TOOL_CALLS || count(state) == NGX_OK;
  meter->tally = NULL;
  ngx_chunkfold_release(state);
}
