/** A dialect that a reply can be translated into. */
export type Target = "openai-chat" | "anthropic" | "openai-responses" | "gemini";

/** A provider's way of writing a reply. */
export type Dialect = Target | "bedrock-converse" | "bedrock-anthropic" | "gemini-interactions" | "ollama" | "cohere";

/** How bytes are read: as a dialect, as chunk JSON, or as their first events show. */
export type Format = Dialect | "chunks" | "auto";

/** A format in which a server with no parser for its model leaves reasoning or calls in the text. */
export type Markup = "think" | "think-open" | "hermes" | "qwen-xml" | "dsml" | "glm" | "kimi" | "minimax" | "harmony";

/** A piece of a body, of any size. */
export type Piece = Uint8Array | ArrayBuffer | string;

/** A body. A `Response` also gives its status and headers, and `null` is an empty body. */
export type Source = Response | ReadableStream<Piece> | AsyncIterable<Piece> | Iterable<Piece> | Piece | null;

export interface Options {
  /** The default is `auto`. */
  from?: Format | undefined;
  /** The only tools that may be called: a request, its `tools` or a list of names, parsed or as JSON. */
  tools?: object | string | undefined;
  /** The upstream's status and headers. An error status fails the reply, classified with the body. */
  response?: Pick<Response, "status" | "headers"> | undefined;
  /** Ends the reply as `ABORTED`, or as `TIMEOUT` if its reason is a `TimeoutError`, and cancels the body. */
  signal?: AbortSignal | undefined;
  /** The most bytes of content. The default is 64 MiB. */
  maxBytes?: number | undefined;
  /** The most blocks. The default is 4,096. */
  maxBlocks?: number | undefined;
}

/** The options of all but the gateways. */
export interface ReadOptions extends Options {
  /**
   * If no bytes come for this long, the body is cancelled and the reply fails as `TIMEOUT`. Time spent in the
   * caller's loop does not count. It is off by default.
   */
  idleTimeoutMs?: number | undefined;
  /** What is decoded of a provider's reply. The default is all. With none it is a meter: usage, finish and outcome. */
  keep?: readonly ("text" | "reasoning" | "calls" | "replay" | "opaque")[] | undefined;
  /** What is read in a provider's text; by default nothing. `tools` decides the types of its values. */
  markup?: readonly Markup[] | undefined;
  /** Has a meter read on after damage, for the usage that follows. It still fails, with the first failure. */
  readPastDamage?: boolean | undefined;
  /** With `enforce`, a grammar violation ends the reply as failed. The default, `observe`, only reports it. */
  guard?: "observe" | "enforce" | undefined;
  /** The rules that are not reported. It never changes an outcome. */
  allow?: readonly string[] | undefined;
  /** The chunks go on to someone who has only those, so a reply that withdraws a call fails. */
  handChunksOn?: boolean | undefined;
  /**
   * Each piece is one message of a WebSocket, and so one event. `from` is then `openai-responses` by default, and
   * cannot be `auto`. No message after the reply's end is read.
   */
  messages?: boolean | undefined;
}

export interface RelayOptions extends Options {
  from?: Dialect | "auto" | undefined;
  /** The client expects one JSON body in place of events. Nothing is then written before the outcome. */
  whole?: boolean | undefined;
  /** If nothing has been sent for this long, the dialect's keep-alive is sent. It is off by default. */
  keepAliveMs?: number | undefined;
}

export interface TranslateOptions extends Omit<RelayOptions, "from"> {
  from?: Format | undefined;
  to: Target;
  /** As in `ReadOptions`. */
  messages?: boolean | undefined;
  /** As in `ReadOptions`. */
  markup?: readonly Markup[] | undefined;
  /** The reply's id, if the source has none. */
  id?: string | undefined;
  /** The model's name, if the source has none. */
  model?: string | undefined;
  /** The time of the reply, in seconds since 1970. The default is 0. */
  created?: number | undefined;
}

/** The answer to the call with this id. A value that is no string goes as its JSON, and an `Error` as its message. */
export type ToolResult = { id: string; output: unknown } | { id: string; error: unknown };

export interface TurnOptions {
  /** The dialect of the next request. The default is the reply's own. */
  to?: Dialect | undefined;
  /** If given, the calls are answered too: it needs one result for each runnable call. */
  results?: Iterable<ToolResult> | undefined;
  /** Is told of each kind of thing that the turn lacks of the reply. */
  onLoss?: ((kind: string, count: number) => void) | undefined;
}

export interface ToolCall {
  id: string;
  name: string;
  /** JSON as the model wrote it, never repaired. */
  arguments: string;
  /** The group that the tool belongs to. Tools in two groups can share a name. */
  namespace?: string;
}

export interface RejectedToolCall extends ToolCall {
  code: string;
  /** What to tell the model. Only against `tools`. */
  answer?: string;
}

/** An image, a server tool's result or any other block, as it came. */
export interface OpaqueBlock {
  type: string;
  [key: string]: unknown;
}

/** A `tool-call` block may be incomplete: run only an outcome's `toolCalls`. */
export type Block = { type: "text" | "reasoning"; text: string } | ({ type: "tool-call" } & ToolCall) | OpaqueBlock;

/** The counts are disjoint, except that reasoning is part of output. Absent is not zero. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens?: number;
  cacheWriteTokens?: number;
  reasoningTokens?: number;
}

/** Route on the code, never on the message. */
export interface Failure {
  message: string;
  code: string;
  status?: number;
  providerRetryAfterMs?: number;
  requestId?: string;
  shouldRetry?: boolean;
  /** What the body threw, or the signal's reason. It is not enumerable. */
  cause?: unknown;
}

/** What a provider said about an error. A `Response` has the first two. */
export interface ProviderError {
  status?: number | undefined;
  headers?: Pick<Headers, "get"> | undefined;
  /** A JSON error of any common shape, or plain wording. */
  body?: string | undefined;
}

/** Why a value is invalid. */
export interface InvalidField {
  field: string;
  requirement: string;
}

export interface RetryPolicy {
  /** `normal` retries the codes, up to `maxRetries` times. `always` retries every code, without end. */
  mode: "normal" | "always";
  codes: readonly string[];
  maxRetries: number;
  /** It doubles with each retry, up to `maxDelayMs`. */
  initialDelayMs: number;
  maxDelayMs: number;
  /** The longest wait that a provider may ask for; 0 for `maxDelayMs`. */
  maxProviderDelayMs: number;
  /** How far a delay may stray either way, up to 1,000. */
  jitterPermille: number;
}

/** The two faces of a failed tool call. */
export interface ToolFailure {
  /** For the model, as a result's `error`: `Error: <message>`. */
  text: string;
  /** For logs and code. A foreign error has neither. */
  name?: string;
  code?: string;
}

/** What a block has gained. */
export interface Increment {
  more: string;
  /** The offset to pass next. It counts bytes of UTF-8. */
  next: number;
}

export interface PreviewIncrement extends Increment {
  /** What makes all the increments so far valid JSON, such as `"}`. */
  closers: string;
}

export interface Rule {
  name: string;
  level: Violation["level"];
  brokenBy: string;
  advice: string;
}

export interface Finish {
  kind: string;
  failure?: Failure;
}

export type Chunk =
  | { type: "block-start"; index: number; blockType: string }
  | { type: "text-delta" | "reasoning-delta"; index: number; text: string }
  | { type: "tool-call-delta"; index: number; id: string; name?: string; argumentsDelta: string }
  | { type: "block-end"; index: number; block: Block }
  | { type: "usage"; usage: Usage }
  | { type: "finish"; reason: Finish; replayState?: unknown };

export interface Violation {
  rule: string;
  level: "grammar" | "contract";
  chunk: number;
  line: number;
  message: string;
}

export interface Outcome {
  kind: "completed" | "tool-calls" | "truncated" | "interrupted" | "failed" | "other";
  failure: Failure | null;
  /** The only calls that may be run. */
  toolCalls: ToolCall[];
  rejectedToolCalls: RejectedToolCall[];
}

/** What `chunkfold assemble --json` prints for standard input. */
export interface Report {
  source: string;
  blocks: Block[];
  interruptedBlocks: Block[];
  usage: Usage | null;
  finish: Finish | null;
  replayState: unknown;
  /** The first 1,000. */
  violations: Violation[];
  outcome: Outcome;
}

export interface Message<From> {
  id: string;
  role: "assistant";
  content: Block[];
  source: From;
}

export interface Chunks extends AsyncIterableIterator<Chunk> {
  /** Settles when the iteration ends. */
  readonly report: Promise<Report>;
}

/** How a reply went through a gateway. */
export interface Summary {
  outcome: Outcome["kind"];
  /** The source's own id and model. */
  id: string | null;
  model: string | null;
  /** The runnable calls have gone out only if none was rejected. */
  runnableCalls: number;
  rejectedCalls: number;
  /** Why it ended in an error or a filter's finish, or was not delivered. */
  failure: Failure | null;
  /** The HTTP status that suits a whole reply. */
  status: number;
  usage: Usage | null;
  /** What translating had no place for, counted by kind. */
  losses: Record<string, number>;
}

export interface Gateway extends TransformStream<Piece, Uint8Array> {
  /** Resolves once the reply has ended, however that came. It never rejects. */
  readonly summary: Promise<Summary>;
}
