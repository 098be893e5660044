import { assemble, BlockAssembler, chunks, relay, retryDelayMs, translate, turn, Usage } from "chunkfold";

export async function use(response: Response, body: ReadableStream<Uint8Array>): Promise<unknown[]> {
  const { outcome } = await assemble(response.body, { from: "anthropic", tools: ["list_files"] });
  const assembler = new BlockAssembler();
  for await (const chunk of chunks(response)) assembler.push(chunk);
  // @ts-expect-error A translator needs its target.
  translate({ from: "gemini" });
  // @ts-expect-error Chunk JSON has no error event to end in.
  relay({ from: "chunks" });
  // @ts-expect-error Ollama is no target.
  translate({ from: "cohere", to: "ollama" });
  // @ts-expect-error A relay copies a body.
  relay({ from: "bedrock-converse", messages: true });
  translate({ messages: true, to: "anthropic" });
  await turn(body, { from: "bedrock-converse", to: "ollama" });
  const total: Usage = Usage.add(assembler.usage, null);
  // @ts-expect-error A gateway keeps all that it passes on.
  relay({ keep: [] });
  return [
    Usage.totalInputTokens(total),
    retryDelayMs(outcome.failure, 0),
    new Response(body.pipeThrough(translate({ from: "gemini", to: "openai-chat" }))),
    await turn(body, { results: outcome.toolCalls.map(({ id }) => ({ id, output: "done" })) }),
  ];
}
