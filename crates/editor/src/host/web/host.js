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

// What a page can be given at once. All of it must fit in its memory.
const MOST_FILES = 100_000;
const MOST_BYTES = 2 ** 30;

const isHidden = (name) => name.startsWith(".") || name === "__MACOSX";

function check(count, bytes) {
  if (count > MOST_FILES || bytes > MOST_BYTES) {
    throw new Error(`a browser takes ${MOST_FILES} files and 1 GiB at most; choose only those that you need`);
  }
}

// From [[path, File]] to [[path, bytes]].
async function readAll(files) {
  const shown = files.filter(([path]) => !path.split("/").some(isHidden));
  check(shown.length, shown.reduce((sum, [, file]) => sum + file.size, 0));
  const read = [];
  for (const [path, file] of shown) read.push([path, new Uint8Array(await file.arrayBuffer())]);
  return read;
}

// Gives [[path, bytes]], or null if the user thinks better of it.
export function pickFiles(accept, isFolder) {
  return new Promise((resolve) => {
    const keys = isFolder ? { webkitdirectory: true } : { accept, multiple: true };
    const input = Object.assign(document.createElement("input"), { type: "file" }, keys);
    input.oncancel = () => resolve(null);
    input.onchange = () => resolve(readAll([...input.files].map((file) => [file.webkitRelativePath || file.name, file])));
    input.click();
  });
}

// Adds [path, File] for each file in and under a dropped folder.
async function walk(folder, path, files) {
  const reader = folder.createReader();
  // It gives a hundred entries at a time.
  for (let some; (some = await new Promise((done, fail) => reader.readEntries(done, fail))).length > 0; ) {
    for (const entry of some.filter((entry) => !isHidden(entry.name))) {
      if (entry.isDirectory) await walk(entry, `${path}/${entry.name}`, files);
      else files.push([`${path}/${entry.name}`, await new Promise((done, fail) => entry.file(done, fail))]);
      check(files.length, 0);
    }
  }
}

let dropped = [];

// What was dropped can be asked for only while the event lasts.
export function watchDrops() {
  const note = (event) => (dropped = [...event.dataTransfer.items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()]));
  window.addEventListener("drop", note, { capture: true });
}

// Gives [[path, bytes]].
export async function takeDrop() {
  const files = [];
  for (const [entry, file] of dropped.splice(0)) {
    if (entry?.isDirectory) await walk(entry, entry.name, files);
    else if (file) files.push([file.name, file]);
  }
  return readAll(files);
}

// A browser acts on a key too unless it is told not to: Ctrl+D makes a bookmark, and Ctrl+1 goes to another tab.
export function keepKeys(isCommand) {
  const keep = ({ key, code, ctrlKey, metaKey, altKey, shiftKey, target }) => {
    const hasCtrl = ctrlKey || metaKey;
    const isText = target !== canvas() && (!hasCtrl || altKey) && !/^F\d/.test(key);
    return !isText && isCommand(key ?? "", code ?? "", hasCtrl, altKey, shiftKey);
  };
  window.addEventListener("keydown", (event) => keep(event) && event.preventDefault(), { capture: true });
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

export function setting(name) {
  return localStorage.getItem(`tilecraft/${name}`) ?? undefined;
}

export function keepSetting(name, text) {
  localStorage.setItem(`tilecraft/${name}`, text);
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
