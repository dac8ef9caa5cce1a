// Tests the built site in headless Chromium: node browser.cjs SITE TILECRAFT OUT_FOLDER [FILTER]

const assert = require("node:assert/strict");
const { execFileSync, spawn } = require("node:child_process");
const crypto = require("node:crypto");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { chromium } = require("playwright-core");
const { writeKit, writeMap } = require("./art.cjs");
const { Editor } = require("./page.cjs");

const [site, command, out] = process.argv.slice(2, 5).map((argument) => path.resolve(argument));
const filter = process.argv[5] ?? "";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
const LEVEL = "fill -16,-2,-16 15,-1,15 grass\npath main road -10,0 0,0 0,10\npath far road 10,0 10,-10\n";
const CURVED = `fill 0,0,0 47,3,35 grass.smooth
area knoll hill --circle 36,10 10 --rise 8
area pond lake --circle 8,29 4
path brook river.curved 14,2 19,17 9,27
path line rail.curved 2,13 24,11 46,8
path main street.curved 16,33 28,24 45,30
branch main 28,24 25,3
area wood woods --circle 38,18 6
`;

function tilecraft(words, input) {
  return execFileSync(command, words, { cwd: out, input, encoding: "utf8", stdio: ["pipe", "pipe", "ignore"] });
}

function makeWorld(name, script, ...options) {
  tilecraft(["new", name, ...options]);
  tilecraft(["edit", name, "--script", "-"], script);
  return path.join(out, name);
}

const kindAt = (world, cell) => tilecraft(["dump", world, "--region", cell, cell]).split("\t")[4] ?? "";
const isGreen = ([red, green, blue]) => green > red + 15 && green > blue + 40;

// Serves the site, and under /worlds the tests' own files, with ranges. `sent` counts each file's bytes.
// A path that begins /quirk-NAME is served as some host would.
function serve() {
  const sent = {};
  let asked = 0;
  const server = http.createServer((request, response) => {
    const url = new URL(request.url, "http://localhost");
    const [, quirk, rest] = /^(?:\/quirk-(\w+))?(.*)$/.exec(decodeURIComponent(url.pathname));
    const name = rest.replace(/\/$/, "/index.html");
    if (quirk === "moved") return response.writeHead(301, { Location: encodeURI(name) }).end();
    if (quirk === "signed" && url.search !== "?sig=demo") return response.writeHead(403).end();
    if (quirk === "busy" && ++asked % 3 === 1) return response.writeHead(429, { "Retry-After": 1 }).end();
    if (quirk === "norange") delete request.headers.range;
    if (quirk === "weak") response.setHeader("ETag", ++asked % 2 ? 'W/"1"' : '"1"');
    const file = name.startsWith("/worlds/") ? path.join(out, name.slice(8)) : path.join(site, name);
    if (!fs.existsSync(file)) return response.writeHead(404).end();
    const [whole, range] = [fs.readFileSync(file), /^bytes=(\d+)-(\d+)$/.exec(request.headers.range)];
    if (range && quirk === "capped") range[2] = Math.min(range[2], +range[1] + 199);
    const part = range ? whole.subarray(+range[1], +range[2] + 1) : whole;
    sent[name] = (sent[name] ?? 0) + part.length;
    if (range) response.setHeader("Content-Range", `bytes ${range[1]}-${+range[1] + part.length - 1}/${whole.length}`);
    response.writeHead(range ? 206 : 200, { "Content-Type": TYPES[path.extname(file)] ?? "application/octet-stream" });
    response.end(part);
  });
  return new Promise((done) => server.listen(0, "127.0.0.1", () => done({ server, sent })));
}

// Drags the corner of LEVEL's road half way to the other road, and gives where that is on the screen.
async function dragCorner(editor, whileHeld = async () => {}) {
  const [from, far] = [await editor.find("node 0,0"), await editor.find("node 10,0")];
  const to = [0, 1].map((axis) => (from[axis] + far[axis]) / 2);
  await editor.page.mouse.move(...from);
  await editor.page.mouse.down();
  await editor.page.mouse.move(...to, { steps: 2 });
  await editor.sees("node 5,0");
  await whileHeld();
  await editor.page.mouse.up();
  await editor.settle();
}

// Waits for an autosave, with this text in it if any is given.
function autosaved(editor, text = "") {
  return editor.until(async (text) => {
    const ask = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
    const store = (await ask(indexedDB.open("tilecraft"))).transaction("autosaves").objectStore("autosaves");
    return (await ask(store.getAll())).some((save) => save instanceof Uint8Array && new TextDecoder().decode(save).includes(text));
  }, text);
}

// Gives [the process, the URL with its token].
async function serveLive(world, port) {
  const server = spawn(command, ["serve", world, "--listen", `127.0.0.1:${port}`], { stdio: ["ignore", "pipe", "ignore"] });
  return [server, await new Promise((done) => server.stdout.once("data", (text) => done(/ws:\S+/.exec(text)[0])))];
}

const tests = {
  async "a corner is dragged, undone, downloaded and opened again"(open) {
    makeWorld("level.tcw", LEVEL);
    const editor = await open("?world=worlds/level.tcw");
    const [from, far] = [await editor.find("node 0,0"), await editor.find("node 10,0")];
    const between = [0, 1].map((axis) => from[axis] * 0.8 + far[axis] * 0.2);
    assert(isGreen(await editor.colour(between)));
    await dragCorner(editor);
    await editor.press("i");
    assert(!isGreen(await editor.colour(between)), "the road is drawn where it now is");
    await editor.shot("dragged");
    await editor.press("Control+z");
    assert(isGreen(await editor.colour(between)));
    await editor.click("Redo");

    fs.rmSync(path.join(out, "level.tcw"), { force: true });
    const saved = await editor.download(() => editor.press("Control+s"));
    assert.deepEqual([kindAt(saved, "2,0,0"), kindAt(saved, "15,-2,15")], ["road.straight", "grass"]);
    await editor.click("File");
    await editor.click("New…");
    await editor.click("Create");
    assert(!(await editor.names()).includes("node 5,0"));
    const [chooser] = await Promise.all([editor.page.waitForEvent("filechooser"), editor.page.keyboard.press("Control+o")]);
    await chooser.setFiles(saved);
    await editor.sees("node 5,0");
    await editor.settle();

    await editor.click("File");
    await editor.click("New…");
    await editor.click("Create");
    await editor.click("File");
    await editor.click("Open the last download");
    await editor.find("node 5,0");

    await editor.click("File");
    await editor.click("Export");
    await editor.click("glTF scene");
    const scene = await editor.download(() => editor.click("OK"));
    assert.equal(fs.readFileSync(scene).toString("latin1", 0, 4), "glTF");
    await editor.close();
  },

  async "curves, rivers and hills have the checksum that they have natively"(open) {
    tilecraft(["export", makeWorld("curved.tcw", CURVED), "native.glb"]);
    const editor = await open("?world=worlds/curved.tcw", true);
    await editor.sees("Layer knoll");
    await editor.settle();
    for (const control of ["File", "Export", "glTF scene"]) await editor.click(control);
    const scene = await editor.download(() => editor.click("OK"));
    // It covers every vertex and where each node stands. The order of the JSON's keys differs between the two builds.
    const checksum = (file) => {
      const bytes = fs.readFileSync(file);
      const end = 20 + bytes.readUInt32LE(12);
      const places = JSON.parse(bytes.subarray(20, end)).nodes.map((node) => [node.name, node.mesh, node.translation]);
      return crypto.createHash("sha256").update(bytes.subarray(end)).update(JSON.stringify(places)).digest("hex");
    };
    assert.equal(checksum(scene), checksum(path.join(out, "native.glb")));
    await editor.close();
  },

  async "the valley opens"(open) {
    // A software GPU takes long over the far hills, so this waits only for the road.
    const editor = await open("", true);
    await editor.sees("node 276,443");
    const [x, y] = await editor.find("node 276,443");
    for (let tries = 0; !isGreen(await editor.colour([x + 30, y + 40])); tries++) assert(tries < 200);
    await editor.shot("valley");
    await editor.close();
  },

  async "the dungeon is walked"(open) {
    const editor = await open("?sample=dungeon");
    await editor.sees("Layer treasury");
    await editor.click("Play");
    await editor.sees("At 3,0,14, facing north");
    await editor.press("w");
    await editor.sees("At 3,0,13, facing north");
    await editor.shot("walking");
    await editor.press("Escape");
    await editor.find("Play");
    await editor.close();
  },

  async "a changed key is kept, and the browser does not act on it"(open) {
    makeWorld("keys.tcw", LEVEL);
    const editor = await open("?world=worlds/keys.tcw");
    await editor.press("F1");
    await editor.click("Key 1 of Undo");
    await editor.press("Control+u");
    await editor.close();

    const next = await open("?world=worlds/keys.tcw");
    await dragCorner(next);
    await next.page.evaluate(() => {
      window.events = {};
      window.addEventListener("keydown", (event) => (events[event.key] = event), { capture: true });
    });
    await next.press("Control+z");
    await next.find("node 5,0");
    await next.press("Control+u");
    await next.find("node 0,0");
    for (const keys of ["Control+d", "Control+c", "F1"]) await next.press(keys);
    const taken = await next.page.evaluate(() => Object.keys(events).filter((key) => events[key].defaultPrevented));
    assert.deepEqual(taken, ["u", "d", "F1"]);
    await next.close();
  },

  async "a world streams by ranges, and a missing one is told"(open, sent) {
    // Far from the middle, cells that do not compress.
    let seed = 1;
    const random = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
    const place = () => `${(random(2) ? 1 : -1) * (4000 + random(4000))},-1,${random(8000) - 4000}`;
    const specks = Array.from({ length: 12000 }, place).map((cell) => `fill ${cell} ${cell} stone\n`);
    const corners = "fill -8001,-1,-4001 -8001,-1,-4001 stone\nfill 8000,-1,4000 8000,-1,4000 stone\n";
    const size = fs.statSync(makeWorld("wide.tcw", LEVEL + corners + specks.join(""))).size;
    const editor = await open("?world=worlds/wide.tcw");
    const [a, b] = [await editor.find("node -10,0"), await editor.find("node 0,10")];
    assert(isGreen(await editor.colour([(a[0] + b[0]) / 2, (a[1] + b[1]) / 2])));
    console.log(`    fetched ${sent["/worlds/wide.tcw"]} of ${size} bytes`);
    assert(sent["/worlds/wide.tcw"] < size * 0.8);
    await editor.close();

    const lost = await open("?world=worlds/missing.tcw");
    await lost.sees("missing.tcw: cannot fetch: the server answered 404");
    await lost.close();
  },

  async "a world and its tileset come from hosts with quirks"(open) {
    fs.writeFileSync(path.join(out, "quirks.toml"), 'extends = "starter"\n');
    makeWorld("café x.tcw", LEVEL, "--tileset", "quirks.toml");
    for (const quirk of ["norange", "moved", "signed", "busy", "weak", "capped"]) {
      const editor = await open(`?world=${encodeURIComponent(`quirk-${quirk}/worlds/café x.tcw?sig=demo`)}`);
      await editor.find("node 0,10");
      await editor.close();
    }
  },

  async "a dropped file is imported, and a closed tab's work is recovered"(open) {
    makeWorld("kept.tcw", LEVEL);
    tilecraft(["export", makeWorld("tower.tcw", "fill 0,0,0 1,6,1 stone"), "tower.vox"]);
    const editor = await open("?world=worlds/kept.tcw");
    await dragCorner(editor);
    await editor.page.evaluate((bytes) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], "tower.vox"));
      document.getElementById("editor").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }, [...fs.readFileSync(path.join(out, "tower.vox"))]);
    await editor.sees("Import tower.vox");
    await editor.settle();
    await editor.click("Add to this world");
    await editor.sees("2 × 7 × 2 cells");
    await autosaved(editor);
    await editor.close();

    const next = await open("?sample=dungeon");
    await next.sees("Unsaved work was found");
    await next.click("Recover");
    await next.sees("node 5,0");
    await next.close();
  },

  async "a kit's folder is dropped and drawn with, and its art is recovered, downloaded and served"(open) {
    makeWorld("plain.tcw", LEVEL);
    const editor = await open("?world=worlds/plain.tcw");
    await editor.drop([writeKit(path.join(out, "town"))]);
    await editor.sees("a kit of 3 models");
    await editor.settle();
    for (const control of ["New world", "New style in the kit", "Road or street"]) await editor.click(control);
    await editor.carry("Piece 2", "Add to straight");
    for (const x of [450, 650]) {
      await editor.page.mouse.click(x, 240);
      await editor.settle();
    }
    await editor.press("Enter");
    const showsRoad = async (editor) => {
      await editor.sees("Layer street");
      await editor.settle();
      await editor.click("Tiles");
      const [x, y] = await editor.find("2.straight");
      const [red, green, blue] = await editor.colour([x, y - 7]);
      assert(red > 3 * green && red > 3 * blue, "the road's piece has its model and its texture");
    };
    await showsRoad(editor);
    await editor.shot("kit");
    await autosaved(editor, "brush.edge");
    await editor.close();

    const next = await open("?sample=dungeon");
    await next.sees("Unsaved work was found");
    await next.click("Recover");
    await showsRoad(next);
    const saved = await next.download(() => next.press("Control+s"));
    await next.close();

    fs.rmSync(path.join(out, "town"), { recursive: true });
    const [server, url] = await serveLive(saved, 0);
    try {
      const guest = await open(`?world=${encodeURIComponent(url)}`);
      await guest.sees("Live");
      await showsRoad(guest);
      await guest.close();
    } finally {
      server.kill();
    }
  },

  async "a Tiled map is dropped with its tileset and its image"(open) {
    const editor = await open("?sample=dungeon");
    await editor.drop(writeMap(path.join(out, "map")));
    await editor.sees("Import one.tmx");
    await editor.settle();
    await editor.click("As a new world");
    await editor.shot("map");
    const [red, green] = await editor.colour([560, 350]);
    assert(red > 2 * green, "the tiles have their image");
    await editor.close();
  },

  async "a world from a URL keeps its tileset through a download and a closed tab"(open) {
    fs.writeFileSync(path.join(out, "set.toml"), 'extends = "starter"\n[kinds.moss]\ncolour = "#30a030"\n');
    makeWorld("mossy.tcw", LEVEL.replace("grass", "moss"), "--tileset", "set.toml");
    const showsMoss = async (editor) => {
      const [a, b] = [await editor.find("node -10,0"), await editor.find("node 0,10")];
      assert(isGreen(await editor.colour([(a[0] + b[0]) / 2, (a[1] + b[1]) / 2])), "the ground is no placeholder");
    };
    const editor = await open("?world=worlds/mossy.tcw");
    await Promise.all([editor.page.waitForEvent("download"), editor.press("Control+s")]);
    await dragCorner(editor);
    await autosaved(editor);
    await editor.close();

    const next = await open("?sample=dungeon");
    await next.sees("Unsaved work was found");
    await next.click("Discard");
    await next.click("File");
    await next.click("Recover unsaved work…");
    await next.click("Recover");
    await next.sees("node 5,0");
    await next.settle();
    await showsMoss(next);
    await next.click("File");
    await next.click("Open the last download");
    await next.click("Don't save");
    await next.sees("node 0,0");
    await next.settle();
    await showsMoss(next);
    await next.close();
  },

  async "a live world is joined, and its server gets the edits, also with a new token"(open) {
    const world = makeWorld("live.tcw", LEVEL);
    let [server, url] = await serveLive(world, 0);
    try {
      const editor = await open(`?name=Ada&world=${encodeURIComponent(url)}`);
      await editor.sees("Live");
      await dragCorner(editor);
      await editor.until(() => !document.title.startsWith("•"));
      assert.equal(kindAt(world, "2,0,0"), "road.straight");

      await new Promise((done) => server.once("exit", done).kill());
      await editor.sees("Reconnecting");
      await editor.press("Control+z");
      [server, url] = await serveLive(world, new URL(url).port);
      await editor.sees("Join the server again");
      await editor.settle();
      await editor.page.keyboard.type(url);
      await editor.click("Join");
      await editor.until(() => !document.title.startsWith("•"));
      assert.equal(kindAt(world, "2,0,0"), "");
      await editor.close();
    } finally {
      server.kill();
    }
  },
};

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const places = process.env.PATH.split(path.delimiter).flatMap((folder) => names.map((name) => path.join(folder, name)));
  return process.env.CHROMIUM ?? places.find(fs.existsSync) ?? assert.fail("put chromium on PATH, or its path in CHROMIUM");
}

(async () => {
  fs.rmSync(out, { recursive: true, force: true });
  fs.mkdirSync(out, { recursive: true });
  const { server, sent } = await serve();
  const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"];
  const browser = await chromium.launch({ executablePath: findChromium(), args });
  for (const [name, test] of Object.entries(tests).filter(([name]) => name.includes(filter))) {
    const context = await browser.newContext({ viewport: { width: 1100, height: 660 } });
    try {
      const home = `http://127.0.0.1:${server.address().port}/`;
      await test((query, evenIfBusy) => Editor.open(context, home + query, out, evenIfBusy), sent);
      console.log(`ok: ${name}`);
    } catch (error) {
      console.log(`FAILED: ${name}\n`, error);
      await context.pages().at(-1)?.screenshot({ path: path.join(out, "failed.png") });
      process.exitCode = 1;
    }
    await context.close();
  }
  await browser.close();
  server.close();
})();
