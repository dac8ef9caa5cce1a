// Values in the WebAssembly's memory, laid out as C has them there. `native.g.ts` describes the C interface with these.

import { TilecraftError, alive } from "./failure.js";
import type { Box, Point, Status } from "./native.g.js";
import { Room } from "./tilecraft.js";
import { exports, heap } from "./wasm.js";

/** A value as you give it. What is left out is 0, false or empty. */
export type Given<T> = T extends Point | Box | string | number | bigint | boolean
  ? T
  : T extends Uint8Array
    ? Uint8Array
    : T extends readonly unknown[]
      ? { readonly [K in keyof T]: Given<T[K]> }
      : string extends keyof T
        ? Partial<T>
        : { [K in keyof T]?: Given<T[K]> | undefined };

type Word = number | bigint;

export interface Layout<T> {
  size: number;
  align: number;
  read(at: number): T;
  /** Into zeros. `name` is what errors call it. */
  write(at: number, value: unknown, name: string): void;
}

/** One that an argument can be. */
interface Scalar<T> extends Layout<T> {
  word(value: unknown, name: string): Word;
}

/** Any number of values in a row. */
export interface Many<T> {
  size: number;
  read(at: number, count: number): T;
  /** Gives their address and count. */
  write(value: unknown, name: string): [number, number];
}

export function invalid(name: string, wanted: string, value: unknown): never {
  const kind = Array.isArray(value) ? "an array" : value && typeof value === "object" ? "an object" : undefined;
  const found = kind ?? (typeof value === "string" ? JSON.stringify(value) : String(value));
  throw new TilecraftError("invalidArgument", `\`${name}\` must be ${wanted}, not ${found}`);
}

const ROOM = 1 << 16;
/** The first is kept, and the others last for one call. */
const rooms: Room[] = [];
let [start, next] = [0, 0];

function addRoom(bytes: number): number {
  const room = bytes < 2 ** 31 ? alive(() => Room.of(bytes)) : undefined;
  if (!room) throw new TilecraftError("refused", `there is no memory for ${bytes} bytes`);
  rooms.push(room);
  return room.address();
}

/** Zeros that last until the call ends. */
function allocate(bytes: number): number {
  start ||= next = addRoom(ROOM);
  const length = Math.ceil(bytes / 8) * 8;
  const at = next + length > start + ROOM ? addRoom(length) : (next += length) - length;
  new Uint8Array(heap().buffer, at, length).fill(0);
  return at;
}

function scalar<T>(
  size: number,
  read: (at: number) => T,
  put: (at: number, word: any) => void,
  word: (value: any, name: string) => Word,
): Scalar<T> {
  return { size, align: size, read, word, write: (at, value, name) => put(at, word(value, name)) };
}

const getU32 = (at: number) => heap().getUint32(at, true);
const setU32 = (at: number, word: number) => heap().setUint32(at, word, true);
const setU8 = (at: number, word: number) => heap().setUint8(at, word);
const setU64 = (at: number, word: bigint) => heap().setBigUint64(at, word, true);

const integer = (low: number, high: number) => (value: number, name: string) =>
  Number.isInteger(value) && value >= low && value <= high ? value : invalid(name, `an integer from ${low} to ${high}`, value);
const big = (cut: typeof BigInt.asIntN) => (value: unknown, name: string) =>
  typeof value === "bigint" && cut(64, value) === value ? value : invalid(name, "a bigint of 64 bits", value);
const float = (value: unknown, name: string) => (typeof value === "number" ? value : invalid(name, "a number", value));
const truth = (value: unknown, name: string) => (typeof value === "boolean" ? +value : invalid(name, "true or false", value));

export const bool = scalar(1, (at) => heap().getUint8(at) !== 0, setU8, truth);
export const u8 = scalar(1, (at) => heap().getUint8(at), setU8, integer(0, 255));
export const u32 = scalar(4, getU32, setU32, integer(0, 2 ** 32 - 1));
export const i32 = scalar(4, (at) => getU32(at) | 0, setU32, integer(-(2 ** 31), 2 ** 31 - 1));
export const u64 = scalar(8, (at) => heap().getBigUint64(at, true), setU64, big(BigInt.asUintN));
export const i64 = scalar(8, (at) => heap().getBigInt64(at, true), setU64, big(BigInt.asIntN));
export const f32 = scalar(4, (at) => heap().getFloat32(at, true), (at, word) => heap().setFloat32(at, word, true), float);
export const f64 = scalar(8, (at) => heap().getFloat64(at, true), (at, word) => heap().setFloat64(at, word, true), float);

/** A number in C, and a word here. */
export function choice<T extends string>(numbers: Record<T, number>): Scalar<T> & { of(word: number): T } {
  const words: T[] = [];
  for (const word in numbers) words[numbers[word]] = word;
  const number = (value: T, name: string) =>
    Object.hasOwn(numbers, value) ? numbers[value] : invalid(name, `one of ${words.join(", ")}`, value);
  return { ...scalar(4, (at) => words[getU32(at)]!, setU32, number), of: (word) => words[word]! };
}

export function row<T>(item: Layout<T>, length: number): Layout<T[]> {
  return {
    size: item.size * length,
    align: item.align,
    read: (at) => readItems(item, at, length),
    write(at, value, name) {
      if (!Array.isArray(value) || value.length > length) invalid(name, `an array of up to ${length}`, value);
      writeItems(item, at, value, name);
    },
  };
}

function readItems<T>(item: Layout<T>, at: number, count: number): T[] {
  const items = [];
  for (let index = 0; index < count; index++) items.push(item.read(at + index * item.size));
  return items;
}

function writeItems(item: Layout<unknown>, at: number, items: unknown[], name: string): void {
  items.forEach((value, index) => item.write(at + index * item.size, value, name));
}

export function list<T>(item: Layout<T>): Many<T[]> {
  return {
    size: item.size,
    read: (at, count) => readItems(item, at, count),
    write(value, name) {
      if (!Array.isArray(value)) invalid(name, "an array", value);
      const at = allocate(value.length * item.size);
      writeItems(item, at, value, name);
      return [at, value.length];
    },
  };
}

type Typed = Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer> | Uint8Array<ArrayBuffer>;

/** It reads a copy, since a view would go blank when the memory grows. */
export function typed<T extends Typed>(
  Kind: new (buffer: ArrayBuffer, at: number, count: number) => T,
  { size }: Layout<number>,
): Many<T> {
  return {
    size,
    read: (at, count) => new Kind(heap().buffer, at, at && count).slice() as T,
    write(value, name) {
      if (!(value instanceof Kind)) invalid(name, `a ${Kind.name}`, value);
      const at = allocate(value.byteLength);
      new Kind(heap().buffer, at, value.length).set(value);
      return [at, value.length];
    },
  };
}

const octets = typed(Uint8Array, u8);
const [encoder, decoder] = [new TextEncoder(), new TextDecoder("utf-8", { ignoreBOM: true })];

export function encode(value: unknown, name: string): Uint8Array {
  return typeof value === "string" && value.isWellFormed() ? encoder.encode(value) : invalid(name, "text", value);
}

export const decode = (bytes: Uint8Array) => decoder.decode(bytes);

/** An address and a length. */
export const bytes: Layout<Uint8Array> = {
  size: 8,
  align: 4,
  read: (at) => octets.read(getU32(at), getU32(at + 4)),
  write: (at, value, name) => octets.write(value, name).forEach((word, index) => setU32(at + 4 * index, word)),
};

export const text: Layout<string> = {
  ...bytes,
  read: (at) => (getU32(at + 4) === 0 ? "" : decode(bytes.read(at))),
  write: (at, value, name) => bytes.write(at, encode(value, name), name),
};

function readString(at: number): string {
  const all = new Uint8Array(heap().buffer, at);
  return at === 0 ? "" : decode(all.subarray(0, all.indexOf(0)));
}

/** The address of text that ends in a zero. */
export const string = scalar(4, (at) => readString(getU32(at)), setU32, (value, name) => {
  if (value === undefined) return 0;
  if (typeof value !== "string" || value.includes("\0")) invalid(name, "text with no zero in it", value);
  return octets.write(encode(`${value}\0`, name), name)[0];
});

/** A field that counts another's items, and one that owns them. Neither shows. */
export const length = { ...u32 };
export const memory = { ...u32 };

interface Counted extends Layout<number> {
  many: Many<unknown>;
  times: number;
  by: string[];
}

/** A field that points to as many items as `times` times the fields `by`. */
export function counted(many: Many<unknown>, times: number, by: string[]): Counted {
  return { ...u32, many, times, by };
}

function fields<T>(layouts: Record<string, Layout<unknown> | Counted>, isWhole: boolean): Layout<T> {
  const offsets: Record<string, number> = {};
  let [size, align] = [0, 1];
  for (const [key, own] of Object.entries(layouts)) {
    offsets[key] = Math.ceil(size / own.align) * own.align;
    [size, align] = [offsets[key] + own.size, Math.max(align, own.align)];
  }
  const shown = Object.entries(layouts).filter(([, own]) => own !== length && own !== memory);
  const members = shown.map(([key, own]) => {
    const offset = offsets[key]!;
    if (!("many" in own)) return { key, offset, read: own.read, write: own.write };
    const by = own.by.map((other) => offsets[other]! - offset);
    return {
      key,
      offset,
      read: (at: number) => own.many.read(getU32(at), by.reduce((count, step) => count * getU32(at + step), own.times)),
      write(at: number, value: unknown, name: string) {
        const [items, count] = own.many.write(value, name);
        setU32(at, items);
        setU32(at + by[0]!, count);
      },
    };
  });
  const keys = members.map(({ key }) => key);
  return {
    size: Math.ceil(size / align) * align,
    align,
    read(at) {
      const value: Record<string, unknown> = {};
      for (const { key, offset, read } of members) value[key] = read(at + offset);
      if (offsets.memory !== undefined) invoke("tc_memory_free", [getU32(at + offsets.memory)]);
      return value as T;
    },
    write(at, value: any, name) {
      if (!value || typeof value !== "object" || Array.isArray(value)) invalid(name, `{ ${keys.join(", ")} }`, value);
      for (const key in isWhole ? {} : value) {
        if (!keys.includes(key)) invalid(name, `made of ${keys.join(", ")}`, key);
      }
      for (const { key, offset, write } of members) {
        if (isWhole || value[key] !== undefined) write(at + offset, value[key], `${name}.${key}`);
      }
    },
  };
}

/** Any field may be left out, and one that it does not have is an error. */
export const struct = <T>(layouts: Record<string, Layout<unknown>>) => fields<T>(layouts, false);

/** Every field must be given, and others are passed over, so that an engine's vector will do. */
export const whole = <T>(layouts: Record<string, Layout<unknown>>) => fields<T>(layouts, true);

/** A list whose memory is the caller's to free. */
export function owned<T>(many: Many<T>): Layout<T> {
  const all = struct<{ items: T }>({ items: counted(many, 1, ["count"]), count: length, memory });
  return { ...all, read: (at) => all.read(at).items };
}

type Argument = (value: unknown, name: string) => Word | Word[];

export const plain = (own: Scalar<unknown>): Argument => own.word;
export const slice = (many: Many<unknown>): Argument => many.write;

export function pointer(own: Layout<unknown>): Argument {
  return (value, name) => {
    if (value === undefined) return 0;
    const at = allocate(own.size);
    own.write(at, value, name);
    return at;
  };
}

let statuses: { of(word: number): Status };

/** The choice that every call ends with. */
export function status<T extends Status>(numbers: Record<T, number>): Scalar<T> {
  return (statuses = choice(numbers));
}

function attempt(name: string, words: Word[]): number {
  return alive(() => exports[name]!(...words));
}

/** Throws what the last call had to say, unless it went well. */
export function check(word: number): void {
  const status = statuses.of(word);
  if (status !== "ok") throw new TilecraftError(status, readString(exports.tc_last_error!() >>> 0));
}

function invoke(name: string, words: Word[]): void {
  check(attempt(name, words));
}

type Outcome = (name: string, words: Word[]) => unknown;

export function result(own: Layout<unknown>): Outcome {
  return (name, words) => {
    const at = allocate(own.size);
    invoke(name, [...words, at]);
    return own.read(at);
  };
}

/** The first call says how much room the second needs. */
export function buffer(many: Many<unknown>): Outcome {
  return (name, words) => {
    const count = allocate(4);
    const word = attempt(name, [...words, 0, 0, count]);
    if (statuses.of(word) !== "shortBuffer") check(word);
    const at = allocate(getU32(count) * many.size);
    invoke(name, [...words, at, getU32(count), count]);
    return many.read(at, getU32(count));
  };
}

/** Takes back all that `run` allocates. */
function framed<T>(run: () => T): T {
  const [mark, kept] = [next, Math.max(rooms.length, 1)];
  try {
    return run();
  } finally {
    next = mark || start;
    while (rooms.length > kept) alive(() => rooms.pop()!.free());
  }
}

export function call(name: string, parameters: Record<string, Argument>, outcome: Outcome = invoke): any {
  const all = Object.entries(parameters);
  return (...values: unknown[]) =>
    framed(() => outcome(name, all.flatMap(([key, argument], index) => argument(values[index], key))));
}

/** A value as a call would take it, with zeros for what is left out. */
export function checked<T>(own: Layout<T>, value: unknown, name: string): T {
  return framed(() => own.read(pointer(own)(value, name) as number));
}
