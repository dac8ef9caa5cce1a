// Runs a program for wasm32-unknown-unknown: node run.cjs FILE [FILTER [RESULTS.json]]
// A benchmark's rows are printed, and merged into the results with `wasm.` before their ids.
const fs = require("node:fs");

const [file, filter = "", results] = process.argv.slice(2);
const text = (at, len) => Buffer.from(instance.exports.memory.buffer, at >>> 0, len).toString();

function finish(rows) {
  if (rows.length === 0) throw new Error(`no benchmark matches \`${filter}\``);
  rows.forEach((row) => (row.id = `wasm.${row.id}`));
  const round = (value) => Number(value.toPrecision(3));
  const line = (row) => ({ ours: round(row.ours), peer: round(row.peer), unit: row.unit, ratio: round(row.ratio), beside: row.peer_name });
  console.table(Object.fromEntries(rows.map((row) => [row.id, line(row)])));
  const old = fs.existsSync(results) ? JSON.parse(fs.readFileSync(results)).rows : [];
  const all = [...old.filter(({ id }) => !rows.some((row) => row.id === id)), ...rows];
  fs.writeFileSync(results, JSON.stringify({ rows: all.sort((a, b) => (a.id < b.id ? -1 : 1)) }, null, 2));
}

const host = {
  seconds: () => performance.now() / 1000,
  // Here the portable path is the only one, so `mesh.greedy` would repeat `mesh.portable`.
  wants: (at, len) => text(at, len) !== "mesh.greedy" && `wasm.${text(at, len)}`.includes(filter),
  print: (at, len) => console.log(text(at, len)),
  log: (at, len) => console.error(text(at, len)),
  finish: (at, len) => finish(JSON.parse(text(at, len))),
};
const instance = new WebAssembly.Instance(new WebAssembly.Module(fs.readFileSync(file)), { host });
process.exitCode = instance.exports.main(0, 0);
