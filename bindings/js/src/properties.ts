// An object's properties, as a plain object.

import { type Layout, type Many, decode, encode, invalid, list } from "./layout.js";
import type { Property } from "./native.g.js";

/** A `number` is a float and a `bigint` an integer. The rest hold objects' ids, and a part goes when its owner does. */
export type Value =
  | boolean
  | bigint
  | number
  | string
  | Uint8Array
  | { reference: bigint }
  | { references: bigint[] }
  | { part: bigint }
  | { parts: bigint[] };

/** In those that you give, `undefined` takes a property away. */
export type Properties = Record<string, Value>;

function valueOf({ kind, integer, number, text, ids }: Property): unknown {
  if (kind === "bool") return integer !== 0n;
  if (kind === "integer") return integer;
  if (kind === "float") return number;
  if (kind === "text") return decode(text);
  if (kind === "bytes") return text;
  return { [kind]: kind.endsWith("s") ? ids : ids[0] };
}

function fieldsOf(value: any, key: string): Partial<Property> {
  if (value === undefined) return { kind: "none" };
  if (typeof value === "boolean") return { kind: "bool", integer: BigInt(value) };
  if (typeof value === "bigint") return { kind: "integer", integer: value };
  if (typeof value === "number") return { kind: "float", number: value };
  if (typeof value === "string") return { kind: "text", text: encode(value, key) };
  if (value instanceof Uint8Array) return { kind: "bytes", text: value };
  const kind = (["reference", "references", "part", "parts"] as const).find((own) => value?.[own] !== undefined);
  return kind ? { kind, ids: [value[kind]].flat() } : invalid(key, "a property's value", value);
}

export function properties(item: Layout<Property>): Many<Properties> {
  const all = list(item);
  return {
    size: all.size,
    read: (at, count) => Object.fromEntries(all.read(at, count).map((own) => [own.key, valueOf(own) as Value])),
    write: (value, name) =>
      all.write(Object.entries(value as object).map(([key, own]) => ({ key, ...fieldsOf(own, key) })), name),
  };
}
