// Opening, editing and saving a world.

import { TilecraftError, alive, awaited } from "./failure.js";
import { Owner } from "./handle.js";
import { type Given, check, checked, invalid } from "./layout.js";
import * as c from "./native.g.js";
import type { Box, Cell, Hit, Slot, Tile } from "./native.g.js";
import type { Properties } from "./properties.js";
import { Navigator } from "./routes.js";
import { Stream } from "./stream.js";
import { Remote } from "./tilecraft.js";
import { Turns } from "./turns.js";
import { type Ray, View, found, rayOf } from "./view.js";
import { init } from "./wasm.js";

/** How to open a world. */
export interface OpenOptions extends Given<Omit<c.Options, "mode" | "savegamePath">> {
  /** Makes the world a level, so that `save` gives a savegame with only what differs from it. A `savegame` implies this. */
  game?: boolean;
  /** About the most bytes of a URL's file to keep; 64 MiB by default. */
  cache?: number;
}

/** Where an object is, and what it holds. */
export interface ObjectChanges {
  transform?: Given<c.Transform>;
  properties?: Partial<Properties>;
}

function optionsOf({ game, cache: _, ...rest }: OpenOptions): Given<c.Options> {
  return { ...rest, mode: game || rest.savegame ? "game" : "edit" };
}

function absolute(url: string | URL): string {
  const page = globalThis.document?.baseURI ?? globalThis.location?.href;
  const whole = URL.canParse(url, page) ? new URL(url, page) : undefined;
  if (whole && whole.protocol !== "file:") return whole.href;
  throw new TilecraftError("invalidArgument", "a world's URL must be that of a server; for a file, give its bytes");
}

/**
 * A world with its art and its steps to undo. Each edit is one step, and is made whole or not at all.
 *
 * Edits are made in the order of their calls, and at once unless they lack bytes from a server. Leave the arguments as they
 * are until the promise has settled.
 */
export class World extends Owner {
  /** Reads the world, and never waits. */
  readonly view: View;

  /** @internal */
  readonly turns: Turns;
  readonly #isGame: boolean;

  private constructor(handle: number, { mode }: Given<c.Options>, remote?: Remote) {
    const view = c.tcWorldViewBlocking(handle);
    super(handle, World.#releaser(view));
    [this.view, this.turns, this.#isGame] = [new View(view, this), new Turns(remote), mode === "game"];
  }

  // A closure of the constructor's would keep the world from the garbage collector.
  static #releaser(view: number) {
    return (world: number) => (c.tcViewFree(view), c.tcWorldFree(world));
  }

  /** An empty world with the starter tileset. */
  static async create(settings?: Given<Omit<c.Settings, "tileset">>, options: OpenOptions = {}): Promise<World> {
    await init();
    return new World(c.tcWorldNew(settings, optionsOf(options)), optionsOf(options));
  }

  /**
   * Opens a `.tcw`, and loads its models and textures. From a URL, chunks come by range requests as they are needed, and
   * the tileset may lie beside it. Bytes must be those of a pack, or of a world with the starter tileset.
   */
  static async open(source: string | URL | Uint8Array | ArrayBuffer, options: OpenOptions = {}): Promise<World> {
    await init();
    const own = optionsOf(options);
    if (typeof source !== "string" && !(source instanceof URL)) {
      return new World(c.tcWorldOpenBytes(source instanceof ArrayBuffer ? new Uint8Array(source) : source, own), own);
    }
    const [url, { cache = 64 << 20 }, { space, memoryCap, byPlace }] = [absolute(source), options, checked(c.Options, own, "options")];
    if (!(cache >= 0)) invalid("options.cache", "a number of bytes", cache);
    const remote = await awaited(() => Remote.open(url, cache, byPlace, own.mode === "game", own.savegame));
    check(alive(() => remote.adopt(memoryCap, space.scale, space.leftHanded, space.zUp, space.clockwise, space.matrixRows)));
    return new World(remote.world(), own, remote);
  }

  /** How it is at the moment. */
  info(): c.WorldInfo {
    return c.tcWorldInfo(this.handle);
  }

  /** The models and textures that failed, which show in magenta, and what brushes could not build where they were seen. */
  problems(): string[] {
    return c.tcWorldProblems(this.handle);
  }

  /** Calls `read` after the edits so far, and again for as long as it lacks bytes from a server. */
  read<T>(read: (view: View) => T): Promise<T> {
    return this.turns.take(() => read(this.view));
  }

  /** Makes a world that was opened by place what it would be had it been opened whole. */
  loadAll(): Promise<void> {
    return this.#edit(c.tcWorldLoadAllBlocking);
  }

  /** A stream with nothing in view yet. A world may have any number. */
  stream(options?: Given<Omit<c.StreamOptions, "noThreads">>): Stream {
    return new Stream(this, options);
  }

  /** A navigator for a unit. By default that is one cell wide and tall, steps up or down one, and does not swim. */
  navigator(unit: Given<c.Unit> = {}): Navigator {
    return new Navigator(this, unit);
  }

  /** The meshes for a batch's `model`, or for any tile as if it were not turned. Each call makes a copy, so keep it. */
  model(tile: Tile, level = 0): c.Mesh[] {
    return c.tcWorldModel(this.handle, tile, level).meshes;
  }

  /** The material with a mesh's number. */
  material(number: number): c.Material {
    return c.tcWorldMaterial(this.handle, number);
  }

  /** The texture with a material's number. */
  texture(number: number): c.Texture {
    return c.tcWorldTexture(this.handle, number);
  }

  #edit<A extends unknown[], T>(call: (world: number, ...rest: A) => T, ...rest: A): Promise<T> {
    return this.turns.take(() => call(this.handle, ...rest));
  }

  /** Runs a script with one verb a line, as `tilecraft edit` does. */
  run(script: string): Promise<void> {
    return this.#edit(c.tcWorldRunBlocking, script);
  }

  /** Runs one verb, given as its words, so that no name needs quoting. */
  verb(...words: string[]): Promise<void> {
    return this.#edit(c.tcWorldVerbBlocking, words);
  }

  /** Writes base cells; the tile 0 empties one. Brushes paint over them. */
  setCells(edits: readonly c.CellEdit[], slot: Slot = "body"): Promise<void> {
    return this.#edit(c.tcWorldSetCellsBlocking, slot, edits);
  }

  /** Fills a box of base cells, or with 0 empties it. */
  fill(area: Box, tile: Tile, slot: Slot = "body"): Promise<void> {
    return this.#edit(c.tcWorldFillBlocking, area, slot, tile);
  }

  /** Makes a cell show a tile, or with 0 nothing, and changes no other. Where a brush has a say, that takes a pin. */
  show(cell: Cell, tile: Tile, slot: Slot = "body"): Promise<void> {
    return this.#edit(c.tcWorldShowBlocking, cell, slot, tile);
  }

  /** Takes away what a ray hits, whether the base or a brush made it. */
  async dig(ray: Ray): Promise<Hit | undefined> {
    return found(await this.#edit(c.tcWorldDigBlocking, rayOf(ray)));
  }

  /** Puts a tile against what a ray hits. It is refused where there is no room. */
  async place(ray: Ray, tile: Tile): Promise<Hit | undefined> {
    return found(await this.#edit(c.tcWorldPlaceBlocking, rayOf(ray), tile));
  }

  /** Moves a network's node to a cell's column, and to its height too if the node has one. The tiles follow. */
  async moveNode(node: c.Node, to: Cell): Promise<void> {
    return this.#edit(c.tcWorldMoveNodeBlocking, { ...(node ?? invalid("node", "a node", node)), cell: to });
  }

  /** Makes an object, and gives its id. The property `name` names it. */
  createObject(type: string, { transform, properties = {} }: ObjectChanges = {}): Promise<bigint> {
    return this.#edit(c.tcWorldCreateObjectBlocking, type, transform, properties);
  }

  /** Changes some of an object's properties, its place, or both. */
  setObject(id: bigint, { transform, properties = {} }: ObjectChanges): Promise<void> {
    return this.#edit(c.tcWorldSetObjectBlocking, id, transform, properties);
  }

  /** Deletes an object with its parts, and clears the references to them. */
  deleteObject(id: bigint): Promise<void> {
    return this.#edit(c.tcWorldDeleteObjectBlocking, id);
  }

  /** Makes one step of all edits until `endStep`, such as the moves of a drag. Pairs of the two nest. */
  beginStep(label: string): Promise<void> {
    return this.#edit(c.tcWorldBeginStep, label);
  }

  /** Ends the step that has begun. One that changed nothing is no step. */
  endStep(): Promise<void> {
    return this.#edit(c.tcWorldEndStep);
  }

  /** Ends the step that has begun by taking its edits back, as Escape does in a drag. */
  cancelStep(): Promise<void> {
    return this.#edit(c.tcWorldCancelStepBlocking);
  }

  /** Takes back the last step, and says whether there was one. */
  undo(): Promise<boolean> {
    return this.#edit(c.tcWorldUndoBlocking);
  }

  /** Makes the step that was last undone again, and says whether there was one. */
  redo(): Promise<boolean> {
    return this.#edit(c.tcWorldRedoBlocking);
  }

  /** The labels of the steps that can be undone and redone, the next first. */
  steps(): { undo: string[]; redo: string[] } {
    return { undo: c.tcWorldSteps(this.handle, false), redo: c.tcWorldSteps(this.handle, true) };
  }

  /**
   * The bytes of a `.tcw`, for which all of a URL's file is fetched. With `pack`, they hold the tileset and its art too. For
   * a game they are those of a savegame, which is small and needs only the chunks that were edited.
   */
  save({ pack = false } = {}): Promise<Uint8Array<ArrayBuffer>> {
    return this.turns.take(() => c.tcWorldSaveBytes(this.handle, pack) as Uint8Array<ArrayBuffer>, !this.#isGame);
  }
}
