import { normalize } from "./errors.js";
import { blockOf, previewFrom, textFrom } from "./polling.js";
import { iterate, read } from "./reading.js";
import {
  blocksOf,
  finishOf,
  identityOf,
  missingFinish,
  outcomeOf,
  replayStateOf,
  reportOf,
  savedOf,
  usageOf,
} from "./report.js";
import { Stop } from "./stop.js";
import { Stream } from "./stream.js";
import { turnOf } from "./turn.js";
import type {
  Block,
  Chunk,
  Chunks,
  Finish,
  Increment,
  Message,
  PreviewIncrement,
  ReadOptions,
  Report,
  Source,
  TurnOptions,
  Usage,
} from "./types.js";

const encoder = new TextEncoder();

/** One reply: push its parsed chunks or read its body, and then ask for its report and its turn. */
export class BlockAssembler {
  readonly #stream: Stream;
  readonly #signal: AbortSignal | undefined;
  #input: "chunks" | "body" | undefined;

  constructor(options: ReadOptions = {}) {
    this.#stream = new Stream(options);
    this.#stream.scope.releaseWith(this.#stream);
    this.#signal = options.signal;
  }

  /** An ended reply, of what `save` gave, other chunk JSON or a message's JSON. Anything else fails its outcome. */
  static load(saved: string, options: ReadOptions = {}): BlockAssembler {
    const reply = new BlockAssembler({ ...options, from: "chunks" });
    reply.#takeBody().load(saved);
    return reply;
  }

  /** Checks and assembles the next chunk. A malformed one is no error here: it fails the outcome. */
  push(chunk: Chunk): void {
    const stream = this.#stream;
    if (this.#input === "body" || !stream.takeChunks())
      throw new TypeError("this assembler reads a body, and takes no chunks");
    this.#input = "chunks";
    this.#heedSignal();
    try {
      // What has no JSON, as `undefined`, goes in as a word that is no chunk.
      stream.feed(encoder.encode(`${JSON.stringify(chunk)}\n`));
    } catch (error) {
      stream.end(Stop.ofMistake(error));
      throw error;
    }
  }

  /** Reads a body to its end, as `assemble` does. */
  async read(source: Source): Promise<Report> {
    await read(this.#takeBody(), source, this.#signal);
    return this.end();
  }

  /** Reads a body, as `chunks` does. */
  chunks(source: Source): Chunks {
    return iterate(this.#takeBody(), source, this.#signal);
  }

  /** Marks the end of input, and gives the report. Act on its outcome. */
  end(): Report {
    this.#end();
    return reportOf(this.#stream);
  }

  /** Ends pushed chunks because the host no longer wants the reply. A body is stopped with `signal`. */
  cancel(): void {
    this.#stream.end(Stop.ofAbort(undefined));
  }

  /** Ends pushed chunks with the host's own error, as `normalize` reads it. */
  fail(error: unknown): void {
    const { failure } = normalize(error);
    this.#stream.end(new Stop(failure.code, failure.message, error, failure));
  }

  /** Marks the end of input, and gives the whole reply as chunk JSON, which loads with the same outcome and turn. */
  save(): string {
    this.#end();
    return savedOf(this.#stream);
  }

  /** Marks the end of input, and gives the items to append to the next request. A failed reply gives none. */
  turn(options: TurnOptions = {}): unknown[] {
    this.#end();
    return turnOf(this.#stream, options);
  }

  /** The blocks so far, open or closed. */
  blocks(): Block[] {
    return blocksOf(this.#stream, false);
  }

  /** What is worth keeping of a cancelled reply: the text and reasoning that is not blank. */
  interruptedBlocks(): Block[] {
    return blocksOf(this.#stream, true);
  }

  /** The block with this index, kept or not. It copies the whole block; after each delta, use `textFrom`. */
  block(index: number): Block | undefined {
    return blockOf(this.#stream, index);
  }

  /** What a block's text, or a call's arguments, gained since the last `next`. Only a block-end can replace the rest. */
  textFrom(index: number, offset: number): Increment | undefined {
    return textFrom(this.#stream, index, offset);
  }

  /** A call's arguments so far, closed into valid JSON. Show it; never run it. After each delta, use `previewFrom`. */
  preview(index: number): string | undefined {
    const all = this.previewFrom(index, 0);
    return all && all.more + all.closers;
  }

  /** As `textFrom`, for a preview. */
  previewFrom(index: number, offset: number): PreviewIncrement | undefined {
    return previewFrom(this.#stream, index, offset);
  }

  /** The provider's id for the reply, once an event has given it. */
  get id(): string | undefined {
    return identityOf(this.#stream)[0];
  }

  /** The model that serves the reply, in the same way. */
  get model(): string | undefined {
    return identityOf(this.#stream)[1];
  }

  get usage(): Usage | undefined {
    return usageOf(this.#stream) ?? undefined;
  }

  /** The last finish. Until one has come it is an error, so that a cut reply never looks finished. */
  get finish(): Finish {
    this.#heedSignal();
    return finishOf(this.#stream) ?? missingFinish(outcomeOf(this.#stream));
  }

  get replayState(): unknown {
    return replayStateOf(this.#stream) ?? undefined;
  }

  /** The blocks so far as an assistant's message, with a new id. */
  message(): Message<{ kind: "plugin"; plugin: string }>;
  message<From>(source: From): Message<From>;
  message(source: unknown = { kind: "plugin", plugin: "chunkfold" }): Message<unknown> {
    return { id: crypto.randomUUID(), role: "assistant", content: this.blocks(), source };
  }

  #takeBody(): Stream {
    if (this.#input) throw new TypeError("an assembler takes one reply");
    this.#input = "body";
    return this.#stream;
  }

  #end(): void {
    this.#heedSignal();
    this.#stream.end();
  }

  #heedSignal(): void {
    if (this.#signal?.aborted) this.#stream.end(Stop.ofAbort(this.#signal.reason));
  }
}
