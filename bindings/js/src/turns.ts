// Calls that may have to wait for a server.

import { TilecraftError, awaited } from "./failure.js";
import type { Remote } from "./tilecraft.js";

/** Makes one world's calls in order, each as soon as its bytes are here. */
export class Turns {
  #last: Promise<unknown> | undefined;

  constructor(private readonly remote: Remote | undefined) {}

  /** `call` runs at once unless others wait, and again for as long as it lacks bytes. `whole` says that it reads them all. */
  async take<T>(call: () => T, whole = false): Promise<T> {
    const { remote } = this;
    if (!remote) return call();
    if (!this.#last && !whole) {
      try {
        return call();
      } catch (error) {
        if (!(error instanceof TilecraftError && error.code === "pending")) throw error;
      }
    }
    let outcome: { value: T } | { error: unknown };
    const attempt = () => {
      try {
        if (!outcome || "error" in outcome) outcome = { value: call() };
      } catch (error) {
        outcome = { error };
      }
    };
    const wait = () => awaited(() => remote.patiently(attempt, whole));
    const turn = (this.#last = this.#last ? this.#last.then(wait, wait) : wait());
    await turn.finally(() => this.#last === turn && (this.#last = undefined));
    if ("error" in outcome!) throw outcome.error;
    return outcome!.value;
  }

  /** Waits for the requests that are under way. */
  async arrival(): Promise<void> {
    const { remote } = this;
    if (remote) await awaited(() => remote.arrival());
  }
}
