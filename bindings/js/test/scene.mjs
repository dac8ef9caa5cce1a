// node scene.mjs [alone] PACK STEPS: plays a scene. With `alone`, only the time inside the WebAssembly counts.

import { readFileSync } from "node:fs";
import { play } from "./play.mjs";

const [pack, steps] = process.argv.slice(-2);
let inside = 0;

function timed(call) {
  return (...words) => {
    const start = performance.now();
    const result = call(...words);
    inside += performance.now() - start;
    return result;
  };
}

const isAlone = process.argv[2] === "alone";
if (isAlone) {
  const { instantiate } = WebAssembly;
  WebAssembly.instantiate = async (...given) => {
    const made = await instantiate(...given);
    const { instance, module } = made;
    // Node has WebAssembly of its own.
    if (!instance?.exports.tc_interface) return made;
    const all = Object.entries(instance.exports).map(([name, own]) => [name, name.startsWith("tc_") ? timed(own) : own]);
    return { module, instance: { exports: Object.fromEntries(all) } };
  };
}
const { printed, spent } = await play(readFileSync(pack), readFileSync(steps, "utf8"), isAlone ? () => inside : undefined);
process.stdout.write(printed);
process.stderr.write(`${Math.round(spent * 1e6)}\n`);
