// What the editor needs of a browser. `js.rs` declares these functions.

// Gives [status, its words, the last URL, [[name, value]] of the headers that this page may see, the body].
// Only an answer with the status `good` has its body read.
export async function fetchAnswer(url, range, good) {
  // Chromium's cache makes parallel range requests for one file wait for each other.
  const response = await fetch(url, { headers: range ? { Range: range } : {}, cache: "no-store" }).catch(() => {
    throw new Error("the server cannot be reached, or does not allow this site to read it (CORS)");
  });
  if (response.status !== good) response.body?.cancel().catch(() => {});
  const body = new Uint8Array(response.status === good ? await response.arrayBuffer() : 0);
  return [response.status, response.statusText, response.url || url, [...response.headers], body];
}

export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

export function absoluteUrl(url) {
  return new URL(url, location.href).href;
}

// Gives [name, bytes], or null if the user thinks better of it.
export function pickFile(accept) {
  return new Promise((resolve, reject) => {
    const input = Object.assign(document.createElement("input"), { type: "file", accept });
    input.oncancel = () => resolve(null);
    input.onchange = () => {
      const [file] = input.files;
      file.arrayBuffer().then((buffer) => resolve([file.name, new Uint8Array(buffer)]), reject);
    };
    input.click();
  });
}

export function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

let database;

async function inShelf(mode, ask) {
  database ??= new Promise((resolve, reject) => {
    const request = indexedDB.open("tilecraft", 1);
    request.onupgradeneeded = () => request.result.createObjectStore("autosaves");
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  const transaction = (await database).transaction("autosaves", mode);
  const request = ask(transaction.objectStore("autosaves"));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

const DOWNLOAD = "download";

export function keepDownload(name, bytes, home) {
  shelfPut(DOWNLOAD, [name, bytes, home]).catch(console.warn);
}

// Gives [name, bytes, home], or undefined.
export function lastDownload() {
  return shelfGet(DOWNLOAD);
}

// The lock lasts as long as the tab. A page that is not served securely has no locks.
export function shelfHold(key) {
  navigator.locks?.request(key, () => new Promise(() => {}));
}

export function shelfPut(key, bytes) {
  return inShelf("readwrite", (store) => store.put(bytes, key));
}

export function shelfGet(key) {
  return inShelf("readonly", (store) => store.get(key));
}

export function shelfRemove(key) {
  return inShelf("readwrite", (store) => store.delete(key));
}

export async function shelfAbandoned() {
  const held = (await navigator.locks?.query())?.held.map((lock) => lock.name) ?? [];
  return (await inShelf("readonly", (store) => store.getAllKeys())).filter((key) => key !== DOWNLOAD && !held.includes(key));
}

export class Socket {
  constructor(url) {
    this.inbox = [];
    this.socket = Object.assign(new WebSocket(url), { binaryType: "arraybuffer" });
    this.socket.onmessage = (message) => this.inbox.push(new Uint8Array(message.data));
  }

  isOpen() {
    return this.socket.readyState === WebSocket.OPEN;
  }

  hasEnded() {
    return this.socket.readyState === WebSocket.CLOSED && this.inbox.length === 0;
  }

  receive() {
    return this.inbox.shift();
  }

  send(bytes) {
    this.socket.send(bytes);
  }

  close() {
    this.socket.close();
  }
}

export function showTitle(title, isUnsaved) {
  document.title = title;
  window.onbeforeunload = isUnsaved ? (event) => event.preventDefault() : null;
}

export function parameter(name) {
  return new URLSearchParams(location.search).get(name) ?? undefined;
}

export function randomBits() {
  return crypto.getRandomValues(new BigUint64Array(1))[0];
}

export function canvas() {
  return document.getElementById("editor");
}

// Takes the page's loading message away, or puts an error in its place.
export function started(error) {
  const message = document.getElementById("message");
  if (error) message.textContent = `The editor needs WebGL2, and could not start: ${error}`;
  else message.remove();
}

export function publish(controls, isBusy) {
  window.tilecraftProbe = { controls: controls ?? window.tilecraftProbe?.controls, isBusy, frame: performance.now() };
}
