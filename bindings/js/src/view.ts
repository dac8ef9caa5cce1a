// Reading a world.

import type { Given } from "./layout.js";
import * as c from "./native.g.js";
import type { Box, Cell, Hit, Hull, Point, Slot, Tile, WorldObject } from "./native.g.js";

/** A line of sight. A `THREE.Ray` will do. */
export interface Ray {
  origin: Point;
  /** Of any length. */
  direction: Point;
  /** By default there is no limit, though any ray ends after 65,536 cells. */
  maxDistance?: number;
  /** Whether the surface of a lake or a river stops it too. */
  hitsWater?: boolean;
}

/** @internal */
export function rayOf({ origin, direction, maxDistance = Infinity, hitsWater }: Ray): Given<c.Ray> {
  return { origin, direction, maxDistance, hitsWater };
}

/** @internal */
export const found = (hit: Hit) => (hit.isHit ? hit : undefined);

/**
 * Reads a world as it is now. If the answer needs bytes that a server has yet to send, a call asks for them and throws an
 * error with the code `"pending"`. `World.read` waits for them.
 */
export class View {
  readonly #handle: number;

  /** @internal The world is kept from the garbage collector for as long as this is. */
  readonly world: object;

  /** @internal */
  constructor(handle: number, world: object) {
    [this.#handle, this.world] = [handle, world];
  }

  /** A tile of the kind with this name. It is mirrored along X if asked, and then turned anticlockwise by quarters. */
  tile(kind: string, { turn = 0, mirrored = false, appearance = 0 } = {}): Tile {
    return c.tcTileWithAppearance(c.tcTileTurned(c.tcViewTile(this.#handle, kind), mirrored, turn), appearance);
  }

  /** Says what a tile is. */
  kind(tile: Tile): c.Kind {
    return c.tcViewKind(this.#handle, tile);
  }

  /** The tile that is seen in a cell, with brushes and pins; 0 if there is none. */
  cell(cell: Cell, slot: Slot = "body"): Tile {
    return c.tcViewCell(this.#handle, cell, slot);
  }

  /** The tiles of a box as they are seen, or with `base` as they are stored. X changes fastest, then Z, then Y. */
  cells(area: Box, slot: Slot = "body", { base = false } = {}): Uint32Array {
    return c.tcViewCells(this.#handle, area, slot, base);
  }

  /** The cell that holds a point. */
  cellAt(point: Point): Cell {
    return c.tcViewCellAt(this.#handle, point);
  }

  /** The middle of a cell. */
  cellCentre(cell: Cell): Point {
    return c.tcViewCellCentre(this.#handle, cell);
  }

  /** The first solid along a ray. */
  raycast(ray: Ray): Hit | undefined {
    return found(c.tcViewRaycast(this.#handle, rayOf(ray)));
  }

  /** The highest solid above or below a point. */
  surface(point: Point, { hitsWater = false } = {}): Hit | undefined {
    return found(c.tcViewSurface(this.#handle, point, hitsWater));
  }

  /** The first solid that a hull runs into as it moves. It slides along what it only touches. */
  sweep(hull: Given<Hull>, motion: Point): Hit | undefined {
    return found(c.tcViewSweep(this.#handle, hull, motion));
  }

  /** The solid that a hull is deepest in. The hit's `distance` is that depth, and its `normal` the way out. */
  overlap(hull: Given<Hull>): Hit | undefined {
    return found(c.tcViewOverlap(this.#handle, hull));
  }

  /** All brushes. */
  brushes(): c.Brush[] {
    return c.tcViewBrushes(this.#handle);
  }

  /** The edges of the network with this name, which have all its nodes. */
  edges(name: string): c.Edge[] {
    return c.tcViewEdges(this.#handle, name);
  }

  /** The nearest node within `radius` cells of a cell's column. */
  nodeNear(cell: Cell, radius: number): c.Node | undefined {
    const node = c.tcViewNodeNear(this.#handle, cell, radius);
    return node.id === 0n ? undefined : node;
  }

  /** The centre lines of the network with this name, on its running surface. Their points are at most half a cell apart. */
  trace(name: string): Point[][] {
    return c.tcViewTrace(this.#handle, name).map((line) => line.points);
  }

  /** The objects of one type, with one name, or both, in order of id. Brushes and their parts are objects too. */
  objects({ type, name }: { type?: string; name?: string } = {}): WorldObject[] {
    return c.tcViewObjects(this.#handle, type, name);
  }

  /** The object with an id. */
  object(id: bigint): WorldObject | undefined {
    return c.tcViewObject(this.#handle, id)[0];
  }

  /** The objects that are placed in a box, with those of placed prefabs. */
  objectsIn(area: Box): WorldObject[] {
    return c.tcViewObjectsIn(this.#handle, area);
  }
}
