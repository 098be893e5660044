/* Validating a failure, classifying a provider's error, and retrying. */
#include "check.h"

static chunkfold_failure classified(chunkfold_provider_error error) {
  static char code[CHUNKFOLD_CLASSIFIED_CODE_SIZE];
  chunkfold_failure failure = {.size = sizeof failure};
  error.size = sizeof error;
  OK(chunkfold_classify(&error, code, sizeof code, &failure));
  OK(chunkfold_validate_failure(&failure, NULL));
  return failure;
}
#define CLASSIFIED(...) classified((chunkfold_provider_error){__VA_ARGS__})

/* 0 is giving up. */
static uint64_t delay(const chunkfold_retry_policy *policy, const char *code, uint64_t asked, uint32_t retries,
                      uint32_t random) {
  chunkfold_failure failure = {.size = sizeof failure, .code = S(code), .provider_retry_after_ms = asked};
  uint64_t ms = 0;
  chunkfold_status status = chunkfold_retry_delay_ms(policy, &failure, retries, random, &ms);
  CHECK(status == (ms ? CHUNKFOLD_OK : CHUNKFOLD_NONE));
  return ms;
}

static void a_bad_failure_is_refused_with_its_field(void) {
  chunkfold_failure failure = {.size = sizeof failure, .code = S("SERVER"), .message = S("no"), .status = 42};
  chunkfold_invalid_field invalid = {.size = sizeof invalid};
  CHECK(chunkfold_validate_failure(&failure, &invalid) == CHUNKFOLD_ERR_FIELD);
  IS(invalid.field, "status");
  IS(invalid.requirement, "must be from 100 to 599");
}

static void each_field_of_an_error_counts(void) {
  const char *body = "{\"error\":{\"message\":\"Quota exceeded\",\"details\":[{\"retryDelay\":\"2s\"},"
                     "{\"violations\":[{\"quotaId\":\"RequestsPerMinute\"}]}]}}";
  chunkfold_failure failure = CLASSIFIED(.status = 429, .body = S(body), .request_id = S("req_1"));
  IS(failure.code, CHUNKFOLD_CODE_RATE_LIMIT);
  IS(failure.message, body);
  IS(failure.request_id, "req_1");
  CHECK(failure.status == 429 && failure.provider_retry_after_ms == 2000);

  IS(CLASSIFIED(.status = 404).code, "HTTP_404");
  IS(CLASSIFIED(.message = S("prompt is too long")).code, CHUNKFOLD_CODE_CONTEXT_WINDOW_EXCEEDED);
  IS(CLASSIFIED(.code = S("insufficient_quota")).code, CHUNKFOLD_CODE_QUOTA);
  IS(CLASSIFIED(.error_type = S("overloaded_error")).code, CHUNKFOLD_CODE_SERVER);
  IS(CLASSIFIED(.quota_id = S("TokensPerMinute RequestsPerDay")).code, CHUNKFOLD_CODE_QUOTA);
  CHECK(CLASSIFIED(.retry_delay = S("26s"), .retry_after = S("3")).provider_retry_after_ms == 26000);
  CHECK(CLASSIFIED(.retry_after = S("3")).provider_retry_after_ms == 3000);

  failure = CLASSIFIED(.body = S("caf\xe9: out of credits"));
  IS(failure.code, CHUNKFOLD_CODE_QUOTA);
  IS(failure.message, "caf");

  chunkfold_provider_error nothing = {.size = sizeof nothing};
  CHECK(chunkfold_classify(&nothing, NULL, 0, &failure) == CHUNKFOLD_BUFFER_TOO_SMALL);
}

static void retry_after_is_seconds_a_date_or_absent(void) {
  chunkfold_str date = S("Thu, 01 Jan 1970 00:01:00 GMT");
  uint64_t ms;
  CHECK(chunkfold_retry_after_ms(S("1.5"), 0, &ms) == CHUNKFOLD_OK && ms == 1500);
  CHECK(chunkfold_retry_after_ms(date, 45000, &ms) == CHUNKFOLD_OK && ms == 15000);
  CHECK(chunkfold_retry_after_ms(date, 0, &ms) == CHUNKFOLD_NONE);
  CHECK(chunkfold_retry_after_ms(S("so\xffon"), 0, &ms) == CHUNKFOLD_NONE);
}

static void both_presets_and_both_modes_decide(void) {
  const char *transient[] = {"EMPTY_RESPONSE", "RATE_LIMIT", "SERVER", "TIMEOUT", "TRANSPORT"};
  chunkfold_retry_policy policy = {.size = sizeof policy}, patient = policy;
  OK(chunkfold_retry_preset(CHUNKFOLD_PRESET_DEFAULT, &policy));
  OK(chunkfold_retry_preset(CHUNKFOLD_PRESET_PATIENT, &patient));
  for (size_t at = 0; at < 5; at++) {
    CHECK(delay(&policy, transient[at], 0, 0, 0) == 450 && delay(NULL, transient[at], 0, 0, 0) == 450);
    CHECK(delay(&patient, transient[at], 0, 4, UINT32_MAX) == 8800);
  }
  CHECK(!delay(&policy, "SERVER", 0, 5, 0) && !delay(&policy, "QUOTA", 0, 0, 0));
  CHECK(!delay(&policy, "STREAM_CLOSED", 0, 0, 0) && delay(&patient, "STREAM_CLOSED", 0, 0, 0));
  CHECK(!delay(&policy, "SERVER", 60000, 0, 0) && delay(&patient, "SERVER", 60000, 0, 0) == 60000);
  CHECK(!delay(&policy, "HTTP_409", 0, 0, 0) && delay(&patient, "HTTP_409", 0, 0, 0));
  policy.mode = CHUNKFOLD_RETRY_ALWAYS;
  CHECK(delay(&policy, "QUOTA", 60000, UINT32_MAX, UINT32_MAX) == 10000);
  CHECK(chunkfold_retry_preset(2, &policy) == CHUNKFOLD_ERR_ENUM);
}

static void a_bad_policy_is_refused_with_its_field(void) {
  chunkfold_retry_policy policy = {.size = sizeof policy};
  chunkfold_invalid_field invalid = {.size = sizeof invalid};
  chunkfold_failure failure = CLASSIFIED(.status = 401);
  chunkfold_str codes[] = {S("AUTH"), S(""), S("AUTH")};
  uint64_t ms;
  OK(chunkfold_retry_preset(CHUNKFOLD_PRESET_DEFAULT, &policy));
  OK(chunkfold_validate_retry_policy(&policy, &invalid));
  policy.max_delay_ms = 1;
  CHECK(chunkfold_validate_retry_policy(&policy, &invalid) == CHUNKFOLD_ERR_FIELD);
  IS(invalid.field, "maxDelayMs");
  policy.max_delay_ms = 500;
  policy.codes = codes;
  policy.code_count = 3;
  CHECK(chunkfold_validate_retry_policy(&policy, &invalid) == CHUNKFOLD_ERR_FIELD);
  IS(invalid.field, "codes");
  CHECK(chunkfold_retry_delay_ms(&policy, &failure, 0, 0, &ms) == CHUNKFOLD_ERR_FIELD);
  policy.code_count = 1;
  OK(chunkfold_retry_delay_ms(&policy, &failure, 0, 0, &ms));
  policy.mode = 2;
  CHECK(chunkfold_validate_retry_policy(&policy, NULL) == CHUNKFOLD_ERR_ENUM);
}

static void a_format_is_told_from_the_first_bytes(void) {
  const char *body = "data: {\"candidates\":";
  chunkfold_format format;
  chunkfold_str name;
  CHECK(chunkfold_format_detect(body, 12, 0, &format) == CHUNKFOLD_NEEDS_INPUT);
  CHECK(chunkfold_format_detect("Dear diary", 10, 1, &format) == CHUNKFOLD_NONE);
  CHECK(chunkfold_format_detect(NULL, 1, 1, &format) == CHUNKFOLD_ERR_NULL);
  OK(chunkfold_format_detect(body, strlen(body), 0, &format));
  OK(chunkfold_format_name(format, &name));
  IS(name, "gemini");
  CHECK(chunkfold_format_name(CHUNKFOLD_FORMAT_NONE, &name) == CHUNKFOLD_NONE);
}

static void the_headers_say_whether_and_when_to_retry(void) {
  char code[CHUNKFOLD_CLASSIFIED_CODE_SIZE];
  uint64_t ms;
  chunkfold_failure failure = {.size = sizeof failure};
  chunkfold_provider_error error = {.size = sizeof error, .status = 400, .retry_after = S("9")};
  error.retry_after_ms_header = S("250");
  error.should_retry_header = S("true");
  OK(chunkfold_classify(&error, code, sizeof code, &failure));
  OK(chunkfold_retry_delay_ms(NULL, &failure, 0, 0, &ms));
  CHECK(ms == 250);

  chunkfold_outcome outcome;
  chunkfold_stream *stream = new_stream(CHUNKFOLD_FORMAT_OPENAI_CHAT, 64, 1, 1024);
  chunkfold_response response = {.size = sizeof response, .status = 503, .retry_after_ms = 9000};
  response.retry_after_ms_header = S("\xff");
  response.should_retry_header = S("false");
  OK(chunkfold_stream_set_response(stream, &response));
  OK(chunkfold_stream_end(stream));
  OK(chunkfold_stream_outcome(stream, &outcome, &failure));
  CHECK(failure.has_should_retry && !failure.should_retry && failure.provider_retry_after_ms == 9000);
  CHECK(chunkfold_retry_delay_ms(NULL, &failure, 0, 0, &ms) == CHUNKFOLD_NONE);
  free(stream);
}

int main(void) {
  the_headers_say_whether_and_when_to_retry();
  a_format_is_told_from_the_first_bytes();
  a_bad_failure_is_refused_with_its_field();
  each_field_of_an_error_counts();
  retry_after_is_seconds_a_date_or_absent();
  both_presets_and_both_modes_decide();
  a_bad_policy_is_refused_with_its_field();
  return 0;
}
