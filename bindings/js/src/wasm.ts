// Loading the WebAssembly.

import { TilecraftError } from "./failure.js";
import instantiate from "./tilecraft.js";

/** Where `tilecraft.wasm` is, or its content. */
export type WasmSource = string | URL | Response | BufferSource | WebAssembly.Module;

type Exports = Record<string, (...words: (number | bigint)[]) => number>;

export let exports: Exports;
let memory: WebAssembly.Memory;
let loading: Promise<void> | undefined;

/** Loads the WebAssembly, once. Opening a world does that too, so call it only to begin early or to say where the file is. */
export function init(source?: WasmSource): Promise<void> {
  return (loading ??= load(source ?? new URL("./tilecraft.wasm", import.meta.url)).catch((cause) => {
    loading = undefined;
    const advice = "it must be served beside the script, or `init` be told where it is";
    throw new TilecraftError("file", `cannot load tilecraft.wasm (${cause.message}); ${advice}`, { cause });
  }));
}

async function load(source: WasmSource): Promise<void> {
  // A bundler would try to bring an `import` of it along.
  const files = (globalThis as any).process?.getBuiltinModule?.("node:fs/promises");
  if (files && source instanceof URL && source.protocol === "file:") source = await files.readFile(source);
  const loaded = await instantiate({ module_or_path: source });
  [exports, memory] = [loaded as unknown as Exports, loaded.memory];
}

let view = new DataView<ArrayBuffer>(new ArrayBuffer(0));

/** The WebAssembly's memory. Any call may move it, so ask again afterwards. */
export function heap(): DataView<ArrayBuffer> {
  return view.buffer.byteLength > 0 ? view : (view = new DataView(memory.buffer));
}
