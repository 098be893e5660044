// What the tests in C++ share.
#pragma once

#include <chunkfold.hpp>

#include <cstdio>
#include <fstream>
#include <sstream>

#define CHECK(...)                                                         \
  do {                                                                     \
    if (!(__VA_ARGS__)) {                                                  \
      std::fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__); \
      std::exit(1);                                                        \
    }                                                                      \
  } while (0)

using namespace chunkfold;

inline bool failed_as(const Stream& stream, std::string_view wanted) {
  return stream.outcome() == Outcome::failed && stream.failure() && stream.failure()->code == wanted;
}

template <class T>
std::vector<T> all(const Range<T>& range) {
  return {range.begin(), range.end()};
}

inline std::string read_file(const char* path) {
  std::ifstream file{path, std::ios::binary};
  CHECK(file.is_open());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

inline void push_text(Stream& stream, std::int64_t index, std::string_view text) {
  stream.push(BlockStart{index, block_type::text});
  stream.push(TextDelta{index, text});
  stream.push(BlockEnd{index, block_type::text});
}

inline std::string chat_text(const std::string& text) {
  return R"(data: {"choices":[{"delta":{"content":")" + text + "\"}}]}\n\n";
}

inline const std::string chat_stop = R"(data: {"choices":[{"delta":{},"finish_reason":"stop"}]})"
                                     "\n\n";
inline const std::string chat_done = "data: [DONE]\n\n";
