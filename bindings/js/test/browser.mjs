// The installed package in Chromium. Its pictures are left in `pictures`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { play } from "./play.mjs";
import { CHECKOUT, kit, serve, tilecraft } from "./support.mjs";

const onPath = (name) => process.env.PATH.split(path.delimiter).map((own) => path.join(own, name)).find(fs.existsSync);
const executablePath = process.env.CHROMIUM ?? onPath("chromium");
const args = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
const [host, browser] = [await serve(), await chromium.launch({ executablePath, args })];
after(() => (host.close(), browser.close()));

/** Runs `use` on a page, which must have nothing to complain of. */
async function visit(name, viewport, use) {
  const [page, faults] = [await browser.newPage({ viewport }), []];
  // It is only there to end a test that would hang.
  page.setDefaultTimeout(Number(process.env.PATIENCE ?? 300) * 1000);
  const broken = new Promise((_, reject) => page.on("pageerror", reject));
  page.on("console", (line) => line.type() === "error" && !line.location().url.endsWith("favicon.ico") && faults.push(line.text()));
  await Promise.race([broken, page.goto(host.url + name).then(() => use(page))]).finally(() => page.close());
  assert.deepEqual(faults, []);
}

/** The colours on the screen at some points. */
async function colours(page, name, points) {
  const picture = await page.screenshot({ path: `pictures/${name}.png` });
  const read = async ([encoded, points]) => {
    const bitmap = await createImageBitmap(await (await fetch(`data:image/png;base64,${encoded}`)).blob());
    const canvas = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
    canvas.drawImage(bitmap, 0, 0);
    return points.map(([x, y]) => [...canvas.getImageData(x, y, 1, 1).data]);
  };
  const word = ([red, green, blue]) =>
    Math.max(red, green, blue) - Math.min(red, green, blue) < 25 ? "grey" : red > green && red > blue ? "red" : green > blue ? "green" : "blue";
  return (await page.evaluate(read, [picture.toString("base64"), points])).map(word);
}

const IMPORTS = /<script type="importmap">[^]*?<\/script>/.exec(fs.readFileSync("index.html", "utf8"))[0];
fs.writeFileSync("blank.html", `<!doctype html>${IMPORTS}<body style="margin: 0">`);
kit("kit");

test("a visitor drags the example's road, takes that back, and downloads the world", () =>
  visit("", { width: 640, height: 400 }, async (page) => {
    const dot = (title) => page.locator(`.node[title="${title}"]`);
    const settled = async () => {
      await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
      await page.waitForSelector("body[aria-busy=false]");
    };
    const middle = ({ x, y, width, height }) => [x + width / 2, y + height / 2];
    const [from, fork] = [middle(await dot("279, 429").boundingBox()), middle(await dot("276, 443").boundingBox())];
    const [to, beside] = [160, 28].map((right) => [fork[0] + right, fork[1]]);
    assert.notDeepEqual(await colours(page, "before", [beside]), ["grey"]);
    await page.mouse.move(...from);
    await page.mouse.down();
    await page.mouse.move(...to, { steps: 2 });
    await page.mouse.up();
    await dot("279, 429").waitFor({ state: "detached" });
    await settled();
    assert.deepEqual(await colours(page, "after", [beside]), ["grey"]);

    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
    await download.saveAs("dragged.tcw");
    assert.notEqual(tilecraft(["trace", "dragged.tcw", "main"]), tilecraft(["trace", "valley.tcw", "main"]));
    await page.click("#undo");
    await dot("279, 429").waitFor();
    assert(await page.isDisabled("#undo"));
  }));

test("textures, models and their mirror images are the right way round", () =>
  visit("blank.html", { width: 400, height: 100 }, async (page) => {
    await page.evaluate(async () => {
      const [THREE, { World }, { Tiles }] = await Promise.all(["three", "tilecraft", "tilecraft/three"].map((own) => import(own)));
      const [tiles, renderer] = [new Tiles(await World.open("kit/level.tcw")), new THREE.WebGLRenderer()];
      // A cell is 50 pixels, and cell 0,0 begins at 200,50.
      const camera = new THREE.OrthographicCamera(-4, 4, 1, -1, 0, 3).translateZ(2);
      while (!tiles.update(camera).isSettled) await new Promise(requestAnimationFrame);
      renderer.setSize(400, 100);
      renderer.render(new THREE.Scene().add(tiles, new THREE.AmbientLight(0xffffff, 3)), camera);
      document.body.append(renderer.domElement);
    });
    const [cube, sail, mirrored] = [[[225, 10], [225, 40]], [[303, 15], [310, 42], [345, 15]], [[146, 15], [105, 15]]];
    const found = await colours(page, "kit", [...cube, ...sail, ...mirrored]);
    assert.deepEqual(found, ["red", "blue", "red", "blue", "grey", "red", "grey"]);
  }));

test("a world that streams from a host has the checksums that its bytes give under Node", () =>
  visit("blank.html", { width: 100, height: 100 }, async (page) => {
    const steps = "open 1 0 0 0 0 0\nlook 280 14 430 40 0\nmove-node main 279,429 282,432\nray 280 40 430 270 0 440\nundo";
    const found = await page.evaluate(async (steps) => (await import("./test/play.mjs")).play("valley.tcw", steps), steps);
    assert.equal(found.printed, (await play(fs.readFileSync("valley.tcw"), steps)).printed);
  }));

test("the manual's page shows the valley, with an import map and through Vite", async () => {
  const manual = fs.readFileSync(`${CHECKOUT}/docs/javascript.md`, "utf8");
  const [index, imports] = [...manual.matchAll(/```html\n([^]*?)```/g)].map((block) => block[1]);
  fs.mkdirSync("page/public", { recursive: true });
  fs.copyFileSync("valley.tcw", "page/public/valley.tcw");
  fs.writeFileSync("page/index.html", index);
  execFileSync("node", ["node_modules/vite/bin/vite.js", "build", "page", "--base", "./"], { stdio: "pipe" });
  fs.writeFileSync("mapped.html", index.replace("<script", `${imports}<script`));
  for (const name of ["mapped.html", "page/dist/"]) {
    await visit(name, { width: 160, height: 100 }, async (page) => {
      while ((await colours(page, "manual", [[10, 95]]))[0] !== "green");
    });
  }
});
