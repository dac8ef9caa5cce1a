// What the WebAssembly needs of JavaScript. `wasm/src/host.rs` declares these functions.

import { die } from "./failure.js";

/** A server that sends nothing for this many milliseconds is asked again. */
const PATIENCE = 10_000;

export function panicked(message: string): void {
  die(message);
}

export function now(): number {
  return performance.now();
}

export function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

type Reply = { failure: string } | { url: string; status: number; reason: string; headers: string; body: Uint8Array };

/** Only an answer with the status `good` has its body read, and no further than just past `limit`. */
export async function get(url: string, range: string | undefined, good: number, limit: number): Promise<Reply> {
  const stop = new AbortController();
  let timer = setTimeout(() => stop.abort(), PATIENCE);
  try {
    // Chromium's cache makes parallel range requests for one file wait for each other.
    const how: RequestInit = range ? { headers: { Range: range }, cache: "no-store" } : {};
    const response = await fetch(url, { ...how, signal: stop.signal });
    const [reader, pieces] = [response.body?.getReader(), [] as Uint8Array[]];
    let length = 0;
    while (reader && response.status === good && length <= limit) {
      clearTimeout(timer);
      timer = setTimeout(() => stop.abort(), PATIENCE);
      const { value } = await reader.read();
      if (!value) break;
      pieces.push(value);
      length += value.length;
    }
    reader?.cancel().catch(() => {});
    const body = new Uint8Array(length);
    pieces.reduce((at, piece) => (body.set(piece, at), at + piece.length), 0);
    const headers = [...response.headers].map((header) => header.join(":")).join("\n");
    return { url: response.url || url, status: response.status, reason: response.statusText, headers, body };
  } catch {
    // The error itself may quote the URL, with its secrets.
    if (stop.signal.aborted) return { failure: `the server sent nothing for ${PATIENCE / 1000} s` };
    return { failure: "the server cannot be reached, or does not allow this site to read it (CORS)" };
  } finally {
    clearTimeout(timer);
  }
}
