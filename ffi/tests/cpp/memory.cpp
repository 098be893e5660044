// Growth, limits and failed allocations. It is linked with -Wl,--wrap=malloc.
#include "check.hpp"

// Volatile, as the compiler takes malloc for the one that it knows.
static volatile long allocations, doomed = -1;
static volatile std::size_t largest;

extern "C" void* __real_malloc(std::size_t size);
extern "C" void* __wrap_malloc(std::size_t size) {
  const long number = allocations;
  allocations = number + 1;
  if (size > largest) largest = size;
  return number == doomed ? nullptr : __real_malloc(size);
}

static void a_stream_starts_small_and_a_warm_one_allocates_nothing() {
  Stream stream{Format::openai_chat};
  CHECK(allocations == 1 && largest <= 12 * 1024);
  std::string body;
  for (int count = 0; count < 1000; count++) body += chat_text(std::string(100, 'a'));
  body += chat_stop + chat_done;
  stream.feed(body);
  const long warm = allocations;
  CHECK(warm <= 10 && largest <= 2 * 100000 + 12 * 1024);
  stream.reset();
  stream.feed(body, [](const Chunk&) {});
  CHECK(allocations == warm && stream.outcome() == Outcome::completed);
}

static void the_limits_are_exact_and_stick_until_a_reset() {
  for (const std::size_t limit : {0U, 1U, 1024U, 1025U, 70001U}) {
    Stream stream{Format::none, {limit}};
    CHECK(stream.push(TextDelta{0, std::string(limit, 'a')}) == Status::ok);
    CHECK(stream.push(TextDelta{0, "b"}) == Status::full_bytes);
    CHECK(stream.push(Finish{finish_kind::stop}) == Status::full_bytes);
    stream.end();
    CHECK(failed_as(stream, code::limit_exceeded) && stream.block(0)->text.size() == limit);
    stream.reset();
    CHECK(stream.push(Usage{}) == Status::ok);
  }
  Stream stream{Format::openai_chat, {SIZE_MAX, SIZE_MAX, 3000}};
  CHECK(stream.feed(chat_text("a") + chat_text(std::string(3001, 'b'))) == Status::full_scratch);
  stream.feed(chat_stop + chat_done);
  stream.end();
  CHECK(failed_as(stream, code::limit_exceeded) && stream.block(0)->text == "a");
}

static void the_default_limits_are_64_mib_and_4096_blocks() {
  Stream stream;
  const std::string mebibyte(1 << 20, 'a');
  for (int count = 0; count < 64; count++) CHECK(stream.push(TextDelta{0, mebibyte}) == Status::ok);
  CHECK(stream.push(TextDelta{0, "b"}) == Status::full_bytes);
  stream = Stream{};
  for (int index = 0; index < 4096; index++) CHECK(stream.push(TextDelta{index, "a"}) == Status::ok);
  CHECK(stream.push(TextDelta{4096, "a"}) == Status::full_blocks);
}

// Whichever one allocation fails, those that would succeed after it must not hide the hole.
template <class Run>
static void any_failed_allocation_is_a_limit(Format format, Run run) {
  for (long number = 0;; number++) {
    doomed = allocations + number;
    Stream stream{format};
    run(stream);
    stream.end();
    if (allocations <= doomed) {
      CHECK(number > 3 && stream.outcome() == Outcome::completed);
      break;
    }
    CHECK(failed_as(stream, code::limit_exceeded));
  }
  doomed = -1;
}

// The last chunks of a stream that is stopped may need room too, and cannot ask for it.
static void a_stop_keeps_its_outcome_wherever_the_memory_is_full() {
  const std::string usage = R"(data: {"id":"c","usage":{"prompt_tokens":1,"completion_tokens":2}})"
                            "\n\n";
  for (std::size_t len = 800; len <= 1030; len++) {
    Stream cancelled{Format::openai_chat}, failed{Format::openai_chat};
    for (Stream* stream : {&cancelled, &failed}) stream->feed(chat_text(std::string(len, 'a')) + usage);
    cancelled.cancel();
    failed.fail({code::transport, "reset"});
    CHECK(cancelled.outcome() == Outcome::interrupted && failed_as(failed, code::transport));
    CHECK(cancelled.usage() && failed.usage() && cancelled.finish() && failed.finish());
  }
}

int main() {
  a_stream_starts_small_and_a_warm_one_allocates_nothing();
  the_limits_are_exact_and_stick_until_a_reset();
  the_default_limits_are_64_mib_and_4096_blocks();
  const std::string long_text(3000, 'a');
  any_failed_allocation_is_a_limit(Format::none, [&](Stream& stream) {
    for (int index = 0; index < 10; index++) push_text(stream, index, long_text);
    stream.push(Finish{finish_kind::stop});
  });
  any_failed_allocation_is_a_limit(Format::openai_chat, [&](Stream& stream) {
    stream.feed(chat_text(long_text) + chat_text("b"));
    stream.feed(chat_text(long_text + long_text) + chat_text("c"), [](const Chunk&) {});
    stream.feed(chat_stop);
  });
  a_stop_keeps_its_outcome_wherever_the_memory_is_full();
}
