// The instances of one model in some neighbouring chunks, drawn together.

import * as THREE from "three";
import type { Batch, Point } from "../index.js";
import { type Part, shaded } from "./art.js";

/** A far instance shrinks over this share of its range. */
const FADE = 0.2;

export class Crowd extends THREE.Group {
  readonly #batches = new Map<object, { batch: Batch; origin: Point }>();
  #matrices = new THREE.InstancedBufferAttribute(new Float32Array(0), 16);
  /** Where the camera was when the instances were sized, and how far it may go before they are again. */
  readonly #eye = new THREE.Vector3();
  #leeway = Infinity;

  constructor(
    private readonly parts: Part[],
    origin: Point,
    private readonly isFar: boolean,
  ) {
    super();
    this.position.copy(origin);
  }

  get isEmpty(): boolean {
    return this.#batches.size === 0;
  }

  /** Takes a chunk's batch, and says whether it differs from the last. */
  set(chunk: object, batch: Batch, origin: Point): boolean {
    const isNew = this.#batches.get(chunk)?.batch.revision !== batch.revision;
    if (isNew) this.#batches.set(chunk, { batch, origin });
    return isNew;
  }

  delete(chunk: object): void {
    this.#batches.delete(chunk);
  }

  isSizedFor(eye: Point): boolean {
    return Math.hypot(eye.x - this.#eye.x, eye.z - this.#eye.z) < this.#leeway;
  }

  /** Writes the matrices afresh. */
  gather(eye: Point): void {
    const most = [...this.#batches.values()].reduce((sum, { batch }) => sum + batch.count, 0);
    if (most > this.#matrices.count || most < this.#matrices.count / 4) this.#resize(Math.ceil(most * 1.25));
    const [all, { x, y, z }] = [this.#matrices.array, this.position];
    let [end, shortest] = [0, Infinity];
    for (const { batch, origin } of this.#batches.values()) {
      for (let index = 0; index < batch.count; index++) {
        const [from, range] = [16 * index, batch.ranges[index] ?? Infinity];
        for (let part = 0; part < 16; part++) all[end + part] = batch.matrices[from + part]!;
        all[end + 12]! += origin.x - x;
        all[end + 13]! += origin.y - y;
        all[end + 14]! += origin.z - z;
        if (range < Infinity) {
          const size = (1 - Math.hypot(all[end + 12]! + x - eye.x, all[end + 14]! + z - eye.z) / range) / FADE;
          shortest = Math.min(shortest, range);
          if (size <= 0) continue;
          for (let part = 0; size < 1 && part < 12; part++) all[end + part]! *= size;
        }
        end += 16;
      }
    }
    this.#eye.copy(eye);
    this.#leeway = (shortest * FADE) / 8;
    this.#matrices.needsUpdate = true;
    for (const mesh of this.children as THREE.InstancedMesh[]) {
      Object.assign(mesh, { count: end / 16, visible: end > 0, boundingSphere: null, boundingBox: null });
    }
  }

  #resize(room: number): void {
    this.release();
    this.#matrices = new THREE.InstancedBufferAttribute(new Float32Array(16 * room), 16);
    for (const { geometry, material } of this.parts) {
      const mesh = shaded(new THREE.InstancedMesh(geometry, material, 0), this.isFar);
      this.add(Object.assign(mesh, { instanceMatrix: this.#matrices, matrixAutoUpdate: false }));
    }
  }

  release(): void {
    for (const mesh of this.children as THREE.InstancedMesh[]) mesh.dispose();
    this.clear();
  }
}
