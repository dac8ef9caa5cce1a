// Plays the scene that every binding plays. `bindings/scene/README.md` has its steps and checksums.

import { World } from "tilecraft";

function mix(sum, word) {
  const mixed = Math.imul(sum ^ word, 0x9e3779b1);
  return (((mixed << 15) | (mixed >>> 17)) + 1) >>> 0;
}

const words = (sum, all) => all.reduce(mix, sum);
const bits = (sum, all) => words(sum, new Uint32Array(all.buffer, all.byteOffset, all.byteLength / 4));
const floats = (sum, all) => bits(sum, new Float32Array(all));
const xyz = ({ x, y, z }) => [x, y, z];
const total = (all) => all.reduce((a, b) => (a + b) >>> 0, 0);

class Player {
  chunks = new Map();
  models = new Map();
  viewers = [];

  constructor(world) {
    [this.world, this.stream] = [world, world.stream({ ambientOcclusion: true })];
  }

  meshes(meshes) {
    return meshes.reduce((sum, { positions, normals, uvs, colours, indices, material }) => {
      const { colour, texture } = this.world.material(material);
      sum = floats([positions, normals, uvs, colours, indices].reduce(bits, sum), colour);
      return texture === 0 ? sum : bits(sum, this.world.texture(texture).pixels);
    }, 0);
  }

  instances(batches, level) {
    const sums = batches.flatMap(({ model, matrices, count }) => {
      const [name, length] = [`${model} ${level}`, matrices.length / count];
      if (!this.models.has(name)) this.models.set(name, this.meshes(this.world.model(model, level)));
      const one = (_, index) => bits(mix(0, this.models.get(name)), matrices.subarray(index * length, (index + 1) * length));
      return Array.from({ length: count }, one);
    });
    return total(sums);
  }

  chunk(key, { origin, level, meshes, batches, solids, movers, objects }) {
    const solid = (sum, { boxes, wedges, positions, indices }) => [boxes, wedges, positions, indices].reduce(bits, sum);
    let sum = floats(words(0, [...xyz(key), key.farLevel]), xyz(origin));
    sum = solid(words(sum, [this.meshes(meshes), this.instances(batches, level)]), solids);
    for (const own of movers) {
      sum = floats(words(sum, [...xyz(own.cell), own.tile]), own.position);
      sum = solid(mix(sum, this.instances(own.batches, level)), own.solids);
    }
    const object = ({ transform, name }) =>
      words(floats(0, [...xyz(transform.position), ...transform.rotation]), new TextEncoder().encode(name));
    return mix(sum, total(objects.map(object)));
  }

  /** Gives the checksum of the answer. */
  async step(line, verb, numbers) {
    const { world } = this;
    const point = (at) => world.view.cellCentre({ x: numbers[at], y: numbers[at + 1], z: numbers[at + 2] });
    if (verb === "look") {
      const [radius, horizon] = numbers.slice(3);
      this.viewers = [{ position: point(0), radius, horizon, sight: horizon > 0 ? "horizon" : "sphere" }];
    } else if (verb === "ray") {
      const [origin, to] = [point(0), point(3)];
      const direction = { x: to.x - origin.x, y: to.y - origin.y, z: to.z - origin.z };
      const hit = await world.read((view) => view.raycast({ origin, direction }));
      return words(floats(0, [...xyz(hit.position), ...xyz(hit.normal)]), [...xyz(hit.cell), hit.tile]);
    } else if (verb === "route") {
      const route = await world.navigator().route(point(0), point(3));
      return floats(0, route.points({ smoothed: true }).flatMap(xyz));
    } else if (verb !== "open") {
      await (verb === "undo" || verb === "redo" ? world[verb]() : world.run(line));
    }
    return 0;
  }
}

/** Gives what is to be printed, and the time by `clock` since the last `open` that went into steps and settling. */
export async function play(source, steps, clock = () => performance.now()) {
  let [player, printed, spent] = [undefined, "", 0];
  for (const line of steps.trimEnd().split(/\r?\n/)) {
    const [verb, ...rest] = line.split(" ");
    const numbers = rest.map(Number);
    if (verb === "open") {
      const [leftHanded, zUp, clockwise, matrixRows] = numbers.slice(1).map(Boolean);
      [player?.stream, player?.world].forEach((own) => own?.free());
      player = new Player(await World.open(source, { space: { scale: numbers[0], leftHanded, zUp, clockwise, matrixRows } }));
      spent = 0;
    }
    const start = clock();
    const [answer, events] = [await player.step(line, verb, numbers), await player.stream.settle(player.viewers)];
    spent += clock() - start;
    for (const { kind, key, chunk, error } of events) {
      if (kind === "failed") throw new Error(error);
      if (kind === "left") player.chunks.delete(JSON.stringify(key));
      else player.chunks.set(JSON.stringify(key), player.chunk(key, chunk));
    }
    printed += `${player.chunks.size} ${total([...player.chunks.values()])} ${answer}\n`;
  }
  return { printed, spent };
}
