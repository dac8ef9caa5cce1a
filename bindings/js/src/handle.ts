// What the WebAssembly holds for an object.

const forgotten = new FinalizationRegistry<() => void>((release) => {
  try {
    release();
  } catch {
    // After a panic there is nothing to free.
  }
});

/** It holds memory in the WebAssembly. The garbage collector frees that in its own time, and `free` at once. */
export class Owner {
  #release: (() => void) | undefined;

  /** @internal */
  readonly handle: number;

  /** @internal */
  constructor(handle: number, release: (handle: number) => void) {
    [this.handle, this.#release] = [handle, release.bind(undefined, handle)];
    forgotten.register(this, this.#release, this);
  }

  /** Later calls fail with the code `"badHandle"`. Freeing it again does nothing. */
  free(): void {
    const release = this.#release;
    this.#release = undefined;
    forgotten.unregister(this);
    release?.();
  }
}
