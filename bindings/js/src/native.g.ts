// `cargo xtask declarations` writes this file.

import * as c from "./layout.js";
import type { Given } from "./layout.js";
import { type Properties, properties } from "./properties.js";

/** How a call ended. After any but `"ok"`, `tcLastError` says why. */
export type Status = "ok" | "invalidArgument" | "badHandle" | "shortBuffer" | "notLoaded" | "pending" | "file" | "refused" | "unsupported" | "panic";
/** @internal */ export const Status = c.status<Status>({ ok: 0, invalidArgument: 1, badHandle: 2, shortBuffer: 3, notLoaded: 4, pending: 5, file: 6, refused: 7, unsupported: 8, panic: 9 });

/** A kind, an orientation and an appearance; 0 is no tile. It holds for one open world, so store names and not these. */
export type Tile = number;
/** @internal */ export const Tile = c.u32;

/** Triangles of one material. A point's colour is the product of the material's, the texture's and the vertices'. */
export interface Mesh {
  /** Three floats for each vertex. */
  positions: Float32Array<ArrayBuffer>;
  /** Three for each, of length 1. */
  normals: Float32Array<ArrayBuffer>;
  /** Two for each, or empty if the material has no texture. The texture's first pixel is at 0, 0. */
  uvs: Float32Array<ArrayBuffer>;
  /** Four for each: red, green and blue in linear light, then opacity. */
  colours: Float32Array<ArrayBuffer>;
  /** Three for each triangle. */
  indices: Uint32Array<ArrayBuffer>;
  /** The low corner of the box around it. */
  min: [number, number, number];
  /** The high corner. */
  max: [number, number, number];
  /** For `material`. */
  material: number;
}
/** @internal */ export const Mesh = c.struct<Mesh>({
  positions: c.counted(c.typed(Float32Array, c.f32), 3, ["vertexCount"]),
  normals: c.counted(c.typed(Float32Array, c.f32), 3, ["vertexCount"]),
  uvs: c.counted(c.typed(Float32Array, c.f32), 2, ["vertexCount"]),
  colours: c.counted(c.typed(Float32Array, c.f32), 4, ["vertexCount"]),
  vertexCount: c.length,
  indices: c.counted(c.typed(Uint32Array, c.u32), 1, ["indexCount"]),
  indexCount: c.length,
  min: c.row(c.f32, 3),
  max: c.row(c.f32, 3),
  material: c.u32,
});

/** What a batch draws: its size is that in your space, and its origin the middle of its cell's floor. */
export interface Model {
  /** One for each material. A kind that is not seen has none. */
  meshes: Mesh[];
}
/** @internal */ export const Model = c.struct<Model>({
  meshes: c.counted(c.list(Mesh), 1, ["meshCount"]),
  meshCount: c.length,
});

/** What a material's opacity means. */
export type Alpha = "opaque" | "cutout" | "blend";
/** @internal */ export const Alpha = c.choice<Alpha>({ opaque: 0, cutout: 1, blend: 2 });

/** What lies beyond the edge of a texture. */
export type Wrap = "repeat" | "mirror" | "clamp";
/** @internal */ export const Wrap = c.choice<Wrap>({ repeat: 0, mirror: 1, clamp: 2 });

/** What a mesh is made of, in glTF's terms. */
export interface Material {
  /** As in the tileset or the model's file. It is empty where all colours are the vertices'. */
  name: string;
  /** Red, green and blue in linear light, then opacity. */
  colour: [number, number, number, number];
  /** The light that it gives off. */
  emissive: [number, number, number];
  /** From 0 to 1. */
  metallic: number;
  /** From 0 to 1. */
  roughness: number;
  /** What opacity means. */
  alpha: Alpha;
  /** The least opacity that shows, for `"cutout"`. */
  cutoff: number;
  /** For `texture`; 0 if it has none. */
  texture: number;
  /** Beyond the texture's sides. */
  wrapU: Wrap;
  /** Beyond its first and last rows. */
  wrapV: Wrap;
  /** Whether the texture's pixels blend when magnified. Otherwise they show as squares. */
  isSmooth: boolean;
  /** Whether the back of a triangle shows. */
  isDoubleSided: boolean;
  /** Whether it asks to be drawn without lighting. */
  isUnlit: boolean;
}
/** @internal */ export const Material = c.struct<Material>({
  name: c.text,
  colour: c.row(c.f32, 4),
  emissive: c.row(c.f32, 3),
  metallic: c.f32,
  roughness: c.f32,
  alpha: Alpha,
  cutoff: c.f32,
  texture: c.u32,
  wrapU: Wrap,
  wrapV: Wrap,
  isSmooth: c.bool,
  isDoubleSided: c.bool,
  isUnlit: c.bool,
});

/** A picture. */
export interface Texture {
  /** Four bytes for each pixel, row by row: red, green and blue in sRGB, then opacity. */
  pixels: Uint8Array;
  /** In pixels. */
  width: number;
  /** In pixels. */
  height: number;
}
/** @internal */ export const Texture = c.struct<Texture>({
  pixels: c.counted(c.typed(Uint8Array, c.u8), 4, ["width", "height"]),
  width: c.u32,
  height: c.u32,
});

/** What a brush is drawn as. */
export type Form = "network" | "area" | "strokes" | "placement";
/** @internal */ export const Form = c.choice<Form>({ network: 0, area: 1, strokes: 2, placement: 3 });

/** One brush. */
export interface Brush {
  /** That of its object. */
  id: bigint;
  /** What verbs call it. */
  name: string;
  /** How it paints. */
  style: string;
  /** What it is drawn as. */
  form: Form;
  /** Higher ranks paint later. */
  rank: number;
  /** Whether it paints. */
  isEnabled: boolean;
}
/** @internal */ export const Brush = c.struct<Brush>({
  id: c.u64,
  name: c.text,
  style: c.text,
  form: Form,
  rank: c.i32,
  isEnabled: c.bool,
});

/** Some brushes. */
export type Brushes = Brush[];
/** @internal */ export const Brushes = c.owned(c.list(Brush));

/** A cell, or the key of a chunk. Y is up. */
export interface Cell {
  x: number;
  y: number;
  z: number;
}
/** @internal */ export const Cell = c.whole<Cell>({
  x: c.i32,
  y: c.i32,
  z: c.i32,
});

/** A node of a network. */
export interface Node {
  /** That of its object. */
  id: bigint;
  /** That of its network. */
  brush: bigint;
  /** Where it is. Its `y` counts only if `hasHeight`. */
  cell: Cell;
  /** Whether it keeps to its height, and does not follow the ground. */
  hasHeight: boolean;
}
/** @internal */ export const Node = c.struct<Node>({
  id: c.u64,
  brush: c.u64,
  cell: Cell,
  hasHeight: c.bool,
});

/** An edge of a network. */
export interface Edge {
  /** That of its object. */
  id: bigint;
  /** Where it starts. */
  from: Node;
  /** Where it ends. */
  to: Node;
}
/** @internal */ export const Edge = c.struct<Edge>({
  id: c.u64,
  from: Node,
  to: Node,
});

/** Some edges. */
export type Edges = Edge[];
/** @internal */ export const Edges = c.owned(c.list(Edge));

/** A point, a direction or a size in your space. */
export interface Point {
  x: number;
  y: number;
  z: number;
}
/** @internal */ export const Point = c.whole<Point>({
  x: c.f64,
  y: c.f64,
  z: c.f64,
});

/** A line through some points. */
export interface Line {
  /** In order. */
  points: Point[];
}
/** @internal */ export const Line = c.struct<Line>({
  points: c.counted(c.list(Point), 1, ["pointCount"]),
  pointCount: c.length,
});

/** Some lines. */
export type Lines = Line[];
/** @internal */ export const Lines = c.owned(c.list(Line));

/** What a property holds, and in which of its fields. */
export type ValueKind = "none" | "bool" | "integer" | "float" | "text" | "bytes" | "reference" | "references" | "part" | "parts";
/** @internal */ export const ValueKind = c.choice<ValueKind>({ none: 0, bool: 1, integer: 2, float: 3, text: 4, bytes: 5, reference: 6, references: 7, part: 8, parts: 9 });

/** A name and a value. In one that you give, the texts and ids are yours, and need no zero at the end. */
export interface Property {
  /** Its name. */
  key: string;
  /** Which of the following it has. */
  kind: ValueKind;
  /** A whole number or a truth. */
  integer: bigint;
  /** A float. */
  number: number;
  /** Text or bytes. */
  text: Uint8Array;
  /** Objects. */
  ids: bigint[];
}
/** @internal */ export const Property = c.struct<Property>({
  key: c.text,
  kind: ValueKind,
  integer: c.i64,
  number: c.f64,
  text: c.bytes,
  ids: c.counted(c.list(c.u64), 1, ["idCount"]),
  idCount: c.length,
});

/** Which of a cell's six tiles. A wall belongs to the cell on its positive side. */
export type Slot = "body" | "floor" | "ceiling" | "wallX" | "wallZ" | "prop";
/** @internal */ export const Slot = c.choice<Slot>({ body: 0, floor: 1, ceiling: 2, wallX: 3, wallZ: 4, prop: 5 });

/** What a tile is. */
export interface Kind {
  /** The name of its kind. */
  name: string;
  /** What brushes and games match on. */
  tags: string[];
  /** The game's own data, from the tileset. */
  properties: Properties;
  /** Where in a cell its kind goes. */
  slot: Slot;
  /** The cells that it takes when unturned. */
  footprint: Cell;
  /** The step from its cell to the one that it faces. */
  front: Cell;
  /** From 0 to 15. */
  appearance: number;
  /** Whether it is a mirror image. */
  isMirrored: boolean;
  /** Whether it comes as a `Mover`. */
  moves: boolean;
}
/** @internal */ export const Kind = c.struct<Kind>({
  name: c.text,
  tags: c.counted(c.list(c.text), 1, ["tagCount"]),
  tagCount: c.length,
  properties: c.counted(properties(Property), 1, ["propertyCount"]),
  propertyCount: c.length,
  slot: Slot,
  footprint: Cell,
  front: Cell,
  appearance: c.u32,
  isMirrored: c.bool,
  moves: c.bool,
  memory: c.memory,
});

/** The cells between two corners, both included. */
export interface Box {
  /** The low corner. */
  min: Cell;
  /** The high corner. */
  max: Cell;
}
/** @internal */ export const Box = c.whole<Box>({
  min: Cell,
  max: Cell,
});

/** What one cell is to hold. */
export interface CellEdit {
  /** Which. */
  cell: Cell;
  /** 0 empties it. */
  tile: Tile;
}
/** @internal */ export const CellEdit = c.struct<CellEdit>({
  cell: Cell,
  tile: Tile,
});

/** Some texts. */
export type Texts = string[];
/** @internal */ export const Texts = c.owned(c.list(c.text));

/** Where an object is, in your space. */
export interface Transform {
  /** Its place. */
  position: Point;
  /** A quaternion: x, y, z and w. Zeros stand for no turn. */
  rotation: [number, number, number, number];
  /** Along its own axes. Zeros stand for ones. */
  scale: [number, number, number];
}
/** @internal */ export const Transform = c.struct<Transform>({
  position: Point,
  rotation: c.row(c.f32, 4),
  scale: c.row(c.f32, 3),
});

/** One object. */
export interface WorldObject {
  /** It stays the same in every save. */
  id: bigint;
  /** The name of its type. */
  typeName: string;
  /** What verbs call it; empty if it has no name. */
  name: string;
  /** Where it is, if `isPlaced`. */
  transform: Transform;
  /** Whether it has a place. */
  isPlaced: boolean;
  /** In order of key, with its type's defaults. Those of its place are in cells and in the world's axes. */
  properties: Properties;
}
/** @internal */ export const WorldObject = c.struct<WorldObject>({
  id: c.u64,
  typeName: c.text,
  name: c.text,
  transform: Transform,
  isPlaced: c.bool,
  properties: c.counted(properties(Property), 1, ["propertyCount"]),
  propertyCount: c.length,
});

/** Some objects, in order of id. */
export type Objects = WorldObject[];
/** @internal */ export const Objects = c.owned(c.list(WorldObject));

/** What a new world is like. */
export interface Settings {
  /** The path of its tileset; empty for the starter. */
  tileset: string;
  /** A chunk's cells along the world's x, y and z; zeros for 32 each. */
  chunkSize: Cell;
  /** A cell's sides along the world's x, y and z; zeros for the tileset's. */
  cellSize: [number, number, number];
}
/** @internal */ export const Settings = c.struct<Settings>({
  tileset: c.string,
  chunkSize: Cell,
  cellSize: c.row(c.f32, 3),
});

/** How your engine measures and draws. Every point, direction, length and array that goes in or out is then in its terms. Cells, and the words of verbs, stay the world's: right-handed with Y up. Zeros give that too. A world's `xYZ` is `xYZ` if left-handed, `xZY` with Z up, and `xZY` with both. */
export interface Space {
  /** Your units in one of the world's, such as 100 for centimetres. 0 stands for 1. */
  scale: number;
  /** Whether your axes are left-handed. */
  leftHanded: boolean;
  /** Whether Z is up, and not Y. */
  zUp: boolean;
  /** Whether a triangle's corners go clockwise on the screen when its front shows. */
  clockwise: boolean;
  /** Whether a matrix is three rows of four floats, and not four columns of four. */
  matrixRows: boolean;
}
/** @internal */ export const Space = c.struct<Space>({
  scale: c.f64,
  leftHanded: c.bool,
  zUp: c.bool,
  clockwise: c.bool,
  matrixRows: c.bool,
});

/** What becomes of a world's edits. */
export type Mode = "edit" | "readOnly" | "game";
/** @internal */ export const Mode = c.choice<Mode>({ edit: 0, readOnly: 1, game: 2 });

/** How to open a world. */
export interface Options {
  /** How your engine measures and draws. */
  space: Space;
  /** What becomes of edits. */
  mode: Mode;
  /** Reads the index, the brushes and the objects only where they are needed, so that a huge world opens at once. */
  byPlace: boolean;
  /** The most bytes of base chunks to keep in memory; 0 for no limit. */
  memoryCap: number;
  /** In `"game"`, the savegame to go on with and to save to; empty for a new game. */
  savegamePath: string;
  /** Or the bytes of one, which are copied. */
  savegame: Uint8Array;
}
/** @internal */ export const Options = c.struct<Options>({
  space: Space,
  mode: Mode,
  byPlace: c.bool,
  memoryCap: c.u32,
  savegamePath: c.string,
  savegame: c.counted(c.typed(Uint8Array, c.u8), 1, ["savegameLength"]),
  savegameLength: c.length,
});

/** A line of sight. */
export interface Ray {
  /** Where it starts. */
  origin: Point;
  /** Of any length. */
  direction: Point;
  /** How far it goes. Any ray ends after 65,536 cells. */
  maxDistance: number;
  /** Whether the surface of a lake or a river stops it too. */
  hitsWater: boolean;
}
/** @internal */ export const Ray = c.struct<Ray>({
  origin: Point,
  direction: Point,
  maxDistance: c.f64,
  hitsWater: c.bool,
});

/** What a ray or a hull met. If it met nothing, all of it is zero. */
export interface Hit {
  /** Where the ray, or the hull's centre, stops. */
  position: Point;
  /** Out of the surface, of length 1. */
  normal: Point;
  /** How far that is from the start. */
  distance: number;
  /** The cell that holds the tile. */
  cell: Cell;
  /** The step from there through the face that was met. */
  face: Cell;
  /** Where in its cell the tile is. */
  slot: Slot;
  /** What was met. */
  tile: Tile;
  /** Whether anything was. */
  isHit: boolean;
  /** Whether it is a loose instance or a piece of a curve, which lies in no slot. */
  isLoose: boolean;
  /** Whether it is the surface of water. */
  isWater: boolean;
}
/** @internal */ export const Hit = c.struct<Hit>({
  position: Point,
  normal: Point,
  distance: c.f64,
  cell: Cell,
  face: Cell,
  slot: Slot,
  tile: Tile,
  isHit: c.bool,
  isLoose: c.bool,
  isWater: c.bool,
});

/** An upright box or capsule in its place. */
export interface Hull {
  /** Its middle. */
  centre: Point;
  /** The sides of the box around it. A capsule is as deep as it is wide. */
  size: Point;
  /** Whether it is a capsule. */
  isCapsule: boolean;
}
/** @internal */ export const Hull = c.struct<Hull>({
  centre: Point,
  size: Point,
  isCapsule: c.bool,
});

/** What the cells with one tag cost. */
export interface Cost {
  /** Such as `road`. */
  tag: string;
  /** Other cells cost 1. Infinity keeps the unit out. */
  cost: number;
}
/** @internal */ export const Cost = c.struct<Cost>({
  tag: c.string,
  cost: c.f64,
});

/** The closed doors that a unit passes. Your game opens them. */
export type Doors = "unlocked" | "never" | "all";
/** @internal */ export const Doors = c.choice<Doors>({ unlocked: 0, never: 1, all: 2 });

/** What a unit can do. Its lengths are in cells. Start from `tcUnitDefault`. */
export interface Unit {
  /** It needs a square of whole cells that is this wide. */
  width: number;
  /** And this much headroom. */
  height: number;
  /** The highest ledge up. */
  step: number;
  /** The highest ledge down. */
  drop: number;
  /** The rise for each cell of a ramp, stairs or smooth ground. */
  slope: number;
  /** What it likes and dislikes. */
  costs: Cost[];
  /** The keys that it has. */
  keys: string[];
  /** The doors that it passes. */
  doors: Doors;
  /** Whether it crosses water on the surface. */
  swims: boolean;
  /** Whether it moves diagonally too. */
  hasDiagonals: boolean;
}
/** @internal */ export const Unit = c.struct<Unit>({
  width: c.f64,
  height: c.f64,
  step: c.f64,
  drop: c.f64,
  slope: c.f64,
  costs: c.counted(c.list(Cost), 1, ["costCount"]),
  costCount: c.length,
  keys: c.counted(c.list(c.string), 1, ["keyCount"]),
  keyCount: c.length,
  doors: Doors,
  swims: c.bool,
  hasDiagonals: c.bool,
});

/** Some bytes. */
export type Bytes = Uint8Array;
/** @internal */ export const Bytes = c.owned(c.typed(Uint8Array, c.u8));

/** What a stream makes. Zeros give everything, made on worker threads. */
export interface StreamOptions {
  /** The coarsest level of detail that has solids. */
  solidsLevel: number;
  /** Leaves out cubes, smooth ground and water, as for a server. */
  noMeshes: boolean;
  /** Leaves out batches and curves. */
  noBatches: boolean;
  /** Leaves out solids. */
  noSolids: boolean;
  /** Darkens the colours of cubes in corners. That takes more triangles. */
  ambientOcclusion: boolean;
  /** Does all work inside each update, within its budget. A library without threads always does. */
  noThreads: boolean;
}
/** @internal */ export const StreamOptions = c.struct<StreamOptions>({
  solidsLevel: c.u32,
  noMeshes: c.bool,
  noBatches: c.bool,
  noSolids: c.bool,
  ambientOcclusion: c.bool,
  noThreads: c.bool,
});

/** The shape of what a viewer sees. */
export type Sight = "sphere" | "cylinder" | "frustum" | "cells" | "horizon";
/** @internal */ export const Sight = c.choice<Sight>({ sphere: 0, cylinder: 1, frustum: 2, cells: 3, horizon: 4 });

/** A place, and what should be in view around it. */
export interface Viewer {
  /** Where it is. */
  position: Point;
  /** How far it sees. */
  radius: number;
  /** How far `"horizon"` sees far chunks. */
  horizon: number;
  /** A chunk's level of detail is how many of these distances it lies beyond. Zeros do not count. */
  levels: number[];
  /** Where a frustum looks. */
  forward: Point;
  /** Towards the top of its picture. */
  up: Point;
  /** From the bottom of its picture to the top, in radians. */
  fieldOfView: number;
  /** Its picture's width over its height. */
  aspect: number;
  /** What `"cells"` sees. */
  cells: Box;
  /** The shape of what it sees. */
  sight: Sight;
}
/** @internal */ export const Viewer = c.struct<Viewer>({
  position: Point,
  radius: c.f64,
  horizon: c.f64,
  levels: c.row(c.f64, 7),
  forward: Point,
  up: Point,
  fieldOfView: c.f64,
  aspect: c.f64,
  cells: Box,
  sight: Sight,
});

/** How much one update may do. Zeros set no limit. With work to do, an update always does some. */
export interface Budget {
  /** It starts nothing new after this long. */
  milliseconds: number;
  /** It gives at most this many chunks. */
  chunks: number;
}
/** @internal */ export const Budget = c.struct<Budget>({
  milliseconds: c.f64,
  chunks: c.u32,
});

/** What has happened to a chunk. */
export type EventKind = "entered" | "changed" | "left" | "failed";
/** @internal */ export const EventKind = c.choice<EventKind>({ entered: 0, changed: 1, left: 2, failed: 3 });

/** The name of a chunk, for your own table of them. All four numbers count. */
export interface Key {
  /** Its low corner, in chunks along the world's X. */
  x: number;
  /** And along its Y. */
  y: number;
  /** And along its Z. */
  z: number;
  /** 0 for an ordinary chunk, and higher the larger a far chunk is. */
  farLevel: number;
}
/** @internal */ export const Key = c.struct<Key>({
  x: c.i32,
  y: c.i32,
  z: c.i32,
  farLevel: c.u32,
});

/** One model in many places: tiles, loose instances or the micro-tiles of blocks. */
export interface Batch {
  /** Within one chunk or mover, the matrices of this model are the same for as long as this is. It is never 0. */
  revision: bigint;
  /** 16 floats for each instance, or 12 with `matrixRows`. None mirrors, since a mirror image is a model of its own. */
  matrices: Float32Array<ArrayBuffer>;
  /** In a far chunk, for each instance the level distance from the viewer at which it should have shrunk or faded away, so that it does not pop. Empty if none has such a limit. */
  ranges: Float32Array<ArrayBuffer>;
  /** How many instances there are: at least one. */
  count: number;
  /** For `model`. No other batch of this chunk or mover has it. */
  model: Tile;
}
/** @internal */ export const Batch = c.struct<Batch>({
  revision: c.u64,
  matrices: c.counted(c.typed(Float32Array, c.f32), 1, ["floatCount"]),
  floatCount: c.length,
  ranges: c.counted(c.typed(Float32Array, c.f32), 1, ["count"]),
  count: c.u32,
  model: Tile,
});

/** The colliders of one body. */
export interface Solids {
  /** Merged cubes, walls and floors. Each is six floats: its low corner and its high one. */
  boxes: Float32Array<ArrayBuffer>;
  /** Ramps, stairs and the halves of turned boxes. Each is the convex hull of six corners, in 18 floats. */
  wedges: Float32Array<ArrayBuffer>;
  /** One mesh of smooth ground, curves, and models that collide by their triangles. Each vertex is three floats. */
  positions: Float32Array<ArrayBuffer>;
  /** Three for each of its triangles, wound as those that are drawn. */
  indices: Uint32Array<ArrayBuffer>;
}
/** @internal */ export const Solids = c.struct<Solids>({
  boxes: c.counted(c.typed(Float32Array, c.f32), 6, ["boxCount"]),
  boxCount: c.length,
  wedges: c.counted(c.typed(Float32Array, c.f32), 18, ["wedgeCount"]),
  wedgeCount: c.length,
  positions: c.counted(c.typed(Float32Array, c.f32), 3, ["vertexCount"]),
  vertexCount: c.length,
  indices: c.counted(c.typed(Uint32Array, c.u32), 1, ["indexCount"]),
  indexCount: c.length,
});

/** A tile that the game moves, such as a lift or a secret wall, for a node and a body of its own. */
export interface Mover {
  /** Where it is stored. */
  cell: Cell;
  /** Where in that cell. */
  slot: Slot;
  /** What it is. */
  tile: Tile;
  /** The middle of its cell's floor, from the chunk's origin. Its batches and solids are measured from here. */
  position: [number, number, number];
  /** Its model or its micro-tiles. */
  batches: Batch[];
  /** What is solid of it. */
  solids: Solids;
}
/** @internal */ export const Mover = c.struct<Mover>({
  cell: Cell,
  slot: Slot,
  tile: Tile,
  position: c.row(c.f32, 3),
  batches: c.counted(c.list(Batch), 1, ["batchCount"]),
  batchCount: c.length,
  solids: Solids,
});

/** All that an engine needs of one chunk. */
export interface Chunk {
  /** Where its node goes, unturned and unscaled. Its meshes, batches, movers and solids are measured from here. */
  origin: Point;
  /** Its level of detail; 0 is the finest. */
  level: number;
  /** Its cubes, smooth ground, water and curves. */
  meshes: Mesh[];
  /** Its other tiles that stay where they are, and its loose instances. */
  batches: Batch[];
  /** Its tiles that the game moves. */
  movers: Mover[];
  /** What is solid in it, apart from the movers. */
  solids: Solids;
  /** Its placed objects, in order of id. They are not measured from `origin`. */
  objects: WorldObject[];
}
/** @internal */ export const Chunk = c.struct<Chunk>({
  origin: Point,
  level: c.u32,
  meshes: c.counted(c.list(Mesh), 1, ["meshCount"]),
  meshCount: c.length,
  batches: c.counted(c.list(Batch), 1, ["batchCount"]),
  batchCount: c.length,
  movers: c.counted(c.list(Mover), 1, ["moverCount"]),
  moverCount: c.length,
  solids: Solids,
  objects: c.counted(c.list(WorldObject), 1, ["objectCount"]),
  objectCount: c.length,
});

/** Something to mirror in your engine. */
export interface Event {
  /** What has happened. */
  kind: EventKind;
  /** To which chunk. */
  key: Key;
  /** How it failed, or `"ok"`. */
  status: Status;
  /** Why it failed. */
  error: string;
  /** What it holds, if it entered or changed, and otherwise zeros. */
  chunk: Chunk;
}
/** @internal */ export const Event = c.struct<Event>({
  kind: EventKind,
  key: Key,
  status: Status,
  error: c.text,
  chunk: Chunk,
});

/** What one update gives. The stream owns all that it points to, until its next update. */
export interface Frame {
  /** In the order in which to mirror them. */
  events: Event[];
  /** How many chunks and stacks are still to come, for a loading bar. */
  waiting: number;
  /** Whether all that is in view has been given. */
  isSettled: boolean;
}
/** @internal */ export const Frame = c.struct<Frame>({
  events: c.counted(c.list(Event), 1, ["eventCount"]),
  eventCount: c.length,
  waiting: c.u32,
  isSettled: c.bool,
});

/** Whether it is safe to put a player somewhere. */
export type Readiness = "waiting" | "ready" | "outOfView" | "failed";
/** @internal */ export const Readiness = c.choice<Readiness>({ waiting: 0, ready: 1, outOfView: 2, failed: 3 });

/** How a world is at the moment. */
export interface WorldInfo {
  /** A chunk's cells along the world's x, y and z. */
  chunkSize: Cell;
  /** A cell's sides along the world's x, y and z, in the world's units. */
  cellSize: [number, number, number];
  /** Around all chunks of base cells, if `hasBounds`. */
  bounds: Box;
  /** Whether it has any base cells. */
  hasBounds: boolean;
  /** Whether it differs from its last save. */
  hasUnsavedEdits: boolean;
  /** Whether there is a step to undo. */
  canUndo: boolean;
  /** Whether there is a step to redo. */
  canRedo: boolean;
}
/** @internal */ export const WorldInfo = c.struct<WorldInfo>({
  chunkSize: Cell,
  cellSize: c.row(c.f32, 3),
  bounds: Box,
  hasBounds: c.bool,
  hasUnsavedEdits: c.bool,
  canUndo: c.bool,
  canRedo: c.bool,
});

/** @internal */ export const tcWorldModel: (world: number, tile: Tile, level: number) => Model =
  c.call("tc_world_model", { world: c.plain(c.u32), tile: c.plain(Tile), level: c.plain(c.u32) }, c.result(Model));
/** @internal */ export const tcWorldMaterial: (world: number, number: number) => Material =
  c.call("tc_world_material", { world: c.plain(c.u32), number: c.plain(c.u32) }, c.result(Material));
/** @internal */ export const tcWorldTexture: (world: number, number: number) => Texture =
  c.call("tc_world_texture", { world: c.plain(c.u32), number: c.plain(c.u32) }, c.result(Texture));
/** @internal */ export const tcViewBrushes: (view: number) => Brushes =
  c.call("tc_view_brushes", { view: c.plain(c.u32) }, c.result(Brushes));
/** @internal */ export const tcViewEdges: (view: number, name: string | undefined) => Edges =
  c.call("tc_view_edges", { view: c.plain(c.u32), name: c.plain(c.string) }, c.result(Edges));
/** @internal */ export const tcViewNodeNear: (view: number, cell: Given<Cell> | undefined, radius: number) => Node =
  c.call("tc_view_node_near", { view: c.plain(c.u32), cell: c.pointer(Cell), radius: c.plain(c.u32) }, c.result(Node));
/** @internal */ export const tcWorldMoveNodeBlocking: (world: number, node: Given<Node> | undefined) => void =
  c.call("tc_world_move_node_blocking", { world: c.plain(c.u32), node: c.pointer(Node) });
/** @internal */ export const tcViewTrace: (view: number, name: string | undefined) => Lines =
  c.call("tc_view_trace", { view: c.plain(c.u32), name: c.plain(c.string) }, c.result(Lines));
/** @internal */ export const tcViewTile: (view: number, kind: string | undefined) => Tile =
  c.call("tc_view_tile", { view: c.plain(c.u32), kind: c.plain(c.string) }, c.result(Tile));
/** @internal */ export const tcTileTurned: (tile: Tile, mirrored: boolean, quarters: number) => Tile =
  c.call("tc_tile_turned", { tile: c.plain(Tile), mirrored: c.plain(c.bool), quarters: c.plain(c.i32) }, c.result(Tile));
/** @internal */ export const tcTileWithAppearance: (tile: Tile, appearance: number) => Tile =
  c.call("tc_tile_with_appearance", { tile: c.plain(Tile), appearance: c.plain(c.u32) }, c.result(Tile));
/** @internal */ export const tcViewKind: (view: number, tile: Tile) => Kind =
  c.call("tc_view_kind", { view: c.plain(c.u32), tile: c.plain(Tile) }, c.result(Kind));
/** @internal */ export const tcViewCell: (view: number, cell: Given<Cell> | undefined, slot: Slot) => Tile =
  c.call("tc_view_cell", { view: c.plain(c.u32), cell: c.pointer(Cell), slot: c.plain(Slot) }, c.result(Tile));
/** @internal */ export const tcViewCells: (view: number, area: Given<Box> | undefined, slot: Slot, base: boolean) => Uint32Array<ArrayBuffer> =
  c.call("tc_view_cells", { view: c.plain(c.u32), area: c.pointer(Box), slot: c.plain(Slot), base: c.plain(c.bool) }, c.buffer(c.typed(Uint32Array, Tile)));
/** @internal */ export const tcWorldSetCellsBlocking: (world: number, slot: Slot, edits: Given<CellEdit[]>) => void =
  c.call("tc_world_set_cells_blocking", { world: c.plain(c.u32), slot: c.plain(Slot), edits: c.slice(c.list(CellEdit)) });
/** @internal */ export const tcWorldFillBlocking: (world: number, area: Given<Box> | undefined, slot: Slot, tile: Tile) => void =
  c.call("tc_world_fill_blocking", { world: c.plain(c.u32), area: c.pointer(Box), slot: c.plain(Slot), tile: c.plain(Tile) });
/** @internal */ export const tcWorldShowBlocking: (world: number, cell: Given<Cell> | undefined, slot: Slot, tile: Tile) => void =
  c.call("tc_world_show_blocking", { world: c.plain(c.u32), cell: c.pointer(Cell), slot: c.plain(Slot), tile: c.plain(Tile) });
/** @internal */ export const tcWorldRunBlocking: (world: number, script: string | undefined) => void =
  c.call("tc_world_run_blocking", { world: c.plain(c.u32), script: c.plain(c.string) });
/** @internal */ export const tcWorldVerbBlocking: (world: number, words: Given<string[]>) => void =
  c.call("tc_world_verb_blocking", { world: c.plain(c.u32), words: c.slice(c.list(c.string)) });
/** @internal */ export const tcWorldBeginStep: (world: number, label: string | undefined) => void =
  c.call("tc_world_begin_step", { world: c.plain(c.u32), label: c.plain(c.string) });
/** @internal */ export const tcWorldEndStep: (world: number) => void =
  c.call("tc_world_end_step", { world: c.plain(c.u32) });
/** @internal */ export const tcWorldCancelStepBlocking: (world: number) => void =
  c.call("tc_world_cancel_step_blocking", { world: c.plain(c.u32) });
/** @internal */ export const tcWorldUndoBlocking: (world: number) => boolean =
  c.call("tc_world_undo_blocking", { world: c.plain(c.u32) }, c.result(c.bool));
/** @internal */ export const tcWorldRedoBlocking: (world: number) => boolean =
  c.call("tc_world_redo_blocking", { world: c.plain(c.u32) }, c.result(c.bool));
/** @internal */ export const tcWorldSteps: (world: number, toRedo: boolean) => Texts =
  c.call("tc_world_steps", { world: c.plain(c.u32), toRedo: c.plain(c.bool) }, c.result(Texts));
/** @internal */ export const tcMemoryFree: (memory: number) => void =
  c.call("tc_memory_free", { memory: c.plain(c.u32) });
/** @internal */ export const tcViewObjects: (view: number, typeName: string | undefined, name: string | undefined) => Objects =
  c.call("tc_view_objects", { view: c.plain(c.u32), typeName: c.plain(c.string), name: c.plain(c.string) }, c.result(Objects));
/** @internal */ export const tcViewObject: (view: number, id: bigint) => Objects =
  c.call("tc_view_object", { view: c.plain(c.u32), id: c.plain(c.u64) }, c.result(Objects));
/** @internal */ export const tcViewObjectsIn: (view: number, area: Given<Box> | undefined) => Objects =
  c.call("tc_view_objects_in", { view: c.plain(c.u32), area: c.pointer(Box) }, c.result(Objects));
/** @internal */ export const tcWorldCreateObjectBlocking: (world: number, typeName: string | undefined, transform: Given<Transform> | undefined, properties: Given<Properties>) => bigint =
  c.call("tc_world_create_object_blocking", { world: c.plain(c.u32), typeName: c.plain(c.string), transform: c.pointer(Transform), properties: c.slice(properties(Property)) }, c.result(c.u64));
/** @internal */ export const tcWorldSetObjectBlocking: (world: number, id: bigint, transform: Given<Transform> | undefined, properties: Given<Properties>) => void =
  c.call("tc_world_set_object_blocking", { world: c.plain(c.u32), id: c.plain(c.u64), transform: c.pointer(Transform), properties: c.slice(properties(Property)) });
/** @internal */ export const tcWorldDeleteObjectBlocking: (world: number, id: bigint) => void =
  c.call("tc_world_delete_object_blocking", { world: c.plain(c.u32), id: c.plain(c.u64) });
/** @internal */ export const tcWorldNew: (settings: Given<Settings> | undefined, options: Given<Options> | undefined) => number =
  c.call("tc_world_new", { settings: c.pointer(Settings), options: c.pointer(Options) }, c.result(c.u32));
/** @internal */ export const tcWorldOpenBytes: (bytes: Given<Uint8Array>, options: Given<Options> | undefined) => number =
  c.call("tc_world_open_bytes", { bytes: c.slice(c.typed(Uint8Array, c.u8)), options: c.pointer(Options) }, c.result(c.u32));
/** @internal */ export const tcViewRaycast: (view: number, ray: Given<Ray> | undefined) => Hit =
  c.call("tc_view_raycast", { view: c.plain(c.u32), ray: c.pointer(Ray) }, c.result(Hit));
/** @internal */ export const tcViewSurface: (view: number, point: Given<Point> | undefined, hitsWater: boolean) => Hit =
  c.call("tc_view_surface", { view: c.plain(c.u32), point: c.pointer(Point), hitsWater: c.plain(c.bool) }, c.result(Hit));
/** @internal */ export const tcViewSweep: (view: number, hull: Given<Hull> | undefined, motion: Given<Point> | undefined) => Hit =
  c.call("tc_view_sweep", { view: c.plain(c.u32), hull: c.pointer(Hull), motion: c.pointer(Point) }, c.result(Hit));
/** @internal */ export const tcViewOverlap: (view: number, hull: Given<Hull> | undefined) => Hit =
  c.call("tc_view_overlap", { view: c.plain(c.u32), hull: c.pointer(Hull) }, c.result(Hit));
/** @internal */ export const tcWorldDigBlocking: (world: number, ray: Given<Ray> | undefined) => Hit =
  c.call("tc_world_dig_blocking", { world: c.plain(c.u32), ray: c.pointer(Ray) }, c.result(Hit));
/** @internal */ export const tcWorldPlaceBlocking: (world: number, ray: Given<Ray> | undefined, tile: Tile) => Hit =
  c.call("tc_world_place_blocking", { world: c.plain(c.u32), ray: c.pointer(Ray), tile: c.plain(Tile) }, c.result(Hit));
/** @internal */ export const tcUnitDefault: () => Unit =
  c.call("tc_unit_default", {  }, c.result(Unit));
/** @internal */ export const tcNavigatorNew: (world: number, unit: Given<Unit> | undefined) => number =
  c.call("tc_navigator_new", { world: c.plain(c.u32), unit: c.pointer(Unit) }, c.result(c.u32));
/** @internal */ export const tcNavigatorFree: (navigator: number) => void =
  c.call("tc_navigator_free", { navigator: c.plain(c.u32) });
/** @internal */ export const tcNavigatorRoute: (navigator: number, from: Given<Point> | undefined, to: Given<Point> | undefined) => number =
  c.call("tc_navigator_route", { navigator: c.plain(c.u32), from: c.pointer(Point), to: c.pointer(Point) }, c.result(c.u32));
/** @internal */ export const tcNavigatorRouteBlocking: (navigator: number, from: Given<Point> | undefined, to: Given<Point> | undefined) => number =
  c.call("tc_navigator_route_blocking", { navigator: c.plain(c.u32), from: c.pointer(Point), to: c.pointer(Point) }, c.result(c.u32));
/** @internal */ export const tcRouteFree: (route: number) => void =
  c.call("tc_route_free", { route: c.plain(c.u32) });
/** @internal */ export const tcRouteCost: (route: number) => number =
  c.call("tc_route_cost", { route: c.plain(c.u32) }, c.result(c.f64));
/** @internal */ export const tcRouteIsCurrent: (route: number) => boolean =
  c.call("tc_route_is_current", { route: c.plain(c.u32) }, c.result(c.bool));
/** @internal */ export const tcRouteCells: (route: number) => Cell[] =
  c.call("tc_route_cells", { route: c.plain(c.u32) }, c.buffer(c.list(Cell)));
/** @internal */ export const tcRoutePoints: (route: number, smoothed: boolean) => Point[] =
  c.call("tc_route_points", { route: c.plain(c.u32), smoothed: c.plain(c.bool) }, c.buffer(c.list(Point)));
/** @internal */ export const tcWorldSaveBytes: (world: number, pack: boolean) => Bytes =
  c.call("tc_world_save_bytes", { world: c.plain(c.u32), pack: c.plain(c.bool) }, c.result(Bytes));
/** @internal */ export const tcStreamNew: (world: number, options: Given<StreamOptions> | undefined) => number =
  c.call("tc_stream_new", { world: c.plain(c.u32), options: c.pointer(StreamOptions) }, c.result(c.u32));
/** @internal */ export const tcStreamFree: (stream: number) => void =
  c.call("tc_stream_free", { stream: c.plain(c.u32) });
/** @internal */ export const tcStreamUpdate: (stream: number, viewers: Given<Viewer[]>, budget: Given<Budget> | undefined) => Frame =
  c.call("tc_stream_update", { stream: c.plain(c.u32), viewers: c.slice(c.list(Viewer)), budget: c.pointer(Budget) }, c.result(Frame));
/** @internal */ export const tcStreamSettleBlocking: (stream: number, viewers: Given<Viewer[]>) => Frame =
  c.call("tc_stream_settle_blocking", { stream: c.plain(c.u32), viewers: c.slice(c.list(Viewer)) }, c.result(Frame));
/** @internal */ export const tcStreamReadiness: (stream: number, area: Given<Box> | undefined) => Readiness =
  c.call("tc_stream_readiness", { stream: c.plain(c.u32), area: c.pointer(Box) }, c.result(Readiness));
/** @internal */ export const tcStreamRetry: (stream: number) => void =
  c.call("tc_stream_retry", { stream: c.plain(c.u32) });
/** @internal */ export const tcWorldView: (world: number) => number =
  c.call("tc_world_view", { world: c.plain(c.u32) }, c.result(c.u32));
/** @internal */ export const tcWorldViewBlocking: (world: number) => number =
  c.call("tc_world_view_blocking", { world: c.plain(c.u32) }, c.result(c.u32));
/** @internal */ export const tcViewUpdate: (view: number) => void =
  c.call("tc_view_update", { view: c.plain(c.u32) });
/** @internal */ export const tcViewFree: (view: number) => void =
  c.call("tc_view_free", { view: c.plain(c.u32) });
/** @internal */ export const tcViewCellAt: (view: number, point: Given<Point> | undefined) => Cell =
  c.call("tc_view_cell_at", { view: c.plain(c.u32), point: c.pointer(Point) }, c.result(Cell));
/** @internal */ export const tcViewCellCentre: (view: number, cell: Given<Cell> | undefined) => Point =
  c.call("tc_view_cell_centre", { view: c.plain(c.u32), cell: c.pointer(Cell) }, c.result(Point));
/** @internal */ export const tcWorldFree: (world: number) => void =
  c.call("tc_world_free", { world: c.plain(c.u32) });
/** @internal */ export const tcWorldLoadAllBlocking: (world: number) => void =
  c.call("tc_world_load_all_blocking", { world: c.plain(c.u32) });
/** @internal */ export const tcWorldInfo: (world: number) => WorldInfo =
  c.call("tc_world_info", { world: c.plain(c.u32) }, c.result(WorldInfo));
/** @internal */ export const tcWorldProblems: (world: number) => Texts =
  c.call("tc_world_problems", { world: c.plain(c.u32) }, c.result(Texts));
