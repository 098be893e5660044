// What the module's files share. A request passes through them in this order:
//
//   request    readies the request, and has `tools` read the ones that it declares
//   filter     sees the reply's header and body, and has `sniff` tell its dialect
//   meter      reads a body that passes untouched, with `tally` to count its calls
//   pump       drives a body through the `gate`, a relay or a translator, into `output`
//   upstream   notices a cut, and hangs up
//   variables  show the report

#ifndef NGX_CHUNKFOLD_MODULE_H
#define NGX_CHUNKFOLD_MODULE_H

#include <ngx_config.h>
#include <ngx_core.h>
#include <ngx_http.h>

#include <chunkfold.h>

typedef enum {
  NGX_CHUNKFOLD_OFF,
  NGX_CHUNKFOLD_METER,
  NGX_CHUNKFOLD_RELAY,
  NGX_CHUNKFOLD_TRANSLATE,
} ngx_chunkfold_mode_t;

typedef struct {
  ngx_uint_t mode;
  ngx_uint_t to;
  // CHUNKFOLD_FORMAT_NONE is `auto`.
  ngx_uint_t from;
  ngx_uint_t markup;
  ngx_flag_t reads_request_tools;
  chunkfold_tools *file_tools;
  size_t max_bytes;
  ngx_msec_t keep_alive;
} ngx_chunkfold_conf_t;

// What stands around a body's events.
typedef enum {
  NGX_CHUNKFOLD_UNKNOWN,
  // Nothing: it is one JSON reply, or an error.
  NGX_CHUNKFOLD_WHOLE,
  NGX_CHUNKFOLD_EVENTS,
  NGX_CHUNKFOLD_LINES,
  // AWS's, which are binary.
  NGX_CHUNKFOLD_FRAMES,
} ngx_chunkfold_framing_t;

// Address space for a handle, which costs memory only where it is touched.
typedef struct {
  void *start;
  size_t size;
} ngx_chunkfold_region_t;

// What is known of a reply so far. Its text lasts until more of the body is read.
typedef struct {
  // 0 until it is decided.
  chunkfold_outcome outcome;
  chunkfold_str code, message, id, model;
  chunkfold_usage usage;
  size_t runnable_calls, rejected_calls;
  unsigned has_usage : 1;
  unsigned has_calls : 1;
} ngx_chunkfold_report_t;

typedef struct {
  chunkfold_decoder *decoder;
  chunkfold_outcome outcome;
  chunkfold_str code, message;
  // With a tool set, this assembles the calls.
  chunkfold_stream *tally;
  size_t runnable_calls, rejected_calls;
  unsigned has_calls : 1;
} ngx_chunkfold_meter_t;

// At most one of the two is set.
typedef struct {
  chunkfold_relay *relay;
  chunkfold_translator *translator;
  // The relay's first memory, until it outgrows that and moves to the region.
  void *small;
  unsigned is_closed : 1;
} ngx_chunkfold_gate_t;

typedef struct {
  // It has memory only while it has bytes.
  ngx_buf_t buffer;
  ngx_event_t silence;
  unsigned is_sending : 1;
  unsigned wants_flush : 1;
  unsigned has_header : 1;
  unsigned has_flushed : 1;
  unsigned is_finished : 1;
} ngx_chunkfold_output_t;

// One request, and its reply.
typedef struct {
  ngx_http_request_t *request;
  const ngx_chunkfold_conf_t *conf;
  const chunkfold_tools *tools;

  // Why the reply fails, where nginx knows that and its body does not.
  chunkfold_str fault_code, fault_message;
  void (*finalize_upstream)(ngx_http_request_t *r, ngx_int_t rc);

  // The body's first bytes, if they did not tell its dialect at once, and how many were looked at.
  ngx_buf_t start;
  size_t sniffed;
  chunkfold_format from;
  ngx_chunkfold_framing_t framing;
  // The status that the body came with.
  ngx_uint_t status;
  off_t body_len;

  // What the gate has yet to take.
  ngx_chain_t *input;
  ngx_chunkfold_region_t region;
  ngx_chunkfold_meter_t meter;
  ngx_chunkfold_gate_t gate;
  ngx_chunkfold_output_t output;

  unsigned is_filtered : 1;
  // The fault was known before the body, which is then not read.
  unsigned is_refused : 1;
  // The upstream has failed, though some of its body may be yet to come through nginx.
  unsigned is_cut : 1;
  unsigned is_input_ended : 1;
  unsigned had_keepalive : 1;
  unsigned is_abandoned : 1;
} ngx_chunkfold_t;

extern ngx_module_t ngx_http_chunkfold_module;
extern ngx_http_output_header_filter_pt ngx_chunkfold_next_header_filter;
extern ngx_http_output_body_filter_pt ngx_chunkfold_next_body_filter;

static ngx_inline chunkfold_str ngx_chunkfold_view(ngx_str_t text) {
  return (chunkfold_str){text.len ? (const char *)text.data : NULL, text.len};
}

static ngx_inline size_t ngx_chunkfold_len(const ngx_buf_t *buffer) {
  return buffer && ngx_buf_in_memory(buffer) ? (size_t)(buffer->last - buffer->pos) : 0;
}

static ngx_inline ngx_flag_t ngx_chunkfold_is_whole(const ngx_chunkfold_t *state) {
  return state->framing == NGX_CHUNKFOLD_WHOLE;
}

// Ignores case, as headers do.
static ngx_inline ngx_flag_t ngx_chunkfold_begins(ngx_str_t text, const char *start) {
  size_t len = ngx_strlen(start);
  return text.len >= len && ngx_strncasecmp(text.data, (u_char *)start, len) == 0;
}

// After a cut, nginx sends an empty flush in place of the last buffer.
static ngx_inline ngx_flag_t ngx_chunkfold_is_last(const ngx_chunkfold_t *state,
                                                   const ngx_buf_t *buffer) {
  return buffer->last_buf || (state->is_cut && buffer->flush && ngx_buf_special(buffer));
}

// state.c

// Makes the request's state if it has none. NULL is a lack of memory.
ngx_chunkfold_t *ngx_chunkfold_state(ngx_http_request_t *r);
// The state that watches the upstream, even after an internal redirect.
ngx_chunkfold_t *ngx_chunkfold_watching_state(ngx_http_request_t *r);
// The first fault stands. Its text must last as long as the request.
void ngx_chunkfold_set_fault(ngx_chunkfold_t *state, const char *code, const char *message);
void ngx_chunkfold_refuse(ngx_chunkfold_t *state, const char *code, const char *message);
chunkfold_failure ngx_chunkfold_fault(const ngx_chunkfold_t *state);
chunkfold_response ngx_chunkfold_response(const ngx_chunkfold_t *state);
ngx_chunkfold_report_t ngx_chunkfold_report(const ngx_chunkfold_t *state);
// Logs any status but CHUNKFOLD_OK as the module's own mistake, and gives NGX_ERROR for it.
ngx_int_t ngx_chunkfold_check(const ngx_chunkfold_t *state, chunkfold_status status);

// region.c

typedef chunkfold_status (*ngx_chunkfold_sizer_t)(const chunkfold_config *config, size_t *size);

chunkfold_config ngx_chunkfold_limits(const ngx_chunkfold_t *state);
// Gives the state a region for a handle with those limits.
ngx_int_t ngx_chunkfold_reserve(ngx_chunkfold_t *state, ngx_chunkfold_sizer_t sizer, size_t *size);
void ngx_chunkfold_release(ngx_chunkfold_t *state);

// request.c

ngx_int_t ngx_chunkfold_prepare_request(ngx_http_request_t *r);

// tools.c

// Empty JSON gives an empty set. NULL comes with the reason, which lasts as long as the pool.
chunkfold_tools *ngx_chunkfold_read_tools(ngx_pool_t *pool, ngx_str_t json, size_t max_bytes,
                                          const char **why_not);
chunkfold_tools *ngx_chunkfold_load_tools(ngx_conf_t *cf, ngx_str_t path);

// filter.c

void ngx_chunkfold_install_filters(void);

// sniff.c

// Sets `from` and `framing`, or gives NGX_AGAIN. `next` is NULL at the end of the body.
// If `start` has bytes afterwards, those of `next` are among them.
ngx_int_t ngx_chunkfold_sniff(ngx_chunkfold_t *state, const ngx_buf_t *next);
void ngx_chunkfold_drop_start(ngx_chunkfold_t *state);

// meter.c

// It cannot fail: the body passes whatever happens here.
void ngx_chunkfold_meter_read(ngx_chunkfold_t *state, const ngx_chain_t *in);
void ngx_chunkfold_meter_end(ngx_chunkfold_t *state);
void ngx_chunkfold_meter_report(const ngx_chunkfold_t *state, ngx_chunkfold_report_t *report);

// tally.c

ngx_int_t ngx_chunkfold_tally_open(ngx_chunkfold_t *state);
void ngx_chunkfold_tally_close(ngx_chunkfold_t *state);

// gate.c

ngx_int_t ngx_chunkfold_gate_open(ngx_chunkfold_t *state);
// Moves both buffers on. NGX_AGAIN says that `out` is full. `in` may be NULL.
ngx_int_t ngx_chunkfold_gate_feed(ngx_chunkfold_t *state, ngx_buf_t *in, ngx_buf_t *out);
ngx_int_t ngx_chunkfold_gate_close(ngx_chunkfold_t *state);
// Whether the upstream could be sending while the client gets nothing.
ngx_flag_t ngx_chunkfold_gate_may_hide_activity(const ngx_chunkfold_t *state);
ngx_int_t ngx_chunkfold_gate_keep_alive(ngx_chunkfold_t *state);
// The status that suits the reply, or 0 until its end is decided.
ngx_uint_t ngx_chunkfold_gate_status(const ngx_chunkfold_t *state);
void ngx_chunkfold_gate_report(const ngx_chunkfold_t *state, ngx_chunkfold_report_t *report);

// pump.c

ngx_int_t ngx_chunkfold_pump(ngx_chunkfold_t *state, ngx_chain_t *in);

// output.c

ngx_int_t ngx_chunkfold_send_header(ngx_chunkfold_t *state);
// Makes the buffer ready to be written to, or gives NGX_AGAIN while the client has not taken it.
ngx_int_t ngx_chunkfold_claim_output(ngx_chunkfold_t *state);
ngx_int_t ngx_chunkfold_send_output(ngx_chunkfold_t *state, ngx_flag_t is_last);
void ngx_chunkfold_drop_output(ngx_chunkfold_t *state);

// keep_alive.c

// Starts the silence anew.
void ngx_chunkfold_time_silence(ngx_chunkfold_t *state);
void ngx_chunkfold_stop_timing(ngx_chunkfold_t *state);

// upstream.c

void ngx_chunkfold_watch_upstream(ngx_chunkfold_t *state);
// Has the upstream wait for a slow client, where nginx would spool its reply to a file.
void ngx_chunkfold_forbid_spooling(ngx_chunkfold_t *state);
void ngx_chunkfold_hang_up(ngx_chunkfold_t *state);

// variables.c

ngx_int_t ngx_chunkfold_add_variables(ngx_conf_t *cf);
// Percent-encodes all but printable ASCII that is safe between quotes. NULL data is a lack of
// memory.
ngx_str_t ngx_chunkfold_escape(ngx_pool_t *pool, chunkfold_str text, ngx_flag_t keeps_spaces);

#endif
