// Answers a question about the files in the current folder, with a provider of any dialect.
//
//   cmake -B build && cmake --build build
//   API_KEY=... build/agent DIALECT URL MODEL QUESTION
//
// URL is the whole address to post to, such as https://api.anthropic.com/v1/messages.
#include <chunkfold.hpp>
#include <curl/curl.h>

#include <filesystem>
#include <iostream>
#include <map>
#include <random>
#include <thread>

#include "visible.hpp"

namespace {

using chunkfold::Format;

constexpr int most_turns = 16;

// How to ask one kind of provider. Replies and results are the library's to spell.
struct Dialect {
  const char *key_header, *tool, *conversation, *before_question, *after_question;
};

#define TOOL R"("name":"list_files","description":"Lists the current folder.")"
#define SCHEMA R"({"type":"object","properties":{}})"
const std::map<Format, Dialect> dialects = {
    {Format::openai_chat,
     {"Authorization: Bearer ", R"({"type":"function","function":{)" TOOL "}}",
      R"("stream":true,"messages")", R"("content":)", ""}},
    {Format::openai_responses,
     {"Authorization: Bearer ", R"({"type":"function",)" TOOL R"(,"parameters":)" SCHEMA "}",
      R"("stream":true,"input")", R"("content":)", ""}},
    {Format::anthropic,
     {"x-api-key: ", "{" TOOL R"(,"input_schema":)" SCHEMA "}",
      R"("stream":true,"max_tokens":4096,"messages")", R"("content":)", ""}},
    {Format::gemini,
     {"x-goog-api-key: ", R"({"functionDeclarations":[{)" TOOL "}]}", R"("contents")",
      R"("parts":[{"text":)", "}]"}},
};

std::string json_string(std::string_view text) {
  std::string json = "\"";
  for (const char byte : text) {
    char escape[7];
    std::snprintf(escape, sizeof escape, "\\u%04x", static_cast<unsigned char>(byte));
    json += byte == '"' || byte == '\\' || (byte & 0xe0) == 0 ? escape : std::string{byte};
  }
  return json + '"';
}

void print(const chunkfold::Chunk& chunk) {
  if (const auto* delta = std::get_if<chunkfold::TextDelta>(&chunk)) {
    std::cout << Visible{delta->text, true} << std::flush;
  }
}

// Sends one request. Whatever goes wrong shows in the outcome.
void attempt(CURL* curl, chunkfold::Stream& stream) {
  struct Transfer {
    CURL* curl;
    chunkfold::Stream& stream;
    long status;
  } transfer{curl, stream, 0};
  const auto receive = +[](char* bytes, std::size_t, std::size_t len, void* state) {
    Transfer& to = *static_cast<Transfer*>(state);
    if (to.status == 0) {
      curl_easy_getinfo(to.curl, CURLINFO_RESPONSE_CODE, &to.status);
      to.stream.set_response({static_cast<std::uint16_t>(to.status)});
    }
    to.stream.feed({bytes, len}, print);
    return len;
  };
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  stream.reset();
  const CURLcode result = curl_easy_perform(curl);
  receive(nullptr, 1, 0, &transfer);  // An error may have no body.
  if (result != CURLE_OK && !stream.is_ended()) {
    stream.fail({chunkfold::code::transport, curl_easy_strerror(result)});
  }
  stream.end(print);
}

chunkfold::ToolResult result_of(const chunkfold::Verdict& call) {
  if (!call.runnable) return {std::string{call.id}, std::string{call.answer}, true};
  chunkfold::ToolResult result{std::string{call.id}};
  for (const auto& file : std::filesystem::directory_iterator{"."}) {
    result.text += file.path().filename().string() + '\n';
  }
  return result;
}

// Runs turns until the model asks for no more tools, and says what went wrong, if anything.
std::string answer(CURL* curl, Format format, std::string request) {
  chunkfold::Stream stream{format};
  chunkfold::ToolSet tools;
  if (tools.add(request + "]}") != chunkfold::Status::ok) return "the arguments must be UTF-8";
  for (int turns = 0; turns < most_turns; turns++) {
    curl_easy_setopt(curl, CURLOPT_COPYPOSTFIELDS, (request + "]}").c_str());
    for (std::uint32_t retries = 0; attempt(curl, stream), stream.failure(); retries++) {
      const chunkfold::Failure failure = *stream.failure();
      const auto delay = chunkfold::RetryPolicy::patient().delay(failure, retries, std::random_device{}());
      if (!delay) return std::string{failure.code}.append(": ").append(failure.message);
      std::this_thread::sleep_for(*delay);
    }
    if (stream.outcome() == chunkfold::Outcome::completed) return "";
    if (stream.outcome() != chunkfold::Outcome::tool_calls) return std::string{stream.finish()->kind};
    std::vector<chunkfold::ToolResult> results;
    for (const auto& call : stream.verdicts_against(tools)) results.push_back(result_of(call));
    const chunkfold::Turn turn = stream.turn(format, results);
    if (!turn) return turn.error;
    if (!turn.items().empty()) request.append(",").append(turn.items());
  }
  return "too many turns";
}

}  // namespace

int main(int count, char** words) {
  const auto found = dialects.find(chunkfold::format_from_name(count == 5 ? words[1] : "").value_or(Format::none));
  if (found == dialects.end()) {
    std::cerr << "usage: agent openai-chat|openai-responses|anthropic|gemini URL MODEL QUESTION\n";
    return 2;
  }
  const auto& [format, dialect] = *found;
  const char* key = std::getenv("API_KEY");
  curl_slist* headers = curl_slist_append(nullptr, "Content-Type: application/json");
  headers = curl_slist_append(headers, "anthropic-version: 2023-06-01");  // The others ignore it.
  if (key && *key) headers = curl_slist_append(headers, (dialect.key_header + std::string{key}).c_str());
  CURL* curl = curl_easy_init();
  curl_easy_setopt(curl, CURLOPT_URL, words[2]);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, 600L);

  // The conversation comes last and stays open, so that each turn is appended to it.
  const std::string error = answer(
      curl, format,
      R"({"model":)" + json_string(words[3]) + R"(,"tools":[)" + dialect.tool + "]," + dialect.conversation +
          R"(:[{"role":"user",)" + dialect.before_question + json_string(words[4]) + dialect.after_question + "}");
  std::cout << '\n';
  if (!error.empty()) std::cerr << "agent: " << Visible{error} << '\n';
  curl_easy_cleanup(curl);
  curl_slist_free_all(headers);
  return !error.empty();
}
