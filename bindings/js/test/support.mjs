// A static host, and worlds that the command makes.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";

export const { TILECRAFT, CHECKOUT } = process.env;
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm" };

export function tilecraft(words, input) {
  return execFileSync(TILECRAFT, words, { input, encoding: "utf8", stdio: "pipe" });
}

/** Serves the project's folder. `sent` counts the bytes of each file. Set `isDown` or `hasRanges` at any time. */
export async function serve() {
  const host = { sent: {}, requests: 0, isDown: false, hasRanges: true };
  const server = http.createServer((request, response) => {
    const name = decodeURIComponent(new URL(request.url, "http://localhost").pathname).slice(1).replace(/(^|\/)$/, "$1index.html");
    host.requests++;
    if (host.isDown) return response.writeHead(403).end();
    if (name.includes("..") || !fs.existsSync(name)) return response.writeHead(404).end();
    const size = fs.statSync(name).size;
    const range = host.hasRanges ? /^bytes=(\d+)-(\d+)$/.exec(request.headers.range) : null;
    const [start, end] = range ? [+range[1], Math.min(+range[2], size - 1)] : [0, size - 1];
    host.sent[name] = (host.sent[name] ?? 0) + end + 1 - start;
    if (range) response.setHeader("Content-Range", `bytes ${start}-${end}/${size}`);
    response.writeHead(range ? 206 : 200, { "Content-Type": TYPES[path.extname(name)] ?? "application/octet-stream" });
    fs.createReadStream(name, { start, end }).pipe(response);
  });
  await new Promise((done) => server.listen(0, "127.0.0.1", done));
  return Object.assign(host, { url: `http://127.0.0.1:${server.address().port}/`, close: () => server.close().closeAllConnections() });
}

/** Makes `FOLDER/level.tcw`, with its tileset and art in a folder beside it, and `FOLDER/pack.tcw`. */
export function kit(folder) {
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(`${folder}/the art`, { recursive: true });
  // Two red pixels over two blue ones.
  const png = "iVBORw0KGgoAAAANSUhEUgAAAAIAAAACCAIAAAD91JpzAAAAEUlEQVR4nGP4z8AARAxg8j8AG/ID/fPnS7EAAAAASUVORK5CYII=";
  const files = {
    "flag.png": Buffer.from(png, "base64"),
    "sail.mtl": "newmtl cloth\nKd 1 1 1\nmap_Kd flag.png\n",
    "sail.obj": "mtllib sail.mtl\nv -.5 0 0\nv .5 0 0\nv -.5 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl cloth\nf 1/1 2/2 3/3\n",
    "set.toml": `extends = "starter"
      kinds = { flag = { texture = "flag.png" }, sail = { model = "sail.obj" } }
      [objects.key]
      [objects.chest]
      properties = { label = "", gold = 0, weight = 0.0, isOpen = false, __proto__ = "" }
      links = { key = "reference", all = "references" }`,
  };
  for (const [name, content] of Object.entries(files)) fs.writeFileSync(`${folder}/the art/${name}`, content);
  const script = `fill -40,-1,-8 39,-1,7 grass\nfill 0,0,0 0,0,0 flag\nfill 2,0,0 2,0,0 sail\nfill -2,0,0 -2,0,0 sail --mirror x
    fill 4,0,0 4,0,0 wall.secret\npath main road -30,5 30,5`;
  tilecraft(["new", `${folder}/level.tcw`, "--tileset", `${folder}/the art/set.toml`]);
  tilecraft(["edit", `${folder}/level.tcw`, "--script", "-"], script);
  tilecraft(["pack", `${folder}/level.tcw`, `${folder}/pack.tcw`]);
}
