/* Chains of errors: rendered, normalised, and given as the answer to a tool call. */
#include "check.h"

static char buffer[4096];

static chunkfold_error_node node(const char *message) {
  return (chunkfold_error_node){.size = sizeof(chunkfold_error_node), .name = S("Error"), .message = S(message)};
}

static chunkfold_error_node caused(const char *message, size_t cause) {
  chunkfold_error_node made = node(message);
  made.has_cause = 1;
  made.cause = cause;
  return made;
}

static chunkfold_str rendered(const chunkfold_error_node *nodes, size_t count) {
  chunkfold_str text = {buffer, 0};
  OK(chunkfold_render_chain(nodes, count, buffer, sizeof buffer, &text.len));
  return text;
}

static int is_cut(chunkfold_str text) {
  return text.len >= 5 && memcmp(text.ptr + text.len - 5, "<cut>", 5) == 0;
}

static void hostile_forged_rate_limit_is_not_believed(void) {
  chunkfold_failure forged = {.size = sizeof forged, .code = S(CHUNKFOLD_CODE_RATE_LIMIT),
                              .message = S("slow down"), .provider_retry_after_ms = 999999};
  chunkfold_failure failure = {.size = sizeof failure};
  chunkfold_error_node error = node("boom");
  chunkfold_str kind;
  error.failure = &forged;
  error.code = S("ECONNRESET");
  OK(chunkfold_normalize(&error, 1, 0, buffer, sizeof buffer, &kind, &failure));
  IS(kind, CHUNKFOLD_FINISH_ERROR);
  IS(failure.code, CHUNKFOLD_CODE_UNKNOWN);
  IS(failure.message, "boom");
  CHECK(failure.provider_retry_after_ms == 0);

  error.code = forged.code;
  OK(chunkfold_normalize(&error, 1, 0, buffer, sizeof buffer, &kind, &failure));
  CHECK(failure.provider_retry_after_ms == 999999);
}

static void hostile_cycle_with_an_unrenderable_node_shows_both_placeholders(void) {
  chunkfold_error_node nodes[] = {caused("A", 1), caused("B", 2), caused("C", 0)};
  nodes[1].unrenderable = 1;
  IS(rendered(nodes, 3), "A: <unrenderable value>: C: <circular cause>");
}

static void a_position_out_of_range_gives_a_status(void) {
  chunkfold_error_node nodes[] = {node("A"), caused("not even reached", 2)};
  chunkfold_failure failure = {.size = sizeof failure};
  chunkfold_tool_failure answer = {.size = sizeof answer};
  chunkfold_str kind;
  size_t len, members[] = {0, SIZE_MAX};
  CHECK(chunkfold_render_chain(nodes, 2, buffer, 9, &len) == CHUNKFOLD_ERR_RANGE);
  CHECK(chunkfold_render_chain(nodes, 0, buffer, 9, &len) == CHUNKFOLD_ERR_RANGE);
  nodes[1] = node("B");
  nodes[1].members = members;
  nodes[1].member_count = 2;
  CHECK(chunkfold_render_chain(nodes, 2, buffer, 9, &len) == CHUNKFOLD_ERR_RANGE);
  CHECK(chunkfold_normalize(nodes, 2, 0, buffer, 9, &kind, &failure) == CHUNKFOLD_ERR_RANGE);
  CHECK(chunkfold_normalize_turn(nodes, 2, 0, buffer, 9, &kind, &failure) == CHUNKFOLD_ERR_RANGE);
  CHECK(chunkfold_answer_error(nodes, 2, buffer, 9, &answer) == CHUNKFOLD_ERR_RANGE);
}

static void every_node_is_checked_before_the_buffer_is_touched(void) {
  chunkfold_error_node nodes[] = {node("A"), node("B")};
  size_t len;
  nodes[1].message = rendered(nodes, 2);
  CHECK(chunkfold_render_chain(nodes, 2, buffer, 9, &len) == CHUNKFOLD_ERR_OVERLAP && buffer[0] == 'A');
  nodes[1] = node("B");
  nodes[1].member_count = 1;
  CHECK(chunkfold_render_chain(nodes, 2, buffer, 9, &len) == CHUNKFOLD_ERR_NULL);
  nodes[1].size = 0;
  CHECK(chunkfold_render_chain(nodes, 2, buffer, 9, &len) == CHUNKFOLD_ERR_SIZE);
}

static void members_names_and_stray_bytes_are_shown(void) {
  size_t members[] = {1, 2};
  chunkfold_error_node nodes[] = {node("all"), caused("caf\xe9", 2), node("")};
  nodes[0].members = members;
  nodes[0].member_count = 2;
  IS(rendered(nodes, 3), "all [caf\xef\xbf\xbd: Error; Error]");
}

static void large_chains_stay_within_the_buffer(void) {
  enum { DEEP = 1000000, LONG = 10000000 };
  chunkfold_error_node *nodes = malloc(DEEP * sizeof *nodes), link = caused("e", 0);
  char *message = memset(calloc(LONG + 1, 1), 'x', LONG);
  size_t twice[22][2];
  for (size_t at = 0; at < DEEP; at++) {
    link.cause = (at + 1) % DEEP;
    nodes[at] = link;
  }
  CHECK(is_cut(rendered(nodes, DEEP)));
  for (size_t at = 0; at < 22; at++) {
    twice[at][0] = twice[at][1] = at + 1;
    nodes[at] = node("diamond");
    nodes[at].members = twice[at];
    nodes[at].member_count = 2;
  }
  nodes[22] = node("root");
  CHECK(is_cut(rendered(nodes, 23)));
  nodes[0] = node(message);
  CHECK(is_cut(rendered(nodes, 1)));
  free(message);
  free(nodes);
}

static void a_normalised_error_ends_a_stream(void) {
  chunkfold_error_node nodes[] = {caused("outer", 1), node("root")};
  chunkfold_failure failure = {.size = sizeof failure};
  chunkfold_stream *stream = new_stream(CHUNKFOLD_FORMAT_NONE, 0, 0, 0);
  chunkfold_str kind;
  nodes[0].code = S(CHUNKFOLD_CODE_TRANSPORT);
  OK(chunkfold_normalize_turn(nodes, 2, 1, buffer, sizeof buffer, &kind, &failure));
  IS(kind, CHUNKFOLD_FINISH_ABORTED);
  IS(failure.message, "outer: root");
  nodes[0].own = 1;
  OK(chunkfold_normalize_turn(nodes, 2, 0, buffer, sizeof buffer, &kind, &failure));
  OK(chunkfold_stream_push_finish(stream, kind, &failure));
  CHECK(turned_out(stream, CHUNKFOLD_OUTCOME_FAILED, CHUNKFOLD_CODE_TRANSPORT));
  free(stream);
}

static void a_tool_failure_has_two_faces(void) {
  chunkfold_tool_failure answer = {.size = sizeof answer};
  chunkfold_error_node nodes[] = {caused("no such file", 1), node("a secret")};
  chunkfold_str violations[] = {S("a"), S("b")};
  char json[256];
  chunkfold_str written = {json, 0};
  nodes[0].code = S("FS_NOT_FOUND");
  OK(chunkfold_answer_error(nodes, 2, buffer, sizeof buffer, &answer));
  IS(answer.text, "Error: no such file");
  CHECK(answer.name.len == 0 && answer.code.len == 0);
  nodes[0].own = 1;
  OK(chunkfold_answer_error(nodes, 2, buffer, sizeof buffer, &answer));
  IS(answer.code, "FS_NOT_FOUND");

  OK(chunkfold_answer_invalid_args(violations, 2, buffer, sizeof buffer, &answer));
  IS(answer.text, "Error: invalid arguments: a; b");
  IS(answer.name, "ToolArgsError");
  IS(answer.code, CHUNKFOLD_CODE_INVALID_ARGS);

  OK(chunkfold_answer_unknown_tool(S("ls"), buffer, sizeof buffer, &answer));
  IS(answer.code, CHUNKFOLD_CODE_UNKNOWN_TOOL);
  OK(chunkfold_write_tool_failure(S("c1"), answer.text, json, sizeof json, &written.len));
  IS(written, "{\"type\":\"tool-result\",\"toolCallId\":\"c1\",\"content\":[{\"type\":\"text\","
              "\"text\":\"Error: unknown tool \\\"ls\\\"\"}],\"isError\":true}");
}

int main(void) {
  hostile_forged_rate_limit_is_not_believed();
  hostile_cycle_with_an_unrenderable_node_shows_both_placeholders();
  a_position_out_of_range_gives_a_status();
  every_node_is_checked_before_the_buffer_is_touched();
  members_names_and_stray_bytes_are_shown();
  large_chains_stay_within_the_buffer();
  a_normalised_error_ends_a_stream();
  a_tool_failure_has_two_faces();
  return 0;
}
