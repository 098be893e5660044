// The decoder and the checker alone.
#include "check.hpp"

/// Keeps the text, and each finish as its kind or its failure's code.
struct Seen {
  std::string text, finishes;
  void operator()(const Chunk& chunk) {
    if (auto* delta = std::get_if<TextDelta>(&chunk)) text += delta->text;
    if (auto* end = std::get_if<Finish>(&chunk)) finishes += end->failure ? end->failure->code : end->kind;
  }
};

static void a_decoder_grows_to_its_limit_and_ends_in_one_finish() {
  const std::string text(50000, 'a');
  for (const std::size_t limit : {40000U, 400000U}) {
    Decoder decoder{Format::openai_chat, {0, 0, limit}};
    for (int round = 0; round < 2; round++, decoder.reset()) {
      Seen seen;
      decoder.feed(chat_text(text), seen);
      decoder.feed(chat_stop + chat_done, seen);
      decoder.end(seen);
      CHECK(limit < text.size() ? seen.finishes == code::limit_exceeded : seen.finishes == "stop" && seen.text == text);
    }
  }
}

static void a_decoder_ends_as_its_host_says() {
  Decoder meter{Format::openai_chat};
  Seen seen;
  CHECK(meter.set_keep(Keep::nothing) == Status::ok && meter.read_past_damage() == Status::ok);
  meter.feed(chat_text("a") + R"(data: {"id":"r","model":"m","usage":{"prompt_tokens":3}})" "\n\n", seen);
  CHECK(meter.id() == "r" && meter.model() == "m" && meter.usage()->input_tokens == 3);
  meter.cancel(seen);
  meter.reset();
  meter.fail({code::transport, "m"}, seen);
  meter.reset();
  meter.set_response({429});
  meter.end(seen);
  CHECK(seen.text.empty() && seen.finishes == "ABORTED" "TRANSPORT" "RATE_LIMIT");
}

static void unreadable_chunks_and_a_missing_format_give_one_finish() {
  Seen seen;
  Decoder unreadable{Format::chunks}, formatless{Format::none};
  for (Decoder* decoder : {&unreadable, &formatless}) {
    decoder->feed("nonsense\n", seen);
    decoder->end(seen);
  }
  CHECK(seen.finishes == "MALFORMED_RESPONSE" "NO_ADAPTER");
}

static void a_callback_that_throws_fails_the_decoder() {
#ifdef __cpp_exceptions
  Decoder decoder{Format::openai_chat};
  try {
    decoder.feed(chat_text("a") + chat_text("b"), [](const Chunk&) { throw 1; });
  } catch (int) {
  }
  Seen seen;
  decoder.feed(chat_stop + chat_done, seen);
  CHECK(seen.finishes == code::aborted);
#endif
}

static void a_checker_grows_and_names_the_rules() {
  Checker checker{{0, 100, 0}};
  for (int index = 0; index < 100; index++) CHECK(checker.push(BlockStart{index, block_type::text}) == Status::ok);
  CHECK(checker.latest_violations().empty());
  CHECK(checker.push(BlockStart{100, block_type::text}) == Status::full_blocks);
  checker.reset();
  checker.end();
  const auto found = checker.latest_violations();
  const auto known = rules();
  CHECK(found.size() == 1 && found[0].rule == "missing-finish");
  CHECK(std::any_of(known.begin(), known.end(), [&](const Rule& rule) { return rule.name == found[0].rule; }));
  checker.reset();
  CHECK(checker.allow("missing-finish") == Status::ok);
  checker.end();
  CHECK(checker.latest_violations().empty());
}

static void a_chunk_is_written_as_json() {
  const std::string text(1000, 'a');
  CHECK(chunk_json(TextDelta{1, text}) == R"({"type":"text-delta","index":1,"text":")" + text + "\"}");
  CHECK(!chunk_json(BlockEnd{0, block_type::text}));
}

int main() {
  a_decoder_grows_to_its_limit_and_ends_in_one_finish();
  a_decoder_ends_as_its_host_says();
  unreadable_chunks_and_a_missing_format_give_one_finish();
  a_callback_that_throws_fails_the_decoder();
  a_checker_grows_and_names_the_rules();
  a_chunk_is_written_as_json();
}
