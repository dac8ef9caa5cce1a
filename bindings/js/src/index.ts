// Streamed 3D tile worlds whose roads, rivers and forests stay editable. `tilecraft/three` draws them.

export { TilecraftError } from "./failure.js";
export type { Given } from "./layout.js";
export type * from "./native.g.js";
export type { Properties, Value } from "./properties.js";
export { Navigator, Route } from "./routes.js";
export { Stream } from "./stream.js";
export { type Ray, View } from "./view.js";
export { type WasmSource, init } from "./wasm.js";
export { type ObjectChanges, type OpenOptions, World } from "./world.js";
