// The editor in a browser's page, driven by mouse and keys. It finds its controls through `?probe`.

const assert = require("node:assert/strict");
const path = require("node:path");

// In seconds. It is only there to end a test that would hang.
const PATIENCE = Number(process.env.PATIENCE ?? 300) * 1000;

class Editor {
  static async open(context, url, folder, evenIfBusy = false) {
    const editor = Object.assign(new Editor(), { page: await context.newPage(), folder, faults: [] });
    editor.page.setDefaultTimeout(PATIENCE);
    editor.page.on("pageerror", (error) => editor.faults.push(error));
    editor.page.on("console", (line) => {
      if (line.type() === "error" && !/status of (403|404|429|503)|ERR_CONNECTION_REFUSED/.test(line.text())) editor.faults.push(line.text());
    });
    await editor.page.goto(`${url}${url.includes("?") ? "&" : "?"}probe`);
    await editor.settle(evenIfBusy);
    return editor;
  }

  // Waits until something holds in the page.
  async until(holds, argument) {
    const end = Date.now() + PATIENCE;
    while (!(await this.page.evaluate(holds, argument))) {
      assert.deepEqual(this.faults, []);
      assert(Date.now() < end, `it never came to ${holds} of ${argument}`);
      await this.page.waitForTimeout(50);
    }
  }

  // Waits for a frame that has seen all input so far, and then until no more is to come.
  async settle(evenIfBusy = false) {
    for (let round = 0; round < 2; round++) {
      await this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
      await this.until((anyhow) => window.tilecraftProbe?.controls && (anyhow || !tilecraftProbe.isBusy), evenIfBusy);
    }
  }

  async sees(text) {
    await this.until((text) => tilecraftProbe.controls.some(([name]) => name.includes(text)), text);
  }

  async names() {
    return this.page.evaluate(() => tilecraftProbe.controls.map(([name]) => name));
  }

  // Where the control of this name is. A network's node is named `node X,Z`.
  async find(name) {
    const found = await this.page.evaluate((name) => tilecraftProbe.controls.findLast(([own]) => own === name), name);
    assert(found, `there is no \`${name}\` among ${await this.names()}`);
    return found.slice(1);
  }

  async click(name) {
    await this.page.mouse.click(...(await this.find(name)));
    await this.settle();
  }

  async press(keys) {
    await this.page.keyboard.press(keys);
    await this.settle();
  }

  // Drags one control onto another.
  async carry(from, to) {
    await this.page.mouse.move(...(await this.find(from)));
    await this.page.mouse.down();
    await this.settle();
    await this.page.mouse.move(...(await this.find(to)), { steps: 2 });
    await this.settle();
    await this.page.mouse.up();
    await this.settle();
  }

  // Drops files and folders on the page, as the system would.
  async drop(files) {
    const browser = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files, dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"]) await browser.send("Input.dispatchDragEvent", { type, x: 550, y: 300, data });
  }

  // The file that an action downloads.
  async download(action) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), action()]);
    const file = path.join(this.folder, download.suggestedFilename());
    await download.saveAs(file);
    return file;
  }

  async shot(name) {
    return this.page.screenshot({ path: path.join(this.folder, `${name}.png`) });
  }

  // The mean colour on the screen around a point.
  async colour([x, y]) {
    const picture = await this.page.screenshot({ clip: { x: x - 2, y: y - 2, width: 5, height: 5 } });
    return this.page.evaluate(async (bytes) => {
      const canvas = new OffscreenCanvas(5, 5).getContext("2d");
      canvas.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
      const { data } = canvas.getImageData(0, 0, 5, 5);
      return [0, 1, 2].map((part) => data.filter((_, n) => n % 4 === part).reduce((a, b) => a + b, 0) / 25);
    }, [...picture]);
  }

  async close() {
    await this.page.close();
    assert.deepEqual(this.faults, []);
  }
}

module.exports = { Editor };
