// A stream, as its users call it.
#include "check.hpp"

static_assert(std::is_nothrow_move_constructible_v<Stream> && std::is_nothrow_move_assignable_v<Stream>);
static_assert(!std::is_copy_constructible_v<Stream> && std::variant_size_v<Chunk> == 7);
static_assert(!std::is_convertible_v<Outcome, int> && CHUNKFOLD_VERSION == 1, "rename v0_1 too");

template <class S, class = void>
constexpr bool has_blocks = false;
template <class S>
constexpr bool has_blocks<S, std::void_t<decltype(std::declval<S>().blocks())>> = true;
static_assert(has_blocks<const Stream&> && !has_blocks<Stream>);
#if __cplusplus >= 202002L
static_assert(std::ranges::input_range<Range<Block>>);
#endif

static void typed_chunks_give_blocks_and_verdicts() {
  Stream stream;
  CHECK(stream.blocks().empty() && !stream.usage() && !stream.finish() && !stream.replay_state());
  stream.push(BlockStart{0, block_type::reasoning});
  stream.push(ReasoningDelta{0, "caf\xc3"});
  stream.push(ReasoningDelta{0, "\xa9", 0, 0});
  stream.push(BlockEnd{0, block_type::reasoning});
  stream.push(BlockStart{1, block_type::tool_call});
  stream.push(ToolCallDelta{1, "a", "ls", R"({"path":)"});
  CHECK(stream.block(1)->arguments == R"({"path":)" && !stream.block(2));
  CHECK(stream.verdicts().empty());
  stream.push(ToolCallDelta{1, "a", "", "1}"});
  stream.push(BlockEnd{1, block_type::tool_call});
  stream.push(BlockStart{2, block_type::tool_call});
  stream.push(BlockEnd{2, "", Block{BlockKind::tool_call, "", "", "b", "rm", "{"}});
  stream.push(BlockStart{3, "image"});
  stream.push(BlockEnd{3, "", Block{BlockKind::opaque, "image", "", "", "", "", R"({"type":"image"})"}});
  stream.push(Usage{9, 4, 0, std::nullopt, 2});
  CHECK(stream.push(Finish{finish_kind::tool_calls}) == Status::ok);
  stream.end();

  CHECK(stream.outcome() == Outcome::tool_calls && !stream.failure() && stream.is_ended());
  const auto blocks = all(stream.blocks());
  CHECK(blocks.size() == 4 && blocks[0].kind == BlockKind::reasoning && blocks[0].text == "café");
  CHECK(blocks[3].block_type == "image" && blocks[3].json == R"({"type":"image"})");
  const auto calls = all(stream.verdicts());
  CHECK(calls.size() == 2 && calls[0].runnable && calls[0].name == "ls");
  CHECK(calls[0].id == "a" && calls[0].arguments == R"({"path":1})" && calls[0].code.empty());
  CHECK(!calls[1].runnable && calls[1].code == code::invalid_args && !calls[1].answer.empty());
  const Usage usage = *stream.usage();
  CHECK(usage.input_tokens == 9 && usage.output_tokens == 4 && usage.cache_read_tokens == 0U);
  CHECK(!usage.cache_write_tokens && usage.reasoning_tokens == 2U);
  CHECK(stream.finish()->kind == finish_kind::tool_calls && !stream.finish()->failure);
  CHECK(stream.push(Usage{}) == Status::ended);
}

static void ranges_work_with_the_standard_algorithms_and_outlast_growth() {
  Stream stream;
  push_text(stream, 0, "a");
  push_text(stream, 1, "b");
  const Range<Block> blocks = stream.blocks();
  auto at = blocks.begin();
  CHECK((at++)->text == "a" && at->text == "b" && at != blocks.begin());
  push_text(stream, 2, std::string(100000, 'c'));
  CHECK((++at)->text.size() == 100000 && ++at == blocks.end());
  CHECK(std::count_if(blocks.begin(), blocks.end(), [](auto b) { return b.text.size() == 1; }) == 2);
}

static void violations_are_reported_allowed_or_enforced() {
  Stream stream;
  stream.push(TextDelta{0, "a"});
  const Violation first = *stream.latest_violations().begin();
  CHECK(first.rule == "delta-without-open-block" && first.level == Level::grammar);
  CHECK(first.chunk == 0 && first.index == 0 && !first.message.empty());
  for (int count = 0; count < 100; count++) stream.push(Usage{});
  CHECK(stream.violation_count() == 100 && all(stream.violations()).size() < 100);
  CHECK(!all(stream.violations()).at(1).index);

  stream.reset();
  CHECK(stream.allow("repeated-usage") == Status::ok && stream.allow("x") == Status::err_enum);
  stream.push(Usage{});
  stream.push(Usage{});
  CHECK(stream.violations().empty());
  CHECK(stream.set_guard(Guard::enforce) == Status::ok);
  push_text(stream, 0, std::string(5000, 'a'));
  stream.push(TextDelta{0, "late"});
  CHECK(stream.is_ended() && failed_as(stream, code::invariant));

  stream.reset();
  stream.end();
  CHECK(stream.latest_violations().begin()->rule == "missing-finish");
}

static void a_mistake_gives_a_status_and_fails_the_stream() {
  Stream stream;
  push_text(stream, 0, std::string(1000, 'a'));
  CHECK(stream.push(TextDelta{1, stream.block(0)->text}) == Status::err_overlap);
  CHECK(failed_as(stream, code::invariant));
  stream.reset();
  CHECK(stream.push(ToolCallDelta{0, "\xff"}) == Status::err_utf8);
  stream.reset();
  CHECK(stream.feed("{}") == Status::err_format && failed_as(stream, code::invariant));
  stream.reset();
  CHECK(stream.fail(Failure{"", "no code"}) == Status::err_field);
  CHECK(failed_as(stream, code::invariant) && !status_message(Status::err_field).empty());

  Stream unknown{Format{99}};
  CHECK(unknown.feed("{}") == Status::err_enum && failed_as(unknown, code::no_adapter));
  CHECK(format_from_name("gemini") == Format::gemini && !format_from_name("x"));
}

static void a_failure_keeps_its_fields() {
  Stream stream;
  const auto is_whole = [](const Failure& failure) {
    return failure.code == code::server && failure.message == "m" && failure.request_id == "r" &&
           failure.status == 503 && failure.provider_retry_after_ms == 20U;
  };
  stream.push(Finish{finish_kind::error, Failure{code::server, "m", "r", 503, 20}});
  CHECK(is_whole(*stream.failure()) && is_whole(*stream.finish()->failure));
  stream.reset();
  CHECK(stream.fail({code::transport, "reset"}) == Status::ok && failed_as(stream, code::transport));
  CHECK(!stream.failure()->status && !stream.failure()->provider_retry_after_ms);

  Stream fed{Format::openai_chat};
  CHECK(fed.set_response({503, "r", 20}) == Status::ok);
  fed.feed(R"({"error":{"message":"m"}})");
  fed.end();
  CHECK(is_whole(*fed.failure()));
}

static void a_message_and_its_replay_state_are_json() {
  Stream stream;
  push_text(stream, 0, std::string(3000, '\x01'));
  push_text(stream, 1, " ");
  stream.push(Finish{finish_kind::stop, std::nullopt, R"({"response":1})"});
  CHECK(stream.replay_state() == R"({"response":1})");
  std::string start = R"({"id":"m","role":"assistant","content":[{"type":"text","text":")";
  for (int count = 0; count < 3000; count++) start += "\\u0001";
  CHECK(stream.message("m", {"p", "x"}) ==
        start + R"("},{"type":"text","text":" "}],"source":{"kind":"model","provider":"p",)"
                R"("model":"x","replayState":{"response":1}}})");
  CHECK(stream.interrupted_message("m", {"", "", R"({"kind":"k"})"}) ==
        start + R"("}],"source":{"kind":"k"}})");
  CHECK(!stream.message("m", {"", "", "["}) && !stream.message("\xff", {"p", "x"}));
}

static void each_fed_chunk_is_seen_once_it_is_assembled() {
  Stream stream{Format::openai_chat};
  std::string order;
  const auto note = [&](const Chunk& chunk) {
    order += std::to_string(chunk.index());
    if (const auto* delta = std::get_if<TextDelta>(&chunk)) {
      CHECK(stream.block(delta->index)->text.back() == delta->text.back());
    }
    if (const auto* end = std::get_if<BlockEnd>(&chunk)) CHECK(end->block->text.size() == 9001);
  };
  CHECK(stream.feed(chat_text("a") + chat_text(std::string(9000, 'b')) + chat_stop, note) == Status::ok);
  CHECK(!stream.is_ended());
  stream.end(note);
  CHECK(order == "01146" && stream.outcome() == Outcome::completed);
  CHECK(stream.feed(chat_text("late"), note) == Status::ok && order == "01146");
}

static void seen_chunks_can_be_pushed_into_another_stream() {
  Stream from{Format::chunks}, to;
  from.feed(R"({"type":"text-delta","index":0,"text":"a\ud83d"}
               {"type":"text-delta","index":0,"text":"\ude00"})",
            [&](const Chunk& chunk) { CHECK(to.push(chunk) == Status::ok); });
  CHECK(to.block(0)->text == "a😀");
}

static void a_callback_may_cancel() {
  Stream stream{Format::openai_chat};
  stream.feed(chat_text("a") + chat_text("b") + chat_stop + chat_done, [&](const Chunk& chunk) {
    if (std::holds_alternative<TextDelta>(chunk)) stream.cancel();
  });
  CHECK(stream.outcome() == Outcome::interrupted && stream.interrupted_blocks().begin()->text == "a");

  stream.reset();
  stream.feed(chat_text(std::string(9000, 'a')), [&](const Chunk&) { stream.cancel(); });
  CHECK(stream.outcome() == Outcome::interrupted);
}

static void a_callback_that_throws_leaves_no_hole() {
#ifdef __cpp_exceptions
  Stream stream{Format::openai_chat};
  const auto refuse = [](const Chunk&) { throw 1; };
  int caught = 0;
  try { stream.feed(chat_text("a") + chat_text("b"), refuse); } catch (int) { caught++; }
  stream.feed(chat_text("c") + chat_stop);
  try { stream.end(refuse); } catch (int) { caught++; }
  CHECK(caught == 2 && stream.is_ended() && stream.block(0)->text == "abc");
  CHECK(stream.outcome() == Outcome::completed);
#endif
}

static void what_is_not_kept_still_counts() {
  Stream stream{Format::openai_chat};
  CHECK(stream.set_keep(Keep::calls | Keep::reasoning) == Status::ok);
  stream.feed(chat_text("a") + chat_stop + chat_done);
  CHECK(stream.is_ended() && stream.outcome() == Outcome::completed && stream.blocks().empty());
}

static void a_meter_can_read_past_damage() {
  Stream meter{Format::openai_chat};
  CHECK(meter.set_keep(Keep::nothing) == Status::ok && meter.read_past_damage() == Status::ok);
  meter.feed(chat_text("a") + "data: {]\n\n");
  meter.feed("data: {\"usage\":{\"prompt_tokens\":9,\"completion_tokens\":4}}\n\n" + chat_done);
  CHECK(failed_as(meter, code::malformed_response) && meter.usage()->output_tokens == 4);
}

static void a_moved_from_stream_is_harmless() {
  Stream from{Format::openai_chat};
  from.feed(chat_text("a"));
  Stream to = std::move(from);
  const auto never = [](const Chunk&) { CHECK(false); };
  from.reset();
  CHECK(from.push(Usage{}) == Status::limit && from.feed("x") == Status::limit);
  CHECK(from.feed("x", never) == Status::limit && from.fail({"A", "b"}) == Status::limit);
  CHECK(from.set_guard(Guard::enforce) == Status::limit && from.set_response({}) == Status::limit);
  from.end(never);
  from.cancel();
  CHECK(failed_as(from, code::limit_exceeded) && from.is_ended() && !from.native_handle());
  CHECK(from.blocks().empty() && from.verdicts().empty() && from.violations().empty());
  CHECK(!from.block(0) && !from.usage() && !from.finish() && from.violation_count() == 0);
  CHECK(!from.replay_state() && !from.message("m", {}));

  from = std::move(to);
  from.feed(chat_text(std::string(9000, 'b')) + chat_stop + chat_done);
  CHECK(from.outcome() == Outcome::completed && from.block(0)->text.size() == 9001);
}

static void a_preview_closes_the_arguments_so_far() {
  Stream stream;
  stream.push(ToolCallDelta{3, "c", "f", R"({"a":["b)"});
  CHECK(stream.preview(3)->closers == "\"]}" && stream.preview(3)->json() == R"({"a":["b"]})");
  CHECK(stream.preview(3)->arguments.data() == stream.block(3)->arguments.data() && !stream.preview(0));
  const Progress progress = stream.progress();
  CHECK(progress.content_len == 10 && progress.seen_count == 1 && progress.chunk_count == 1);
}

static void things_have_names() {
  CHECK(outcome_name(Outcome::tool_calls) == "tool-calls" && outcome_name(Outcome{99}) == "other");
  CHECK(format_name(Format::openai_chat) == "openai-chat" && format_name(Format::none).empty());
  Stream stream{Format::openai_chat};
  CHECK(stream.id().empty());
  stream.feed("data: {\"id\":\"r\",\"model\":\"m\",\"choices\":[]}\n\n");
  CHECK(stream.id() == "r" && stream.model() == "m");
}

static void usage_adds_up() {
  const Usage sum = Usage{1, 2, 10}.add({3, 4, 20, 100});
  CHECK(sum.input_tokens == 4 && sum.output_tokens == 6 && sum.cache_read_tokens == 30U);
  CHECK(sum.cache_write_tokens == 100U && !sum.reasoning_tokens && sum.total_input_tokens() == 134);
}

int main() {
  a_preview_closes_the_arguments_so_far();
  things_have_names();
  usage_adds_up();
  typed_chunks_give_blocks_and_verdicts();
  ranges_work_with_the_standard_algorithms_and_outlast_growth();
  violations_are_reported_allowed_or_enforced();
  a_mistake_gives_a_status_and_fails_the_stream();
  a_failure_keeps_its_fields();
  a_message_and_its_replay_state_are_json();
  each_fed_chunk_is_seen_once_it_is_assembled();
  seen_chunks_can_be_pushed_into_another_stream();
  a_callback_may_cancel();
  a_callback_that_throws_leaves_no_hole();
  what_is_not_kept_still_counts();
  a_meter_can_read_past_damage();
  a_moved_from_stream_is_harmless();
}
