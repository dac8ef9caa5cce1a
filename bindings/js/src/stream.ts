// Keeping an engine in step with a world.

import { Owner } from "./handle.js";
import type { Given } from "./layout.js";
import * as c from "./native.g.js";
import type { World } from "./world.js";

/** Loads, paints and meshes what comes into view or is edited, and frees what is left behind. */
export class Stream extends Owner {
  readonly #world: World;

  /** @internal */
  constructor(world: World, options?: Given<c.StreamOptions>) {
    super(c.tcStreamNew(world.handle, options), c.tcStreamFree);
    this.#world = world;
  }

  /**
   * The call to make once a frame. It never waits for a server, and starts nothing new once its budget is spent, which by
   * default is 6 ms. The arrays that it gives are yours to keep.
   */
  update(viewers: readonly Given<c.Viewer>[], budget: Given<c.Budget> = { milliseconds: 6 }): c.Frame {
    return c.tcStreamUpdate(this.handle, viewers, budget);
  }

  /** Updates until all that is in view has come or failed, and gives the events. It draws no frame in between. */
  async settle(viewers: readonly Given<c.Viewer>[]): Promise<c.Event[]> {
    const frames = [];
    while (true) {
      const { events, isSettled } = this.update(viewers, {});
      frames.push(events);
      if (isSettled) return frames.flat();
      await this.#world.turns.arrival();
    }
  }

  /** Whether the chunks of a box have been given. */
  readiness(area: c.Box): c.Readiness {
    return c.tcStreamReadiness(this.handle, area);
  }

  /** Tries the chunks that failed again, as when a connection is back. */
  retry(): void {
    c.tcStreamRetry(this.handle);
  }
}
