// The part of include/chunkfold.h that the package uses. `build` exports just the functions named here.

export type Pointer = number;
export type Status = number;

/** A `chunkfold_str` argument is passed by its address. */
type Call = (...words: number[]) => Status;

export interface Abi {
  memory: WebAssembly.Memory;
  __heap_base: WebAssembly.Global;

  chunkfold_format_detect: Call;
  chunkfold_retry_after_ms: (header: Pointer, now: bigint, delay: Pointer) => Status;

  chunkfold_rule_at: Call;
  chunkfold_escape_call_id: Call;
  chunkfold_restore_call_id: Call;

  chunkfold_classify: Call;
  chunkfold_validate_failure: Call;
  chunkfold_retry_preset: Call;
  chunkfold_validate_retry_policy: Call;
  chunkfold_retry_delay_ms: Call;
  chunkfold_normalize: Call;
  chunkfold_render_chain: Call;
  chunkfold_answer_error: Call;
  chunkfold_answer_unknown_tool: Call;
  chunkfold_answer_invalid_args: Call;

  chunkfold_stream_size: Call;
  chunkfold_stream_init: Call;
  chunkfold_stream_set_keep: Call;
  chunkfold_stream_set_markup: Call;
  chunkfold_stream_set_markup_tools: Call;
  chunkfold_stream_set_guard: Call;
  chunkfold_stream_allow: Call;
  chunkfold_stream_read_past_damage: Call;
  chunkfold_stream_hand_chunks_on: Call;
  chunkfold_stream_set_response: Call;
  chunkfold_stream_feed_telling: Call;
  chunkfold_stream_step: Call;
  chunkfold_stream_end_message: Call;
  chunkfold_stream_end_input: Call;
  chunkfold_stream_end: Call;
  chunkfold_stream_cancel: Call;
  chunkfold_stream_fail: Call;
  chunkfold_stream_line: Call;
  chunkfold_stream_latest_violation: Call;
  chunkfold_stream_next_block: Call;
  chunkfold_stream_next_interrupted_block: Call;
  chunkfold_stream_usage: Call;
  chunkfold_stream_finish: Call;
  chunkfold_stream_write_replay_state: Call;
  chunkfold_stream_outcome: Call;
  chunkfold_stream_next_verdict: Call;
  chunkfold_stream_next_verdict_against: Call;
  chunkfold_stream_workspace_len: Call;
  chunkfold_stream_dialect: Call;
  chunkfold_stream_block: (stream: Pointer, index: bigint, block: Pointer) => Status;
  chunkfold_stream_preview: (stream: Pointer, index: bigint, preview: Pointer) => Status;
  chunkfold_stream_identity: Call;
  chunkfold_stream_load: Call;

  chunkfold_saver_size: Call;
  chunkfold_saver_init: Call;
  chunkfold_saver_write: Call;

  chunkfold_tools_size: Call;
  chunkfold_tools_init: Call;
  chunkfold_tools_add: Call;
  chunkfold_tools_error: Call;
  chunkfold_tools_write_unchecked: Call;

  chunkfold_turn_size: Call;
  chunkfold_turn_init: Call;
  chunkfold_turn_add_result: Call;
  chunkfold_turn_answer_calls: Call;
  chunkfold_turn_write: Call;
  chunkfold_turn_error: Call;
  chunkfold_turn_loss: Call;

  chunkfold_translator_size: Call;
  chunkfold_translator_init: Call;
  chunkfold_translator_set_whole: Call;
  chunkfold_translator_set_markup: Call;
  chunkfold_translator_set_identity: (translator: Pointer, id: Pointer, model: Pointer, created: bigint) => Status;
  chunkfold_translator_set_response: Call;
  chunkfold_translator_feed: Call;
  chunkfold_translator_feed_against: Call;
  chunkfold_translator_end_message: Call;
  chunkfold_translator_end: Call;
  chunkfold_translator_fail: Call;
  chunkfold_translator_keep_alive: Call;
  chunkfold_translator_ending: Call;
  chunkfold_translator_usage: Call;
  chunkfold_translator_summary: Call;
  chunkfold_translator_loss: Call;

  chunkfold_relay_size: Call;
  chunkfold_relay_init: Call;
  chunkfold_relay_set_whole: Call;
  chunkfold_relay_set_response: Call;
  chunkfold_relay_feed: Call;
  chunkfold_relay_feed_against: Call;
  chunkfold_relay_end: Call;
  chunkfold_relay_fail: Call;
  chunkfold_relay_keep_alive: Call;
  chunkfold_relay_ending: Call;
  chunkfold_relay_usage: Call;
  chunkfold_relay_summary: Call;
}

export const VERSION = 1;

export const OK = 0;
export const NEEDS_INPUT = 2;
export const FULL_BYTES = 4;
export const BUFFER_TOO_SMALL = 8;

export const CHUNKS = 1;
export const OPENAI_CHAT = 2;
export const TARGETS: ReadonlyMap<unknown, number> = new Map([
  ["openai-chat", OPENAI_CHAT],
  ["anthropic", 3],
  ["openai-responses", 4],
  ["gemini", 5],
]);
export const DIALECTS: ReadonlyMap<unknown, number> = new Map([
  ...TARGETS,
  ["bedrock-converse", 6],
  ["bedrock-anthropic", 7],
  ["gemini-interactions", 8],
  ["ollama", 9],
  ["cohere", 10],
]);

/** A negative status is a fault of this package, as it checks its callers' arguments itself. */
export function checked(status: Status): Status {
  if (status < OK) throw new Error(`chunkfold: the library refused a call with status ${status}`);
  return status;
}
