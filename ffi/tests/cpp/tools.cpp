// A tool set, and a call's namespace.
#include "check.hpp"

static void push_call(Stream& stream, std::int64_t index, std::string_view group,
                      std::string_view name, std::string_view arguments) {
  const std::string id = std::to_string(index);
  Block call{BlockKind::tool_call, {}, {}, id, name, arguments};
  call.tool_namespace = group;
  CHECK(stream.push(BlockEnd{index, {}, call}) == Status::ok);
}

int main() {
  std::string numbers = "[0";
  for (int number = 1; number < 5000; number++) numbers += "," + std::to_string(number);
  numbers += "]";

  ToolSet tools;
  CHECK(tools.add_name("crm", "find") == Status::ok);
  CHECK(tools.add(R"({"name":"f","parameters":{"pattern":"a","const":{"a":)" + numbers + "}}}") == Status::ok);
  CHECK(tools.error().empty());
  CHECK(tools.add(R"({"name":"f","parameters":1})") == Status::err_field);
  CHECK(tools.error() == R"(tool "f": expected a schema at #)");
  CHECK(tools.unchecked() == std::vector<std::string>{R"(tool "f": "pattern" is not checked at #/pattern)"});
  CHECK(ToolSet{10}.add(R"(["f"])") == Status::full_bytes);

  Stream stream;
  push_call(stream, 0, "crm", "find", "{}");
  push_call(stream, 1, "", "find", "{}");
  push_call(stream, 2, "hr", "find", "{}");
  push_call(stream, 3, "", "f", R"({"a":)" + numbers + "}");
  CHECK(stream.block(0)->tool_namespace == "crm" && stream.verdicts_against(tools).empty());
  stream.push(Finish{finish_kind::tool_calls});
  stream.end();

  auto judged = stream.verdicts_against(tools);
  const Verdicts moved = std::move(judged);
  const std::vector<Verdict> calls{moved.begin(), moved.end()};
  CHECK(calls.size() == 4 && calls[0].runnable && calls[0].tool_namespace == "crm");
  CHECK(!calls[1].runnable && calls[1].answer == R"(Error: unknown tool "find")");
  CHECK(calls[2].code == code::unknown_tool && calls[2].answer == R"(Error: unknown tool "find" in "hr")");
  CHECK(calls[3].runnable);

  const ToolSet taken = std::move(tools);
  CHECK(stream.verdicts_against(taken).begin()->runnable);
  CHECK(stream.verdicts_against(tools).begin()->code == code::unknown_tool);
  CHECK(stream.verdicts_against(ToolSet{}).begin()->code == code::unknown_tool);
}
