// The AI SDK's `streamText`, for openai-chat, openai-responses, anthropic and gemini.
// The SDK runs tools itself, so the calls reported are those that it really ran.

import { createInterface } from "node:readline";

import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { jsonSchema, streamText, tool } from "ai";
import type { FinishReason, LanguageModel, LanguageModelUsage } from "ai";

interface Case {
  dialect: string;
  url: string;
  tools: string[];
}
type Block = Record<string, string>;
type Settings = { baseURL: string; apiKey: string };

const MODELS: Record<string, ((settings: Settings) => LanguageModel) | undefined> = {
  "openai-chat": (settings) => createOpenAI(settings).chat("any"),
  "openai-responses": (settings) => createOpenAI(settings).responses("any"),
  anthropic: (settings) => createAnthropic(settings)("any"),
  gemini: (settings) => createGoogleGenerativeAI(settings)("any"),
};
const FINISHES: Partial<Record<FinishReason, string>> = {
  stop: "stop",
  "tool-calls": "tool-calls",
  length: "max-tokens",
  other: "other",
};

// The SDK would log its warnings to standard output.
globalThis.AI_SDK_LOG_WARNINGS = false;

function send(type: string, fields: object = {}): void {
  console.log(JSON.stringify({ type, ...fields }));
}

function sendUsage({ inputTokenDetails, outputTokens, outputTokenDetails }: LanguageModelUsage): void {
  const { noCacheTokens: inputTokens, cacheReadTokens, cacheWriteTokens } = inputTokenDetails;
  if (inputTokens === undefined || outputTokens === undefined) return;
  const { reasoningTokens } = outputTokenDetails;
  send("usage", { usage: { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, reasoningTokens } });
}

async function answer({ dialect, url, tools }: Case): Promise<void> {
  const model = MODELS[dialect]?.({ baseURL: url, apiKey: "unused" });
  if (!model) throw new Error(`there is no model for ${dialect}`);
  const ran: Block[] = [];
  const declare = (name: string) =>
    tool({
      inputSchema: jsonSchema<object>({ type: "object" }),
      execute: (input, { toolCallId: id }) => ran.push({ type: "tool-call", id, name, arguments: JSON.stringify(input) }),
    });
  const result = streamText({
    model,
    prompt: "Hello",
    tools: Object.fromEntries(tools.map((name) => [name, declare(name)])),
    maxRetries: 0,
    onError: () => undefined,
  });

  const blocks: Block[] = [];
  let text = "";
  let reason: FinishReason = "error";
  let error: unknown;
  try {
    for await (const part of result.stream) {
      if (part.type === "text-delta") text += part.text;
      if (part.type === "error") error ??= part.error;
      if (part.type === "tool-call" && part.invalid && !part.providerExecuted) {
        // Arguments that are no object stand for a call that the SDK refused to run.
        blocks.push({ type: "tool-call", id: part.toolCallId, name: part.toolName, arguments: "refused" });
      }
      if (part.type === "finish") {
        reason = part.finishReason;
        sendUsage(part.totalUsage);
      }
    }
  } catch (thrown) {
    error ??= thrown;
  }

  if (text) blocks.unshift({ type: "text", text });
  for (const [index, block] of [...blocks, ...ran].entries()) {
    send("block-start", { index, blockType: block.type });
    send("block-end", { index, block });
  }
  // No error takes back a call that has run.
  const kind = ran.length > 0 ? "tool-calls" : error === undefined && FINISHES[reason];
  const message = error instanceof Error ? error.message : JSON.stringify(error ?? reason);
  send("finish", { reason: kind ? { kind } : { kind: "error", failure: { code: "UNKNOWN", message } } });
}

if (process.env.CHUNKFOLD_CASE) {
  await answer(JSON.parse(process.env.CHUNKFOLD_CASE) as Case);
} else {
  for await (const line of createInterface({ input: process.stdin })) {
    await answer(JSON.parse(line) as Case);
    send("end");
  }
}
