// Reasoning and calls that a server leaves in the text.
#include "check.hpp"

static std::string_view arguments(const Stream& stream) {
  CHECK(stream.outcome() == Outcome::tool_calls);
  return all(stream.blocks()).back().arguments;
}

int main() {
  const Markup markup = Markup::think | Markup::glm;
  CHECK(markup_from_name("qwen-xml") == Markup::qwen_xml && !markup_from_name("xml"));
  const std::string body = chat_text("<think>Hm.</think><tool_call>f<arg_key>k</arg_key>") +
                           chat_text("<arg_value>4</arg_value></tool_call>") + chat_stop + chat_done;
  // So many that the scratch must grow for them.
  std::string properties = R"("k":{"type":"string"})";
  for (int number = 0; number < 500; number++) properties += ",\"p" + std::to_string(number) + "\":{}";
  ToolSet tools;
  CHECK(tools.add(R"({"name":"f","parameters":{"properties":{)" + properties + "}}}") == Status::ok);

  Stream stream{Format::openai_chat};
  CHECK(stream.set_markup(markup) == Status::ok && stream.set_markup_tools(tools) == Status::ok);
  stream.feed(body);
  CHECK(stream.set_markup(Markup::hermes) == Status::none);
  stream.end();
  CHECK(all(stream.blocks()).front().text == "Hm." && arguments(stream) == R"({"k":"4"})");

  Decoder decoder{Format::openai_chat};
  CHECK(decoder.set_markup(markup) == Status::ok && decoder.set_markup_tools(tools) == Status::ok);
  Stream pushed;
  decoder.feed(body, [&](const Chunk& chunk) { pushed.push(chunk); });
  pushed.end();
  CHECK(arguments(pushed) == R"({"k":"4"})");

  Translator translator{Format::openai_chat, Format::anthropic};
  CHECK(translator.set_markup(markup) == Status::ok);
  Stream client{Format::anthropic};
  const auto write = [&](std::string_view bytes) { client.feed(bytes); };
  translator.feed(body, write);
  translator.end(write);
  client.end();
  CHECK(arguments(client) == R"({"k":4})");
}
