// Reads usage and the finish from a body that passes untouched.

#include "module.h"

// With the room to spare it joins an event that two reads have split, which is much faster.
#define SCRATCH_BYTES (CHUNKFOLD_METER_BYTES + 640)

static chunkfold_outcome outcome_of(chunkfold_str finish) {
  static const struct {
    const char *finish;
    chunkfold_outcome outcome;
  } outcomes[] = {
      {CHUNKFOLD_FINISH_STOP, CHUNKFOLD_OUTCOME_COMPLETED},
      {CHUNKFOLD_FINISH_TOOL_CALLS, CHUNKFOLD_OUTCOME_TOOL_CALLS},
      {CHUNKFOLD_FINISH_MAX_TOKENS, CHUNKFOLD_OUTCOME_TRUNCATED},
      {CHUNKFOLD_FINISH_ERROR, CHUNKFOLD_OUTCOME_FAILED},
      {CHUNKFOLD_FINISH_ABORTED, CHUNKFOLD_OUTCOME_INTERRUPTED},
  };
  for (size_t at = 0; at < sizeof outcomes / sizeof *outcomes; at++) {
    if (chunkfold_str_is(finish, outcomes[at].finish)) return outcomes[at].outcome;
  }
  return CHUNKFOLD_OUTCOME_OTHER;
}

static ngx_int_t open_meter(ngx_chunkfold_t *state) {
  chunkfold_config config = {
      .size = sizeof config, .format = state->from, .max_scratch = SCRATCH_BYTES};
  chunkfold_response response = ngx_chunkfold_response(state);
  chunkfold_decoder **decoder = &state->meter.decoder;
  size_t size;
  if (ngx_chunkfold_check(state, chunkfold_decoder_size(&config, &size)) != NGX_OK)
    return NGX_ERROR;
  void *memory = ngx_alloc(size, state->request->connection->log);
  if (!memory) return NGX_ERROR;

  chunkfold_status status =
      chunkfold_decoder_init(memory, size, CHUNKFOLD_VERSION, &config, decoder);
  if (status != CHUNKFOLD_OK) ngx_free(memory);
  if (status == CHUNKFOLD_OK) status = chunkfold_decoder_set_keep(*decoder, CHUNKFOLD_KEEP_NOTHING);
  if (status == CHUNKFOLD_OK) status = chunkfold_decoder_read_past_damage(*decoder, 1);
  if (status == CHUNKFOLD_OK) status = chunkfold_decoder_set_response(*decoder, &response);
  if (ngx_chunkfold_check(state, status) != NGX_OK) return NGX_ERROR;
  return state->tools ? ngx_chunkfold_tally_open(state) : NGX_OK;
}

// Nothing touches the decoder after its finish, so the failure's text lasts.
static void decode(ngx_chunkfold_t *state, const u_char *bytes, size_t len) {
  ngx_chunkfold_meter_t *meter = &state->meter;
  while (!meter->outcome) {
    chunkfold_chunk chunk = {.size = sizeof chunk};
    size_t taken;
    chunkfold_status status = chunkfold_decoder_decode(meter->decoder, bytes, len, &taken, &chunk);
    if (status != CHUNKFOLD_OK) {
      if (status != CHUNKFOLD_NEEDS_INPUT) (void)ngx_chunkfold_check(state, status);
      return;
    }
    len -= taken;
    bytes = len ? bytes + taken : NULL;
    if (chunk.chunk_type != CHUNKFOLD_CHUNK_FINISH) continue;

    meter->outcome = outcome_of(chunk.finish_kind);
    if (chunk.failure) {
      meter->code = chunk.failure->code;
      meter->message = chunk.failure->message;
    }
    if (meter->tally) ngx_chunkfold_tally_close(state);
  }
}

static void feed(ngx_chunkfold_t *state, const ngx_buf_t *buffer) {
  size_t len = ngx_chunkfold_len(buffer);
  if (!len) return;
  state->body_len += (off_t)len;
  // Its outcome accounts for any status.
  if (state->meter.tally) (void)chunkfold_stream_feed(state->meter.tally, buffer->pos, len, NULL);
  decode(state, buffer->pos, len);
}

// `next` is NULL at the end of the body.
static void take(ngx_chunkfold_t *state, const ngx_buf_t *next) {
  if (state->meter.decoder) {
    feed(state, next);
    return;
  }
  ngx_int_t rc = ngx_chunkfold_sniff(state, next);
  if (rc == NGX_AGAIN) return;
  if (rc == NGX_OK && open_meter(state) == NGX_OK) {
    feed(state, state->start.start ? &state->start : next);
  } else {
    ngx_chunkfold_refuse(state, CHUNKFOLD_CODE_LIMIT_EXCEEDED, "there was no memory for a meter");
  }
  ngx_chunkfold_drop_start(state);
}

static ngx_flag_t is_over(const ngx_chunkfold_t *state) {
  return state->is_refused || state->meter.outcome;
}

void ngx_chunkfold_meter_read(ngx_chunkfold_t *state, const ngx_chain_t *in) {
  for (; in && !is_over(state); in = in->next) {
    take(state, in->buf);
    if (ngx_chunkfold_is_last(state, in->buf)) state->is_input_ended = 1;
  }
  if (state->is_input_ended) ngx_chunkfold_meter_end(state);
}

void ngx_chunkfold_meter_end(ngx_chunkfold_t *state) {
  if (!is_over(state)) take(state, NULL);
  if (is_over(state)) return;

  chunkfold_decoder *decoder = state->meter.decoder;
  chunkfold_failure fault = ngx_chunkfold_fault(state);
  (void)ngx_chunkfold_check(state, fault.code.len ? chunkfold_decoder_fail(decoder, &fault)
                                                  : chunkfold_decoder_end(decoder));
  decode(state, NULL, 0);
}

void ngx_chunkfold_meter_report(const ngx_chunkfold_t *state, ngx_chunkfold_report_t *report) {
  const ngx_chunkfold_meter_t *meter = &state->meter;
  if (!meter->decoder) return;
  report->outcome = meter->outcome;
  report->code = meter->code;
  report->message = meter->message;
  report->has_calls = meter->has_calls;
  report->runnable_calls = meter->runnable_calls;
  report->rejected_calls = meter->rejected_calls;
  report->has_usage = chunkfold_decoder_usage(meter->decoder, &report->usage) == CHUNKFOLD_OK;
  (void)chunkfold_decoder_identity(meter->decoder, &report->id, &report->model);
}
