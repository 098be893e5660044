// A worker may not compile WebAssembly, so the runtime does it when the module is imported.
import module from "./chunkfold.wasm";
import { loadWith } from "./heap.js";

loadWith(() => module);

export * from "./index.js";
