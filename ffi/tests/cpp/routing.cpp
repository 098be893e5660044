// Classifying and retrying.
#include "check.hpp"

using namespace std::chrono_literals;

constexpr std::uint32_t middle = UINT32_MAX / 2 + 1;

static void a_classification_owns_its_code() {
  auto first = std::make_unique<Classification>(classify({418, "teapot", "2", "r"}));
  const Classification copy = *first;
  first.reset();
  const Failure failure = copy.failure();
  CHECK(failure.code == "HTTP_418" && failure.message == "teapot" && failure.status == 418);
  CHECK(failure.provider_retry_after_ms == 2000U && failure.request_id == "r");
}

static void any_error_gets_a_code() {
  const auto overflow = classify({400, R"({"error":{"code":"context_length_exceeded"}})", "", "\xff"});
  CHECK(overflow.failure().code == code::context_window_exceeded);
  CHECK(overflow.failure().request_id.empty());
  const auto nothing = classify({});
  CHECK(nothing.failure().code == code::unknown && !nothing.failure().status);
}

static void retry_after_is_seconds_or_a_date() {
  const char* date = "Thu, 01 Jan 1970 00:00:10 GMT";
  CHECK(retry_after_ms("3") == 3000U && retry_after_ms(date, 4000) == 6000U);
  CHECK(!retry_after_ms(date) && !retry_after_ms("soon"));
  const auto dated = classify({429, "", date, "", 4000});
  CHECK(dated.failure().provider_retry_after_ms == 6000U);
}

static void the_presets_differ_in_cut_streams_and_long_waits() {
  const Failure server{code::server, "m"}, cut{code::stream_closed, "m"};
  const Failure slow{code::rate_limit, "m", "", 429, 30000};
  const RetryPolicy usual, patient = RetryPolicy::patient();
  CHECK(usual.delay(server, 0, 0) == 450ms && usual.delay(server, 0, UINT32_MAX) == 550ms);
  CHECK(usual.delay(server, 4, middle) == 8s && !usual.delay(server, 5, middle));
  CHECK(!usual.delay(cut, 0, middle) && patient.delay(cut, 0, middle) == 500ms);
  CHECK(!usual.delay(slow, 0, middle) && patient.delay(slow, 0, middle) == 30s);
}

static void any_field_can_be_changed() {
  RetryPolicy policy;
  policy.codes = {"MINE"};
  policy.max_retries = 9;
  policy.initial_delay_ms = 10;
  policy.max_delay_ms = 30;
  policy.jitter_permille = 0;
  CHECK(!policy.invalid_field() && !policy.delay({code::server, "m"}, 0, 0));
  CHECK(policy.delay({"MINE", "m"}, 0, 0) == 10ms && policy.delay({"MINE", "m"}, 8, 0) == 30ms);
  policy.mode = RetryMode::always;
  CHECK(policy.delay({code::auth, "m"}, 99, 0) == 30ms);
}

static void an_invalid_policy_names_its_field_and_never_retries() {
  RetryPolicy late, no_codes, bad_code, bad_mode;
  late.max_delay_ms = 0;
  no_codes.codes.clear();
  bad_code.codes.emplace_back("\xff");
  bad_mode.mode = RetryMode{9};
  CHECK(late.invalid_field()->field == "maxDelayMs" && bad_mode.invalid_field()->field == "mode");
  CHECK(bad_code.invalid_field()->field == no_codes.invalid_field()->field);
  for (const auto& policy : {late, no_codes, bad_code, bad_mode}) {
    CHECK(!policy.invalid_field()->requirement.empty() && !policy.delay({code::server, "m"}, 0, 0));
  }
}

static void a_format_is_told_from_the_first_bytes() {
  CHECK(detect_format(R"(data: {"candidates":)", false).format == Format::gemini);
  CHECK(detect_format(R"(data: {"candi)", false).needs_input);
  const Detected prose = detect_format("Dear diary", true);
  CHECK(prose.format == Format::none && !prose.needs_input);
}

static void the_headers_say_whether_and_when_to_retry() {
  ProviderError error{409, "busy", "9"};
  error.retry_after_ms_header = "250";
  const RetryPolicy usual, patient = RetryPolicy::patient();
  const Classification plain = classify(error);
  CHECK(!usual.delay(plain.failure(), 0, 0) && patient.delay(plain.failure(), 0, 0) == 250ms);
  error.should_retry_header = "false";
  const Classification advised = classify(error);
  CHECK(advised.failure().should_retry == false && !patient.delay(advised.failure(), 0, 0));
}

static void a_failure_names_its_invalid_field() {
  CHECK(!invalid_field({code::server, "m"}) && invalid_field({code::server, "m", "", 7})->field == "status");
  CHECK(invalid_field({"\xff", "m"})->requirement == "must be UTF-8");
}

static void errors_are_rendered_and_normalized() {
  CHECK(render_chain({{"outer"}, {"", "", "Timeout"}, {"root\xff"}}) == "outer: Timeout: root\uFFFD");
  const std::string damaged(5000, '\xff');
  CHECK(render_chain({{damaged}}).size() == 3 * damaged.size());
  const auto foreign = normalize({"boom"}), own = normalize({"slow", code::timeout});
  const auto cancelled = normalize({}, true), misnamed = normalize({"m", "\xff"});
  CHECK(foreign.failure().code == code::unknown && foreign.failure().message == "boom");
  CHECK(own.failure().code == code::timeout && own.finish().kind == finish_kind::error);
  CHECK(cancelled.finish().kind == finish_kind::aborted && !invalid_field(cancelled.failure()));
  CHECK(misnamed.failure().code == code::unknown && !invalid_field(misnamed.failure()));
}

static void tool_calls_are_answered() {
  const ToolFailure foreign = answer_error({"disk full"}), own = answer_error({"no", "DENIED", "Policy"});
  CHECK(foreign.text == "Error: disk full" && foreign.code.empty());
  CHECK(own.text == "Error: no" && own.code == "DENIED" && own.name == "Policy");
  CHECK(answer_unknown_tool("rm").code == code::unknown_tool);
  CHECK(answer_unknown_tool("rm").text.find("rm") != std::string::npos);
  CHECK(answer_unknown_tool("\xff").text.rfind("Error: ", 0) == 0);
  const std::string long_one(9000, 'x');
  CHECK(answer_invalid_args({"a", long_one}).text == "Error: invalid arguments: a; " + long_one);
  CHECK(tool_failure_json("c1", "Error: \"") ==
        R"({"type":"tool-result","toolCallId":"c1","content":[{"type":"text","text":"Error: \""}],"isError":true})");
}

int main() {
  a_failure_names_its_invalid_field();
  errors_are_rendered_and_normalized();
  tool_calls_are_answered();
  the_headers_say_whether_and_when_to_retry();
  a_format_is_told_from_the_first_bytes();
  a_classification_owns_its_code();
  any_error_gets_a_code();
  retry_after_is_seconds_or_a_date();
  the_presets_differ_in_cut_streams_and_long_waits();
  any_field_can_be_changed();
  an_invalid_policy_names_its_field_and_never_retries();
}
