// Art for the tests: a kit, and a Tiled map.

const fs = require("node:fs");
const path = require("node:path");

// Eight red pixels by eight.
const RED = Buffer.from("iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAFUlEQVR42mO8IyLCgA0wMeAAg1MCANDoARQXWCREAAAAAElFTkSuQmCC", "base64");

// Gives the paths of the files.
function write(folder, files) {
  return Object.entries(files).map(([name, bytes]) => {
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, bytes);
    return file;
  });
}

// A red box that stands on its origin, as OBJ.
function box(...size) {
  const corner = (bits) => size.map((side, axis) => side * (((bits >> axis) & 1) - (axis === 1 ? 0 : 0.5))).join(" ");
  const faces = ["1 5 7 3", "2 4 8 6", "1 2 6 5", "3 7 8 4", "1 3 4 2", "5 6 8 7"].map((face) => `f ${face.replace(/\d/g, "$&/1")}`);
  return ["mtllib kit.mtl", "vt 0.5 0.5", "usemtl red", ...Array.from({ length: 8 }, (_, bits) => `v ${corner(bits)}`), ...faces].join("\n");
}

// A wall, a slab and a block, with numbers for names.
function writeKit(folder) {
  const models = { "1.obj": box(1, 1, 0.1), "2.obj": box(1, 0.05, 1), "3.obj": box(1, 1, 1) };
  write(path.join(folder, "Models"), { ...models, "kit.mtl": "newmtl red\nmap_Kd Textures/red.png\n", "Textures/red.png": RED });
  return folder;
}

function writeMap(folder) {
  const tiles = Array(64).fill(1).join(",");
  return write(folder, {
    "maps/one.tmx": `<map orientation="orthogonal" width="8" height="8" tilewidth="8" tileheight="8"><tileset firstgid="1" source="../sets/red.tsx"/>
      <layer name="ground" width="8" height="8"><data encoding="csv">${tiles}</data></layer></map>`,
    "sets/red.tsx": `<tileset name="red" tilewidth="8" tileheight="8" tilecount="1" columns="1"><image source="../art/red.png" width="8" height="8"/></tileset>`,
    "art/red.png": RED,
  });
}

module.exports = { writeKit, writeMap };
