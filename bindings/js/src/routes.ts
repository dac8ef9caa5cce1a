// Finding ways.

import { Owner } from "./handle.js";
import type { Given } from "./layout.js";
import * as c from "./native.g.js";
import type { World } from "./world.js";

/** Finds ways for one kind of unit, however many there are of it, and remembers the ground that it has read. */
export class Navigator extends Owner {
  readonly #world: World;

  /** @internal */
  constructor(world: World, unit: Given<c.Unit>) {
    const given = Object.entries(unit).filter(([, value]) => value !== undefined);
    super(c.tcNavigatorNew(world.handle, { ...c.tcUnitDefault(), ...Object.fromEntries(given) }), c.tcNavigatorFree);
    this.#world = world;
  }

  /** A route between the first places to stand under two points, if there is one. */
  route(from: c.Point, to: c.Point): Promise<Route | undefined> {
    return this.#world.turns.take(() => {
      const route = c.tcNavigatorRouteBlocking(this.handle, from, to);
      return route === 0 ? undefined : new Route(route, this);
    });
  }
}

/** A way that was found. It stays as it is when the world changes. */
export class Route extends Owner {
  /** What found it. */
  readonly navigator: Navigator;

  /** @internal */
  constructor(handle: number, navigator: Navigator) {
    super(handle, c.tcRouteFree);
    this.navigator = navigator;
  }

  /** Its length in cells seen from above, times the cost of those cells. */
  cost(): number {
    return c.tcRouteCost(this.handle);
  }

  /** The cells that the unit stands in, both ends included. */
  cells(): c.Cell[] {
    return c.tcRouteCells(this.handle);
  }

  /** Where the unit's feet are in each of those. If `smoothed`, the ends of straight lines that keep clear of corners. */
  points({ smoothed = false } = {}): c.Point[] {
    return c.tcRoutePoints(this.handle, smoothed);
  }

  /** Whether nothing has changed anywhere that its search looked. */
  isCurrent(): boolean {
    return c.tcRouteIsCurrent(this.handle);
  }
}
