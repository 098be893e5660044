import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

export const TARGETS = ["openai-chat", "anthropic", "openai-responses", "gemini"];
export const DIALECTS = [...TARGETS, "bedrock-converse", "bedrock-anthropic", "gemini-interactions", "ollama", "cohere"];
export const ROOT = process.env.CHUNKFOLD_ROOT;

const shared = process.env.CHUNKFOLD_SHARED ?? join(ROOT, "../shared");
export const SHARED = existsSync(join(shared, "data")) ? shared : undefined;

/** The streams in a folder of `DIALECT/NAME.sse` and `DIALECT/NAME.body`. */
export function samplesIn(folder) {
  return DIALECTS.filter((from) => existsSync(join(folder, from))).flatMap((from) =>
    readdirSync(join(folder, from))
      .filter((name) => /\.(sse|body)$/.test(name))
      .map((name) => ({ from, path: join(folder, from, name) })),
  );
}
