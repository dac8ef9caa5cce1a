// Draws a world with three.js.

import * as THREE from "three";
import type { Budget, Cell, Chunk, Event, Frame, Given, Key, Mover, Slot, Stream, StreamOptions } from "../index.js";
import type { Tile, Viewer, World } from "../index.js";
import { Art, type MakeMaterial, geometryOf, remembered, shaded } from "./art.js";
import { Crowd } from "./crowd.js";

export type { MakeMaterial };

/** How a world is drawn. Distances are in its own units. */
export interface TilesOptions {
  /** How far around the camera all is drawn as it is; 160 by default. */
  radius?: number;
  /** How far beyond that a coarser world is drawn. By default, none is. */
  horizon?: number;
  /** What the stream makes. By default it darkens corners, and leaves solids out. */
  stream?: Given<Omit<StreamOptions, "noThreads">>;
  /** Changes or replaces each material as it is made. */
  material?: MakeMaterial;
  /** Hears of each chunk, model and texture that failed. By default they go to the console. */
  onError?: (message: string) => void;
}

/** The chunks of a square of this many each way share their draw calls for instances. */
const CROWD = 4;

class ChunkNode extends THREE.Group {
  meshes: THREE.Mesh[] = [];
  crowds = new Set<Crowd>();
  movers = new Map<string, THREE.Group>();
}

const placeName = ({ x, y, z }: Cell, slot: Slot) => `${x},${y},${z} ${slot}`;

/** A world in a scene. Add it to one, and call `update` before each frame. The world must have the default `space`. */
export class Tiles extends THREE.Group {
  /** For `readiness` and `retry`. Leave its updates to this. */
  readonly stream: Stream;
  radius: number;
  horizon: number | undefined;

  readonly #art: Art;
  readonly #onError: (message: string) => void;
  readonly #chunks = new Map<string, ChunkNode>();
  readonly #crowds = new Map<string, Crowd>();
  readonly #movers = new Map<string, THREE.Group>();
  readonly #stale = new Set<Crowd>();
  readonly #eye = new THREE.Vector3();

  constructor(
    readonly world: World,
    { radius = 160, horizon, stream, material, onError = console.error }: TilesOptions = {},
  ) {
    super();
    this.stream = world.stream({ ambientOcclusion: true, noSolids: true, ...stream });
    [this.radius, this.horizon, this.#art, this.#onError] = [radius, horizon, new Art(world, material), onError];
    world.problems().forEach((problem) => onError(problem));
  }

  /**
   * Streams what is around a camera, or what some viewers see, and gives what has happened. Far instances shrink away
   * by their distance from the first viewer.
   */
  update(from: THREE.Object3D | readonly Given<Viewer>[], budget?: Given<Budget>): Frame {
    const viewers = "isObject3D" in from ? [this.viewer(from)] : from;
    const frame = this.stream.update(viewers, budget);
    if (viewers[0]?.position) this.#eye.copy(viewers[0].position);
    for (const event of frame.events) this.#mirror(event);
    for (const [name, crowd] of this.#crowds) {
      if (crowd.isEmpty) {
        crowd.removeFromParent().release();
        this.#crowds.delete(name);
      } else if (this.#stale.has(crowd) || !crowd.isSizedFor(this.#eye)) {
        crowd.gather(this.#eye);
      }
    }
    this.#stale.clear();
    return frame;
  }

  /** The viewer that `update` uses for a camera. */
  viewer(camera: THREE.Object3D): Given<Viewer> {
    const { radius, horizon } = this;
    const position = this.worldToLocal(camera.getWorldPosition(new THREE.Vector3()));
    return horizon === undefined ? { sight: "cylinder", position, radius } : { sight: "horizon", position, radius, horizon };
  }

  /** A tile's model, as for a placed object. It shares its geometry and materials, so do not dispose of those. */
  model(tile: Tile): THREE.Group {
    const meshes = this.#art.model(tile, 0).map(({ geometry, material }) => shaded(new THREE.Mesh(geometry, material)));
    return meshes.reduce((group, mesh) => group.add(mesh), new THREE.Group());
  }

  /** The node of a tile whose kind moves, if that is in view. It is yours to move and turn about the middle of its foot. */
  mover(cell: Cell, slot: Slot): THREE.Object3D | undefined {
    return this.#movers.get(placeName(cell, slot));
  }

  #mirror({ kind, key, chunk, error }: Event): void {
    const name = `${key.x},${key.y},${key.z} ${key.farLevel}`;
    if (kind === "failed") return this.#onError(`chunk ${key.x},${key.y},${key.z} cannot be shown: ${error}`);
    const node = remembered(this.#chunks, name, () => Object.assign(new ChunkNode(), { name }));
    // A chunk that has left is all empty.
    this.#setMeshes(node, chunk, key.farLevel > 0);
    this.#setBatches(node, chunk, key);
    this.#setMovers(node, chunk.movers);
    node.position.copy(chunk.origin);
    if (node.children.length === 0) this.remove(node);
    else if (!node.parent) this.add(node);
    if (kind === "left") this.#chunks.delete(name);
  }

  #setMeshes(node: ChunkNode, { meshes }: Chunk, isFar: boolean): void {
    for (const mesh of node.meshes) mesh.removeFromParent().geometry.dispose();
    node.meshes = meshes.map((own) => shaded(new THREE.Mesh(geometryOf(own), this.#art.material(own.material)), isFar));
    for (const mesh of node.meshes) node.add(Object.assign(mesh, { matrixAutoUpdate: false }));
  }

  #setBatches(node: ChunkNode, { batches, origin, level }: Chunk, { x, z, farLevel }: Key): void {
    const [old, side] = [node.crowds, CROWD << farLevel];
    node.crowds = new Set();
    for (const batch of batches) {
      const name = [Math.floor(x / side), Math.floor(z / side), farLevel, level, batch.model].join();
      const make = () => new Crowd(this.#art.model(batch.model, level), origin, farLevel > 0);
      const crowd = remembered(this.#crowds, name, make);
      if (!crowd.parent) this.add(crowd);
      if (crowd.set(node, batch, origin)) this.#stale.add(crowd);
      node.crowds.add(crowd);
      old.delete(crowd);
    }
    for (const crowd of old) {
      crowd.delete(node);
      this.#stale.add(crowd);
    }
  }

  /** A mover keeps its node, and so the pose that the game has given it, for as long as it is in its place. */
  #setMovers(node: ChunkNode, movers: Mover[]): void {
    const old = node.movers;
    node.movers = new Map();
    for (const own of old.values()) {
      own.children.filter((child) => child instanceof Crowd).forEach((crowd) => crowd.removeFromParent().release());
    }
    for (const { cell, slot, position, batches } of movers) {
      const name = placeName(cell, slot);
      const own = remembered(this.#movers, name, () => new THREE.Group());
      if (!old.delete(name)) node.add(new THREE.Group().add(own));
      own.parent!.position.fromArray(position);
      for (const batch of batches) {
        const crowd = new Crowd(this.#art.model(batch.model, 0), new THREE.Vector3(), false);
        crowd.set(own, batch, crowd.position);
        crowd.gather(this.#eye);
        own.add(crowd);
      }
      node.movers.set(name, own);
    }
    for (const [name, own] of old) {
      own.parent!.removeFromParent();
      this.#movers.delete(name);
    }
  }

  /** Frees its stream, and all that it has on the GPU. The world stays open. */
  override dispose(): void {
    super.dispose?.();
    this.traverse((own) => own instanceof THREE.InstancedMesh && own.dispose());
    for (const { meshes } of this.#chunks.values()) meshes.forEach((mesh) => mesh.geometry.dispose());
    for (const all of [this.#chunks, this.#crowds, this.#movers]) all.clear();
    this.#art.dispose();
    this.stream.free();
    this.clear();
  }
}
