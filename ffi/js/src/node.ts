import { readFileSync } from "node:fs";
import { loadWith } from "./heap.js";

loadWith(() => new WebAssembly.Module(readFileSync(new URL("chunkfold.wasm", import.meta.url))));

export * from "./index.js";
