import { assemble, BlockAssembler, chunks, relay, translate, turn } from "chunkfold";

export async function use(response: Response, body: ReadableStream<Uint8Array>): Promise<unknown[]> {
  const { outcome } = await assemble(response.body, { from: "anthropic", tools: ["list_files"] });
  const assembler = new BlockAssembler();
  for await (const chunk of chunks(response)) assembler.push(chunk);
  // @ts-expect-error A translator needs its target.
  translate({ from: "gemini" });
  // @ts-expect-error Chunk JSON has no error event to end in.
  relay({ from: "chunks" });
  return [
    new Response(body.pipeThrough(translate({ from: "gemini", to: "openai-chat" }))),
    await turn(body, { results: outcome.toolCalls.map(({ id }) => ({ id, output: "done" })) }),
  ];
}
