/* Streams a reply with libcurl, prints it as it arrives, and retries by chunkfold's policy.
 *
 *   cc chat.c $(pkg-config --cflags --libs chunkfold libcurl) -o chat
 *   API_KEY=... ./chat https://api.openai.com/v1 MODEL "Say hello"
 *
 * The text goes to standard output, and all else to standard error. Ctrl-C cancels the reply.
 */
#define _POSIX_C_SOURCE 200809L
#include <chunkfold.h>
#include <curl/curl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define S chunkfold_cstr
#define USAGE "usage: chat [-f DIALECT] [-t IDLE_SECONDS] BASE_URL MODEL PROMPT"

/* How to ask each kind of provider. `body` takes the model, then the prompt. */
static const struct dialect {
  const char *name, *path, *key_header, *other_header, *body;
} DIALECTS[] = {
    {"openai-chat", "/chat/completions", "Authorization: Bearer %s", NULL,
     "{\"model\":\"%s\",\"messages\":[{\"role\":\"user\",\"content\":\"%s\"}],\"stream\":true,"
     "\"stream_options\":{\"include_usage\":true}}"},
    {"openai-responses", "/responses", "Authorization: Bearer %s", NULL,
     "{\"model\":\"%s\",\"input\":\"%s\",\"stream\":true}"},
    {"anthropic", "/messages", "x-api-key: %s", "anthropic-version: 2023-06-01",
     "{\"model\":\"%s\",\"messages\":[{\"role\":\"user\",\"content\":\"%s\"}],\"stream\":true,"
     "\"max_tokens\":4096}"},
    {"gemini", "/models/%s:streamGenerateContent?alt=sse", "x-goog-api-key: %s", NULL,
     "{\"model\":\"models/%s\",\"contents\":[{\"role\":\"user\",\"parts\":[{\"text\":\"%s\"}]}]}"},
};

struct transfer {
  CURL *curl;
  chunkfold_stream *stream;
  double idle_seconds, last_heard;
  int has_response, is_mid_line;
};

static volatile sig_atomic_t cancelled;

static void cancel(int signal_number) { cancelled = signal_number; }

static void require(int condition, const char *message) {
  if (condition) return;
  fprintf(stderr, "%s\n", message);
  exit(2);
}

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* sprintf into memory that the caller frees. */
static char *formatted(const char *format, ...) {
  char *text = NULL;
  size_t len;
  FILE *file = open_memstream(&text, &len);
  require(file != NULL, "out of memory");
  va_list arguments;
  va_start(arguments, format);
  vfprintf(file, format, arguments);
  va_end(arguments);
  require(fclose(file) == 0, "out of memory");
  return text;
}

/* The inside of a JSON string, which the caller frees. */
static char *json_escaped(const char *text) {
  char *escaped = calloc(strlen(text) + 1, 6), *end = escaped;
  require(escaped != NULL, "out of memory");
  for (; *text; text++) {
    unsigned char byte = (unsigned char)*text;
    end += sprintf(end, byte < 0x20 || byte == '"' || byte == '\\' ? "\\u%04x" : "%c", byte);
  }
  return escaped;
}

/* Prints whole UTF-8. A character that could steer a terminal is spelled out, as in \u{1b}. */
static void show(FILE *file, chunkfold_str text, int keep_lines) {
  const unsigned char *bytes = (const unsigned char *)text.ptr;
  for (size_t at = 0, len; at < text.len; at += len) {
    len = bytes[at] < 0x80 ? 1 : bytes[at] < 0xe0 ? 2 : bytes[at] < 0xf0 ? 3 : 4;
    uint32_t c = bytes[at] & (len == 1 ? 0x7f : 0x7f >> len);
    for (size_t next = 1; next < len; next++) c = c << 6 | (bytes[at + next] & 0x3f);
    int steers = c < 0x20 || (c >= 0x7f && c <= 0x9f) || (c >= 0x2028 && c <= 0x202e) ||
                 (c >= 0x2066 && c <= 0x2069);
    if (steers && c != '\t' && !(keep_lines && c == '\n')) fprintf(file, "\\u{%" PRIx32 "}", c);
    else fwrite(bytes + at, 1, len, file);
  }
}

static void note(const char *label, chunkfold_str first, chunkfold_str second) {
  fprintf(stderr, "%s ", label);
  show(stderr, first, 0);
  fputs(": ", stderr);
  show(stderr, second, 0);
  fputc('\n', stderr);
}

/* Feeds bytes and prints the text in them. Says whether the stream wants more. */
static int feed(struct transfer *transfer, const char *bytes, size_t len) {
  chunkfold_chunk chunk = {.size = sizeof chunk};
  chunkfold_status status;
  size_t taken;
  while ((status = chunkfold_stream_step(transfer->stream, bytes, len, &taken, &chunk)) ==
         CHUNKFOLD_OK) {
    if (chunk.chunk_type == CHUNKFOLD_CHUNK_TEXT_DELTA && chunk.text.len) {
      show(stdout, chunk.text, 1);
      transfer->is_mid_line = chunk.text.ptr[chunk.text.len - 1] != '\n';
    }
    bytes += taken;
    len -= taken;
  }
  fflush(stdout);
  return status == CHUNKFOLD_NEEDS_INPUT;
}

/* A response header, or nothing. */
static chunkfold_str header(CURL *curl, const char *name) {
  struct curl_header *found;
  if (curl_easy_header(curl, name, 0, CURLH_HEADER, -1, &found) != CURLHE_OK) return S(NULL);
  return S(found->value);
}

/* Tells the stream of the status and headers, once, so that its failure carries them. */
static long give_response(struct transfer *transfer) {
  long status = 0;
  curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
  if (transfer->has_response) return status;
  transfer->has_response = 1;
  chunkfold_response response = {.size = sizeof response, .status = (uint16_t)status};
  chunkfold_retry_after_ms(header(transfer->curl, "Retry-After"), (uint64_t)time(NULL) * 1000,
                           &response.retry_after_ms);
  response.retry_after_ms_header = header(transfer->curl, "Retry-After-Ms");
  response.should_retry_header = header(transfer->curl, "X-Should-Retry");
  response.request_id = header(transfer->curl, "X-Request-Id");
  if (!response.request_id.len) response.request_id = header(transfer->curl, "Request-Id");
  chunkfold_stream_set_response(transfer->stream, &response);
  return status;
}

static size_t on_body(char *bytes, size_t one, size_t len, void *context) {
  struct transfer *transfer = context;
  give_response(transfer);
  int wants_more = feed(transfer, bytes, one * len);
  transfer->last_heard = seconds_now();
  return wants_more ? len : 0;
}

static int on_tick(void *context, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d) {
  const struct transfer *transfer = context;
  (void)a, (void)b, (void)c, (void)d;
  return cancelled || seconds_now() - transfer->last_heard > transfer->idle_seconds;
}

/* Makes one request, and ends the stream in the way that the request ended. */
static void attempt(struct transfer *transfer) {
  chunkfold_stream_reset(transfer->stream);
  transfer->has_response = transfer->is_mid_line = 0;
  transfer->last_heard = seconds_now();
  CURLcode result = curl_easy_perform(transfer->curl);
  long status = give_response(transfer);

  chunkfold_failure failure = {.size = sizeof failure, .message = S(curl_easy_strerror(result))};
  /* A write error is on_body ending the transfer. An error status says more than a cut does. */
  if (result == CURLE_OK || result == CURLE_WRITE_ERROR || (status >= 400 && !cancelled)) {
    chunkfold_stream_end_input(transfer->stream);
    feed(transfer, "", 0);
    chunkfold_stream_end(transfer->stream);
  } else if (cancelled) {
    chunkfold_stream_cancel(transfer->stream);
  } else {
    if (result == CURLE_ABORTED_BY_CALLBACK) {
      failure.code = S(CHUNKFOLD_CODE_TIMEOUT);
      failure.message = S("the server sent nothing for too long");
    } else if (result == CURLE_URL_MALFORMAT || result == CURLE_UNSUPPORTED_PROTOCOL) {
      failure.code = S(CHUNKFOLD_CODE_INVALID_REQUEST);
    } else {
      failure.code = S(CHUNKFOLD_CODE_TRANSPORT);
      /* An untrusted certificate stays so. */
      failure.has_should_retry = result == CURLE_PEER_FAILED_VERIFICATION;
    }
    chunkfold_stream_fail(transfer->stream, &failure);
  }
  if (transfer->is_mid_line) putchar('\n');
  fflush(stdout);
}

static chunkfold_outcome attempt_with_retries(struct transfer *transfer) {
  chunkfold_retry_policy policy = {.size = sizeof policy};
  chunkfold_retry_preset(CHUNKFOLD_PRESET_PATIENT, &policy);
  for (uint32_t retries = 0; !cancelled; retries++) {
    attempt(transfer);
    chunkfold_outcome outcome;
    chunkfold_failure failure = {.size = sizeof failure};
    chunkfold_stream_outcome(transfer->stream, &outcome, &failure);
    if (outcome != CHUNKFOLD_OUTCOME_FAILED) return outcome;
    note("failed", failure.code, failure.message);
    if (failure.request_id.len) note("see", S("request"), failure.request_id);

    uint32_t random = (uint32_t)rand() << 16 ^ (uint32_t)rand();
    uint64_t ms;
    if (chunkfold_retry_delay_ms(&policy, &failure, retries, random, &ms) != CHUNKFOLD_OK)
      return outcome;
    fprintf(stderr, "retrying in %" PRIu64 " ms\n", ms);
    /* In short naps, so that a signal just before one is not slept through. */
    for (double until = seconds_now() + (double)ms / 1000; !cancelled && seconds_now() < until;)
      nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
  }
  return CHUNKFOLD_OUTCOME_INTERRUPTED;
}

static void report(const chunkfold_stream *stream, chunkfold_outcome outcome) {
  chunkfold_verdict call = {.size = sizeof call};
  for (size_t at = 0; chunkfold_stream_next_verdict(stream, &at, &call) == CHUNKFOLD_OK;) {
    if (call.runnable) note("call", call.name, call.arguments);
    else note("rejected", call.name, call.answer);
  }
  chunkfold_str kind;
  if (outcome == CHUNKFOLD_OUTCOME_INTERRUPTED) fputs("interrupted\n", stderr);
  else if (outcome != CHUNKFOLD_OUTCOME_FAILED && !chunkfold_stream_finish(stream, &kind, NULL))
    note("finish", S("kind"), kind);
  chunkfold_usage usage = {.size = sizeof usage};
  if (chunkfold_stream_usage(stream, &usage) == CHUNKFOLD_OK)
    fprintf(stderr, "tokens: %" PRIu64 " in, %" PRIu64 " out\n", usage.input_tokens,
            usage.output_tokens);
}

static const struct dialect *dialect_named(const char *name) {
  for (size_t at = 0; at < sizeof DIALECTS / sizeof *DIALECTS; at++)
    if (!strcmp(DIALECTS[at].name, name)) return &DIALECTS[at];
  return NULL;
}

/* The caller frees the list. A local server may need no key. */
static struct curl_slist *request_headers(const struct dialect *dialect, const char *key) {
  struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
  if (dialect->other_header) headers = curl_slist_append(headers, dialect->other_header);
  if (!key || !*key) return headers;
  char *line = formatted(dialect->key_header, key);
  headers = curl_slist_append(headers, line);
  free(line);
  return headers;
}

/* libcurl copies what it is given here. */
static void set_request(CURL *curl, const struct dialect *dialect, const char *base_url,
                        const char *model, const char *prompt) {
  size_t base_len = strlen(base_url);
  while (base_len && base_url[base_len - 1] == '/') base_len--;
  char *model_in_url = curl_easy_escape(curl, model, 0);
  require(model_in_url != NULL, "out of memory");
  char *path = formatted(dialect->path, model_in_url);
  char *url = formatted("%.*s%s", (int)base_len, base_url, path);
  char *model_in_json = json_escaped(model), *prompt_in_json = json_escaped(prompt);
  char *body = formatted(dialect->body, model_in_json, prompt_in_json);
  curl_easy_setopt(curl, CURLOPT_URL, url);
  curl_easy_setopt(curl, CURLOPT_COPYPOSTFIELDS, body);
  curl_free(model_in_url);
  free(path), free(url), free(model_in_json), free(prompt_in_json), free(body);
}

/* The memory is not cleared, so the system lends only the pages that a reply touches. */
static chunkfold_stream *new_stream(const char *format) {
  chunkfold_config config = {
      .size = sizeof config, .max_bytes = 16 << 20, .max_blocks = 1024, .max_scratch = 16 << 20};
  chunkfold_stream *stream;
  size_t size;
  require(!chunkfold_format_from_name(S(format), &config.format), "chunkfold lacks this dialect");
  require(!chunkfold_stream_size(&config, &size), "the limits are too large");
  chunkfold_status status =
      chunkfold_stream_init(malloc(size), size, CHUNKFOLD_VERSION, &config, &stream);
  require(status == CHUNKFOLD_OK, chunkfold_status_message(status));
  return stream;
}

int main(int count, char **words) {
  const struct dialect *dialect = DIALECTS;
  struct transfer transfer = {.idle_seconds = 300};
  for (int option; (option = getopt(count, words, "f:t:")) != -1;) {
    require(option != '?', USAGE);
    if (option == 'f') dialect = dialect_named(optarg);
    else transfer.idle_seconds = atof(optarg);
  }
  require(dialect != NULL, "DIALECT is openai-chat, openai-responses, anthropic or gemini");
  require(count - optind == 3 && transfer.idle_seconds > 0, USAGE);
  const char *key = getenv("API_KEY");
  require(!key || !strpbrk(key, "\r\n"), "API_KEY holds a line break: was it saved with CRLF?");

  require(!curl_global_init(CURL_GLOBAL_DEFAULT), "libcurl did not start");
  CURL *curl = transfer.curl = curl_easy_init();
  require(curl != NULL, "libcurl did not start");
  struct curl_slist *headers = request_headers(dialect, key);
  set_request(curl, dialect, words[optind], words[optind + 1], words[optind + 2]);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_tick);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  transfer.stream = new_stream(dialect->name);
  srand((unsigned)time(NULL) ^ (unsigned)getpid());
  sigaction(SIGINT, &(struct sigaction){.sa_handler = cancel, .sa_flags = SA_RESTART}, NULL);

  chunkfold_outcome outcome = attempt_with_retries(&transfer);
  report(transfer.stream, outcome);

  free(transfer.stream);
  curl_easy_cleanup(curl);
  curl_slist_free_all(headers);
  curl_global_cleanup();
  return outcome == CHUNKFOLD_OUTCOME_FAILED || outcome == CHUNKFOLD_OUTCOME_INTERRUPTED;
}
