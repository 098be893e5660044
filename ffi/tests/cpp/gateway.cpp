// A translator, a relay and call ids.
#include "check.hpp"

static const std::string call =
    R"(data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a.b","function":{"name":"ls","arguments":"{}"}}]}}],)"
    R"("usage":{"prompt_tokens":9,"completion_tokens":4}})"
    "\n\n";

struct Client {
  std::string body;
  void operator()(std::string_view bytes) { body += bytes; }
  bool has(const char* text) const { return body.find(text) != std::string::npos; }
};

template <class Make>
static void calls_wait_for_their_verdict(Make make) {
  const std::string words(10000, 'x');
  ToolSet declared, empty;
  CHECK(declared.add(R"(["ls"])") == Status::ok);
  for (const ToolSet* tools : {static_cast<ToolSet*>(nullptr), &declared, &empty}) {
    auto gateway = make();
    Client client;
    if (tools) gateway.set_tools(*tools);
    gateway.feed(chat_text(words) + call, client);
    CHECK(client.has(words.c_str()) && !client.has("\"ls\"") && !gateway.is_ended());
    const std::size_t before = client.body.size();
    gateway.keep_alive(client);
    CHECK(client.body.size() > before);

    auto moved = std::move(gateway);
    CHECK(gateway.is_ended() && gateway.failure());
    moved.feed(chat_stop + chat_done, client);
    moved.end(client);
    CHECK(client.has("\"ls\"") == (tools != &empty) && moved.usage()->output_tokens == 4);
    CHECK(tools == &empty ? moved.failure()->code == code::unknown_tool : !moved.failure());
    CHECK(moved.status() == (tools == &empty ? 500 : 200));
    const Summary summary = moved.summary();
    CHECK(summary.outcome == (tools == &empty ? Outcome::failed : Outcome::tool_calls));
    CHECK(summary.runnable_calls == (tools != &empty) && summary.rejected_calls == (tools == &empty));
  }
}

template <class Make>
static void a_failure_is_written(Make make) {
  auto gateway = make();
  Client client;
  gateway.set_whole(true);
  gateway.feed(call, client);
  gateway.fail(Failure{code::rate_limit, "Slow down"}, client);
  CHECK(client.body[0] == '{' && client.has("Slow down") && gateway.status() == 429);

#ifdef __cpp_exceptions
  auto other = make();
  try {
    other.feed(chat_text("Hi") + call, [](std::string_view) { throw 0; });
  } catch (int) {
    other.feed(chat_stop + chat_done, client);
  }
  CHECK(other.failure()->code == code::aborted && !client.has("\"ls\""));
#endif
}

static void typed_chunks_are_translated() {
  Translator translator{Format::none, Format::anthropic};
  Client client;
  CHECK(translator.set_identity("r1", "my-model", 0) == Status::ok);
  translator.push(TextDelta{0, "Hi"}, client);
  CHECK(client.has("my-model") && client.has("\"Hi\""));
  translator.push(ToolCallDelta{1, "a.b", "ls", "{}"}, client);
  translator.push(Finish{finish_kind::tool_calls}, client);
  translator.end(client);
  CHECK(client.has(escape_call_id("a.b", Format::anthropic).c_str()) && !client.has("a.b"));
  CHECK(translator.losses().size() == 1 && translator.losses()[0].first == "id");
  CHECK(restore_call_id("cfx_a-2Eb") == "a.b" && restore_call_id("call_1") == "call_1");
  CHECK(Translator{Format::gemini, Format::chunks}.failure()->code == code::no_adapter);
}

static void a_good_body_is_relayed_as_it_is() {
  Relay relay{Format::openai_chat};
  Client client;
  relay.feed(chat_text("Hi") + call, client);
  CHECK(relay.is_holding() && client.body == chat_text("Hi"));
  relay.feed(chat_stop + chat_done, client);
  relay.end(client);
  CHECK(!relay.is_holding() && client.body == chat_text("Hi") + call + chat_stop + chat_done);
  CHECK(Relay{Format::chunks}.failure()->code == code::no_adapter);
}

static void each_message_is_one_event() {
  const std::string delta = R"({"type":"response.output_text.delta","delta":"Hi"})";
  const std::string last = R"({"type":"response.completed","response":{"status":"completed"}})";
  for (const bool is_split : {false, true}) {
    Stream fed{Format::openai_responses}, watched{Format::openai_responses};
    Decoder decoder{Format::openai_responses};
    Translator translator{Format::openai_responses, Format::anthropic};
    Client client;
    std::vector<std::string> finishes;
    const auto note = [&](const Chunk& chunk) {
      const auto* finish = std::get_if<Finish>(&chunk);
      if (finish) finishes.emplace_back(finish->failure ? finish->failure->code : finish->kind);
    };
    for (const std::string& message :
         is_split ? std::vector{delta.substr(0, 20), delta.substr(20), last} : std::vector{delta, last}) {
      CHECK(fed.feed_message(message) == Status::ok && watched.feed_message(message, note) == Status::ok);
      decoder.feed_message(message, note);
      translator.feed_message(message, client);
    }
    const std::string wanted{is_split ? code::malformed_response : finish_kind::stop};
    CHECK(finishes == std::vector{wanted, wanted} && fed.is_ended() && translator.is_ended());
    CHECK(is_split ? failed_as(fed, wanted) : fed.outcome() == Outcome::completed);
    CHECK(client.has("message_stop") == !is_split && client.has("event: error") == is_split);
  }
}

int main() {
  each_message_is_one_event();
  const auto translator = [] { return Translator{Format::openai_chat, Format::anthropic}; };
  calls_wait_for_their_verdict(translator);
  a_failure_is_written(translator);
  typed_chunks_are_translated();
  const auto relay = [] { return Relay{Format::openai_chat}; };
  calls_wait_for_their_verdict(relay);
  a_failure_is_written(relay);
  a_good_body_is_relayed_as_it_is();
}
