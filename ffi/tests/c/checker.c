/* The checker alone, and the list of rules. */
#include "check.h"

static CHUNKFOLD_MEMORY(small_memory, CHUNKFOLD_CHECKER_SIZE(1));
static CHUNKFOLD_MEMORY(large_memory, CHUNKFOLD_CHECKER_SIZE(2));

static int found(const chunkfold_checker *checker, size_t position, const char *rule) {
  chunkfold_violation violation = {.size = sizeof violation};
  chunkfold_status status = chunkfold_checker_latest_violation(checker, position, &violation);
  return rule ? status == CHUNKFOLD_OK && chunkfold_str_is(violation.rule, rule) : status == CHUNKFOLD_NONE;
}

int main(void) {
  chunkfold_config config = {.size = sizeof config, .max_blocks = 1};
  chunkfold_chunk delta = {.size = sizeof delta, .chunk_type = CHUNKFOLD_CHUNK_TEXT_DELTA, .index = 3};
  chunkfold_checker *small, *large;
  OK(chunkfold_checker_init(small_memory, sizeof small_memory, CHUNKFOLD_VERSION, &config, &small));
  config.max_blocks = 2;
  OK(chunkfold_checker_init(large_memory, sizeof large_memory, CHUNKFOLD_VERSION, &config, &large));

  OK(chunkfold_checker_push(small, &delta));
  CHECK(found(small, 0, "delta-without-open-block") && found(small, 1, "index-out-of-order"));
  CHECK(found(small, 2, NULL));
  OK(chunkfold_checker_allow(small, S("delta-without-open-block")));
  delta.index = 1;
  CHECK(chunkfold_checker_push(small, &delta) == CHUNKFOLD_FULL_BLOCKS && found(small, 0, NULL));
  OK(chunkfold_checker_resume_from(large, small));
  OK(chunkfold_checker_push(large, &delta));
  CHECK(found(large, 0, NULL));
  OK(chunkfold_checker_end(large));
  CHECK(found(large, 0, "missing-finish"));
  OK(chunkfold_checker_reset(large));
  CHECK(found(large, 0, NULL));

  chunkfold_rule rule = {.size = sizeof rule};
  size_t count = 0, grammar = 0;
  for (; chunkfold_rule_at(count, &rule) == CHUNKFOLD_OK; count++) {
    grammar += rule.level == CHUNKFOLD_LEVEL_GRAMMAR;
    OK(chunkfold_checker_allow(large, rule.name));
  }
  CHECK(count == 20 && grammar == 9);
  return 0;
}
