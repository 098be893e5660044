// Reads a provider's stream from standard input, prints its text as it arrives, and then says what
// a host should do next.
//
//   cmake -B build && cmake --build build
//   curl -sN ... | build/watch openai-chat
#include <chunkfold.hpp>

#include <array>
#include <iostream>
#include <random>

#include "visible.hpp"

namespace {

void read_input(chunkfold::Stream& stream) {
  const auto print = [](const chunkfold::Chunk& chunk) {
    if (const auto* delta = std::get_if<chunkfold::TextDelta>(&chunk)) {
      std::cout << Visible{delta->text, true} << std::flush;
    }
  };
  std::array<char, 4096> piece;
  // Waits for one byte, then takes what came with it.
  while (!stream.is_ended() && std::cin.get(piece[0])) {
    const auto more = static_cast<std::size_t>(std::cin.readsome(&piece[1], piece.size() - 1));
    if (stream.feed({piece.data(), 1 + more}, print) != chunkfold::Status::ok) break;
  }
  stream.end(print);
  std::cout << '\n';
}

void advise(const chunkfold::Stream& stream) {
  switch (stream.outcome()) {
    case chunkfold::Outcome::completed: std::cout << "completed\n"; break;
    case chunkfold::Outcome::truncated: std::cout << "cut by the token limit\n"; break;
    case chunkfold::Outcome::interrupted: std::cout << "interrupted\n"; break;
    case chunkfold::Outcome::tool_calls:
      for (const chunkfold::Verdict& call : stream.verdicts()) {
        if (call.runnable) {
          std::cout << "run " << Visible{call.name} << " with " << Visible{call.arguments} << '\n';
        } else {
          std::cout << "answer " << Visible{call.id} << " with " << Visible{call.answer} << '\n';
        }
      }
      break;
    case chunkfold::Outcome::failed: {
      const chunkfold::Failure failure = *stream.failure();
      std::cout << "failed " << Visible{failure.code} << ": " << Visible{failure.message} << '\n';
      const auto policy = chunkfold::RetryPolicy::patient();
      const auto delay = policy.delay(failure, 0, std::random_device{}());
      if (delay) std::cout << "retry in " << delay->count() << " ms\n";
      break;
    }
    default:
      if (const auto finish = stream.finish()) std::cout << Visible{finish->kind} << '\n';
  }
  if (const auto usage = stream.usage()) {
    std::cout << "tokens: " << usage->input_tokens << " in, " << usage->output_tokens << " out\n";
  }
}

}  // namespace

int main(int count, char** words) {
  std::ios::sync_with_stdio(false);
  const auto format = chunkfold::format_from_name(count == 2 ? words[1] : "");
  if (!format) {
    std::cerr << "usage: watch openai-chat|openai-responses|anthropic|gemini|chunks < STREAM\n";
    return 2;
  }
  chunkfold::Stream stream{*format};
  read_input(stream);
  advise(stream);
  const chunkfold::Outcome outcome = stream.outcome();
  return outcome == chunkfold::Outcome::failed || outcome == chunkfold::Outcome::interrupted;
}
