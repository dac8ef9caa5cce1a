// Errors, and what becomes of a panic.

import type { Status } from "./native.g.js";

/** Why a call failed. Unless its `code` is `"panic"`, it has changed nothing. */
export class TilecraftError extends Error {
  override readonly name = "TilecraftError";

  constructor(
    readonly code: Exclude<Status, "ok">,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

let death: TilecraftError | undefined;
const mourners = new Set<(error: TilecraftError) => void>();

/** Runs WebAssembly. It cannot unwind, so whatever it throws leaves it in no state to go on. */
export function alive<T>(run: () => T): T {
  if (death) throw death;
  try {
    return run();
  } catch (cause) {
    throw die(`it ran out of memory, or has a bug (${cause})`, cause);
  }
}

export function die(reason: string, cause?: unknown): TilecraftError {
  death ??= new TilecraftError("panic", `Tilecraft has stopped, until the page is loaded again: ${reason}`, { cause });
  mourners.forEach((reject) => reject(death!));
  return death;
}

/** Waits for a promise of the WebAssembly's, which after a panic would never settle. */
export function awaited<T>(start: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    mourners.add(reject);
    alive(start).then(resolve, reject).finally(() => mourners.delete(reject));
  });
}
