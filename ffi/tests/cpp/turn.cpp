// Saving, loading and turns.
#include "check.hpp"

namespace {

// Long enough to outgrow a new stream and a writer's buffer.
const std::string body = R"({"type":"message","stop_reason":"tool_use","content":[{"type":"thinking","thinking":")" +
                         std::string(9000, 'm') +
                         R"(","signature":"a\/b"},{"type":"tool_use","id":"a","name":"ls","input":{}}]})";

Stream fed(std::string_view bytes) {
  Stream stream{Format::anthropic};
  stream.feed(bytes);
  stream.end();
  return stream;
}

void a_loaded_reply_keeps_its_outcome_and_its_turn() {
  const Stream live = fed(body), loaded = Stream::load(live.save());
  CHECK(loaded.outcome() == Outcome::tool_calls && loaded.dialect() == Format::anthropic);
  CHECK(loaded.turn(Format::anthropic).json == live.turn(Format::anthropic).json);
  CHECK(loaded.turn(Format::anthropic).json.find(R"("signature":"a\/b")") != std::string::npos);

  const Stream cut = Stream::load(fed(body.substr(0, 99)).save());
  CHECK(failed_as(cut, code::stream_closed) && cut.dialect() == Format::none);
  CHECK(cut.turn(Format::gemini).json == "[]");
  CHECK(failed_as(Stream::load(live.save(), {99, 4, 1 << 20}), code::limit_exceeded));

  const Stream message = Stream::load(*live.message("m", {}));
  CHECK(message.finish()->kind == finish_kind::stored && message.verdicts().empty());
  CHECK(message.turn(Format::anthropic).json == live.turn(Format::anthropic).json);
}

void a_cancelled_reply_knows_its_dialect() {
  Stream stream{Format::openai_chat};
  stream.feed(chat_text("Hi"));
  stream.cancel();
  CHECK(stream.turn(stream.dialect()).json == R"([{"role":"assistant","content":"Hi"}])");
}

void a_turn_answers_each_call_or_names_the_one_at_fault() {
  const Stream stream = fed(body);
  const Turn turn = stream.turn(Format::openai_responses, {{"a", "no", true}});
  CHECK(turn && turn.items() == R"({"type":"function_call","call_id":"a","name":"ls","arguments":"{}"},)"
                                R"({"type":"function_call_output","call_id":"a","output":"Error: no"})");
  CHECK(turn.losses == decltype(turn.losses){{"signature", 1}, {"reasoning", 1}});

  const Turn unanswered = stream.turn(Format::gemini, {});
  CHECK(!unanswered && unanswered.items().empty() && unanswered.error == "a call has no result: a");
  CHECK(stream.turn(Format::gemini, {{"b", ""}}).error == "the turn has no call with this id: b");
  CHECK(stream.turn(Format::gemini, {{"a", "\xff"}}).error == "text is not UTF-8: a");
  CHECK(!stream.turn(Format::chunks));
}

void a_stream_that_was_moved_from_is_a_failed_reply() {
  Stream stream = fed(body);
  const Stream other = std::move(stream);
  CHECK(stream.turn(Format::gemini).json == "[]");
  CHECK(Stream::load(stream.save()).outcome() == Outcome::failed);
}

}  // namespace

int main() {
  a_loaded_reply_keeps_its_outcome_and_its_turn();
  a_cancelled_reply_knows_its_dialect();
  a_turn_answers_each_call_or_names_the_one_at_fault();
  a_stream_that_was_moved_from_is_a_failed_reply();
}
