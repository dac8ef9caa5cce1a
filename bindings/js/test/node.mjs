// The installed package under Node.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import * as THREE from "three";
import { World } from "tilecraft";
import { Tiles } from "tilecraft/three";
import { CHECKOUT, kit, serve, tilecraft } from "./support.mjs";

const host = await serve();
after(host.close);
kit("kit");

const at = (x, y, z) => ({ x, y, z });
const around = (x, y, z, radius) => [{ position: at(x, y, z), radius }];
const down = (x, z) => ({ origin: at(x, 200, z), direction: at(0, -1, 0) });
const kindAt = (world, cell) => world.read((view) => view.cell(cell) && view.kind(view.cell(cell)).name);
const fails = (call, code, message) => assert.rejects(async () => call(), { name: "TilecraftError", code, message });
const program = (text) => execFileSync("node", ["--expose-gc", "--input-type=module", "-e", text], { encoding: "utf8" });

async function meadow() {
  const world = await World.create();
  await world.run("fill -20,-1,-20 19,-1,19 grass\npath main road -10,0 0,0 0,10");
  return world;
}

/** A row of chunks that do not compress, of some 5 MB. */
async function long() {
  if (fs.existsSync("long.tcw")) return;
  const world = await World.create();
  const tiles = ["stone", "sand", "grass", "dirt"].flatMap((kind) => [0, 1, 2, 3].map((turn) => world.view.tile(kind, { turn })));
  let seed = 1;
  const roll = () => (seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) >>> 28;
  for (let chunk = 0; chunk < 12; chunk++) {
    const cell = (n) => at(32 * chunk + (n & 31), (n >> 5) & 31, n >> 10);
    await world.setCells(Array.from({ length: 32 ** 3 }, (_, n) => ({ cell: cell(n), tile: tiles[roll()] })));
  }
  await world.run(`copy 0,0,0 383,31,31\n${Array.from({ length: 15 }, (_, n) => `paste ${384 * (n + 1)},0,0`).join("\n")}`);
  fs.writeFileSync("long.tcw", await world.save());
}

// The aim is 1.5 MB, which it misses. This keeps it from growing.
test("the WebAssembly is under 2.4 MB gzipped", { skip: !!process.env.IS_QUICK }, (t) => {
  const size = gzipSync(fs.readFileSync("node_modules/tilecraft/dist/tilecraft.wasm")).length;
  t.diagnostic(`${size} bytes`);
  assert(size < 2_400_000, `${size} bytes`);
});

test("a drag is one step, and sends only the chunks that it changed", async () => {
  const world = await meadow();
  const [stream, viewers] = [world.stream(), around(0, 0, 0, 80)];
  const all = await stream.settle(viewers);
  assert.deepEqual(stream.update(viewers), { events: [], waiting: 0, isSettled: true });
  const node = world.view.nodeNear(at(1, 0, 9), 2);
  world.beginStep("drag");
  for (const z of [11, 12, 13]) world.moveNode(node, at(0, 0, z));
  await world.endStep();
  assert.match(await kindAt(world, at(0, 0, 13)), /^road/);
  const changed = await stream.settle(viewers);
  assert(changed.length > 0 && changed.length < all.length && changed.every((event) => event.kind === "changed"));
  assert.deepEqual(world.steps(), { undo: ["drag", "script"], redo: [] });
  assert.equal(await world.undo(), true);
  assert.equal(await kindAt(world, at(0, 0, 13)), 0);
  assert.equal(await world.redo(), true);
  world.beginStep("slip");
  world.verb("remove", "main");
  await world.cancelStep();
  assert.deepEqual(world.view.brushes().map((brush) => [brush.name, brush.form]), [["main", "network"]]);
  assert.equal(world.view.edges("main").length, 2);
  assert.equal(world.view.trace("main").flat().some((point) => point.z > 13), true);
});

test("cells, rays, sweeps and routes", async () => {
  const world = await meadow();
  const [{ view }, wall] = [world, { min: at(5, 0, -20), max: at(5, 2, 15) }];
  const stone = view.tile("stone");
  await world.fill(wall, stone);
  assert.deepEqual([...view.cells({ min: at(4, 0, 0), max: at(6, 0, 0) })], [0, stone, 0]);
  assert.deepEqual(view.raycast(down(5.5, 0.5)).position, at(5.5, 3, 0.5));
  assert.equal(view.raycast({ ...down(5.5, 0.5), maxDistance: 10 }), undefined);
  assert.deepEqual(view.surface(at(5.5, 0, 0.5)).cell, at(5, 2, 0));
  const hull = { centre: at(2.5, 1.5, -5), size: at(1, 2, 1), isCapsule: true };
  assert(Math.abs(view.sweep(hull, at(10, 0, 0)).distance - 2) < 0.01);
  assert.equal(view.overlap(hull), undefined);

  const route = await world.navigator({ costs: [{ tag: "road", cost: 0.5 }] }).route(at(2.5, 1, -5.5), at(8.5, 1, -5.5));
  assert(route.cells().some((cell) => cell.z > 15) && route.cost() > 30 && route.isCurrent());
  assert.deepEqual(route.points({ smoothed: true }).at(-1), at(8.5, 0, -5.5));
  assert.deepEqual((await world.dig(down(5.5, -5.5))).cell, at(5, 2, -6));
  assert.equal(route.isCurrent(), false);
  await world.place(down(9.5, 9.5), stone);
  assert.equal(view.cell(at(9, 0, 9)), stone);
  await world.show(at(0, 0, 5), 0);
  assert.equal(view.cell(at(0, 0, 5)), 0);
});

test("an object keeps its properties through a save", async () => {
  const world = await World.open(fs.readFileSync("kit/pack.tcw"));
  const key = await world.createObject("key");
  const properties = {
    label: "\ufeffcoffre à 💎", gold: -(2n ** 62n), weight: 1.5, isOpen: true, key: { reference: key },
    all: { references: [key] }, ["__proto__"]: "only text",
  };
  const id = await world.createObject("chest", { transform: { position: at(1.5, 0, -2) }, properties });
  await world.setObject(id, { properties: { weight: undefined } });
  const again = await World.open(await world.save());
  const [chest] = again.view.objects({ type: "chest" });
  assert.deepEqual(chest.properties, { ...chest.properties, ...properties, weight: 0, x: 1.5 });
  assert.deepEqual(chest.transform, { position: at(1.5, 0, -2), rotation: [0, 0, 0, 1], scale: [1, 1, 1] });
  assert.deepEqual(again.view.objectsIn({ min: at(0, 0, -3), max: at(2, 0, 0) }), [chest]);
  await again.deleteObject(id);
  assert.equal(again.view.object(id), undefined);
});

test("bad input is an error that names it, and changes nothing", async () => {
  const world = await meadow();
  const { view } = world;
  await fails(() => view.cell(at(0.5, 0, 0)), "invalidArgument", /`cell.x` must be an integer .* not 0.5/);
  await fails(() => view.cell([0, 0, 0]), "invalidArgument", /must be { x, y, z }, not an array/);
  await fails(() => view.cell({ x: 0, z: 0 }), "invalidArgument", /`cell.y`/);
  await fails(() => view.cell(at(0, 0, 0), "roof"), "invalidArgument", /one of body, floor/);
  await fails(() => view.raycast(down(NaN, 0)), "invalidArgument", /origin/);
  await fails(() => view.cells({ min: at(0, 0, 0), max: at(1e6, 1e6, 1e6) }), "refused", /no memory/);
  await fails(() => world.stream({ noSolid: true }), "invalidArgument", /noSolids.* not "noSolid"/);
  await fails(() => world.verb("rename", "main", "a\0b"), "invalidArgument", /zero/);
  await fails(() => world.run("remove main\nfill 0,0,0 1,1,1 cheese"), "refused", /line 2.*cheese/);
  assert.equal(view.brushes().length, 1);
  await fails(() => World.open(new Uint8Array(100)), "file", /./);
  await fails(() => World.open(fs.readFileSync("kit/level.tcw")), "file", /set.toml.*pack/);
  await fails(() => World.open("kit/pack.tcw"), "invalidArgument", /give its bytes/);
  await fails(() => World.open(`${host.url}gone.tcw?sig=secret`), "file", /^(?!.*secret).*gone.tcw.*404/);
  await fails(() => World.open(`${host.url}kit/pack.tcw`, { memoryCap: -1 }), "invalidArgument", /options.memoryCap/);
  const stream = world.stream();
  world.free();
  world.free();
  await fails(() => view.brushes(), "badHandle", /freed/);
  await fails(() => stream.update([]), "badHandle", /freed/);
});

test("a host gives a pack, or a world with its tileset and art beside it", async () => {
  for (const file of ["pack", "level"]) {
    const world = await World.open(`${host.url}kit/${file}.tcw`);
    assert.deepEqual(world.problems(), []);
    const [sail] = world.model(world.view.tile("sail"));
    const { pixels, width } = world.texture(world.material(sail.material).texture);
    assert.deepEqual([sail.indices.length, width, ...pixels.subarray(0, 4)], [3, 2, 255, 0, 0, 255]);
    await world.verb("move-node", "main", "30,5", "33,5");
    fs.writeFileSync("saved.tcw", await world.save({ pack: true }));
    assert.match(tilecraft(["dump", "saved.tcw", "--region", "33,0,5", "33,0,5"]), /road/);
    assert.deepEqual((await World.open(fs.readFileSync("saved.tcw"))).problems(), []);
  }
  kit("broken");
  fs.rmSync("broken/the art/sail.obj");
  assert.match((await World.open(`${host.url}broken/level.tcw`)).problems().join(), /sail.obj.*404/);
});

test("only what is near is fetched, and edits wait their turn", async () => {
  await long();
  const [world, size] = [await World.open(`${host.url}long.tcw`), fs.statSync("long.tcw").size];
  const events = await world.stream({ noMeshes: true, noSolids: true }).settle(around(3000, 0, 0, 40));
  assert(events.length > 0 && host.sent["long.tcw"] < size / 5, `${host.sent["long.tcw"]} of ${size}`);
  await fails(() => world.view.cell(at(1000, 0, 0)), "pending", /./);
  const [snow, far] = [world.view.tile("snow"), at(5000, 5, 5)];
  const edits = [world.setCells([{ cell: far, tile: snow }]), world.run("fill 0,cheese"), world.run("fill 0,40,0 0,40,0 snow")];
  assert.deepEqual((await Promise.allSettled(edits)).map((own) => own.status), ["fulfilled", "rejected", "fulfilled"]);
  assert.deepEqual(world.steps().undo, ["script", "set"]);
  const requests = host.requests;
  const again = await World.open(await world.save());
  assert(host.requests - requests < 10);
  assert.deepEqual([again.view.cell(far), again.view.cell(at(5000, 5, 6)) > 0], [again.view.tile("snow"), true]);
});

test("a savegame holds the changes alone, and a small cache forgets", async () => {
  await long();
  host.sent = {};
  const [url, cell] = [`${host.url}long.tcw`, at(700, 1, 1)];
  const world = await World.open(url, { game: true, cache: 0, memoryCap: 1 });
  await world.setCells([{ cell, tile: world.view.tile("snow") }]);
  const savegame = await world.save();
  assert(savegame.length < 20_000 && host.sent["long.tcw"] < 500_000);
  assert.equal(await kindAt(await World.open(url, { savegame }), cell), "snow");
  for (let x = 1000; x < 6000; x += 32) await kindAt(world, at(x, 0, 0));
  const requests = host.requests;
  await kindAt(world, at(1000, 0, 0));
  assert(host.requests > requests);
});

test("a world opens by place, and so does a game in it", async () => {
  const [url, far] = [`${host.url}kit/pack.tcw`, at(33, 0, 5)];
  const world = await World.open(url, { byPlace: true, game: true });
  await world.verb("move-node", "main", "30,5", "33,5");
  const resumed = await World.open(url, { byPlace: true, savegame: await world.save() });
  assert.match(await kindAt(resumed, far), /^road/);
  await resumed.loadAll();
  assert.equal(resumed.view.brushes().length, 1);
});

test("a host that fails is an error and never an empty chunk, and one without ranges works", async () => {
  await long();
  const world = await World.open(`${host.url}long.tcw`);
  const [stream, viewers] = [world.stream({ noMeshes: true, noSolids: true }), around(2000, 0, 0, 20)];
  host.isDown = true;
  const failed = await stream.settle(viewers);
  assert(failed.length > 0 && failed.every((event) => event.kind === "failed" && /long.tcw.*403/.test(event.error)));
  await fails(() => world.run("erase 4000,0,0 4000,0,0"), "file", /403/);
  await fails(() => world.save(), "file", /403/);
  Object.assign(host, { isDown: false, hasRanges: false });
  stream.retry();
  assert((await stream.settle(viewers)).every((event) => event.kind === "entered"));
  assert.equal(stream.readiness({ min: at(2000, 0, 0), max: at(2000, 0, 0) }), "ready");
  await world.run("erase 4000,0,0 4000,0,0");
  host.hasRanges = true;
});

function settle(tiles, camera) {
  while (!tiles.update(camera, {}).isSettled);
  const drawn = [];
  tiles.updateMatrixWorld();
  tiles.traverseVisible((mesh) => {
    for (let index = 0; mesh.isMesh && index < mesh.count; index++) {
      const matrix = new THREE.Matrix4();
      if (mesh.isInstancedMesh) mesh.getMatrixAt(index, matrix);
      const numbers = matrix.premultiply(mesh.matrixWorld).elements.map((own) => Math.round(own * 100) + 0);
      drawn.push(`${mesh.isInstancedMesh ? "instance" : "mesh"} ${mesh.geometry.index.count} ${numbers}`);
    }
  });
  return drawn.sort();
}

test("three.js has after edits and a journey what it would have afresh", async () => {
  const world = await World.open(fs.readFileSync("kit/pack.tcw"));
  const [tiles, camera] = [new Tiles(world, { radius: 60 }), new THREE.PerspectiveCamera()];
  const first = settle(tiles, camera);
  const door = tiles.mover(at(4, 0, 0), "wallZ");
  await world.run("area woods woods --rect -40,-8 39,-3\nmove-node main 30,5 36,1");
  assert.notDeepEqual(settle(tiles, camera), first);
  assert.deepEqual(settle(tiles, camera), settle(new Tiles(world, { radius: 60 }), camera));
  assert.equal(tiles.mover(at(4, 0, 0), "wallZ"), door);
  assert.deepEqual(door.getWorldPosition(new THREE.Vector3()).toArray(), [4.5, 0, 0.5]);
  await world.undo();
  assert.deepEqual(settle(tiles, camera), first);
  camera.position.x = 1000;
  assert.deepEqual([settle(tiles, camera), tiles.children, tiles.mover(at(4, 0, 0), "wallZ")], [[], [], undefined]);
  tiles.position.x = 1000;
  assert.equal(settle(tiles, camera).length, first.length);
  assert.equal(tiles.model(world.view.tile("sail")).children[0].material.map.image.width, 2);
  tiles.dispose();
});

test("three.js draws far chunks, whose instances shrink with distance", async () => {
  const world = await World.create();
  await world.run("fill 0,0,0 639,0,63 grass\narea woods forest --rect 0,0 639,63");
  const [tiles, camera] = [new Tiles(world, { radius: 32, horizon: 600 }), new THREE.PerspectiveCamera()];
  const instances = settle(tiles, camera).filter((own) => own.startsWith("instance"));
  const along = instances.map((own) => Number(own.split(",")[12]) / 100);
  const count = (from) => along.filter((x) => x >= from && x < from + 64).length;
  assert(count(0) > count(400) && count(400) > 0, `${count(0)} near and ${count(400)} far`);
});

test("what is forgotten is freed", () => {
  const freed = program(`import { World } from "tilecraft";
    import { tcWorldInfo } from "./node_modules/tilecraft/dist/native.g.js";
    const [handle, view] = [(await World.create()).handle, (await World.create()).view];
    for (let round = 0; round < 5; round++) await new Promise((done) => (gc(), setTimeout(done, 10)));
    try { tcWorldInfo(handle) } catch (error) { console.log(error.code, view.brushes()) }`);
  assert.equal(freed, "badHandle []\n");
});

test("a panic is an error, for the call, for those that wait and for all later ones", () => {
  const said = program(`import { World } from "tilecraft";
    const [world, code] = [await World.create(), (error) => console.log(error.code, /negative/.test(error.message))];
    globalThis.fetch = () => new Promise(() => {});
    const opening = World.open("http://127.0.0.1/never.tcw").catch(code);
    await new Promise((done) => setTimeout(done));
    performance.now = () => -1;
    try { world.stream().update([]) } catch (error) { code(error) }
    await opening;
    await world.undo().catch(code);
    process.exit();`);
  assert.equal(said, "panic true\n".repeat(3));
});

test("the manual's program for Node runs", () => {
  const page = fs.readFileSync(`${CHECKOUT}/docs/javascript.md`, "utf8");
  assert.match(program(/```js\n(import \{ readFile[^]*?)```/.exec(page)[1]), /^\d+ chunks changed\n$/);
  assert.match(tilecraft(["trace", "edited.tcw", "main"]), /\S/);
});
