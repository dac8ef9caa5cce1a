// The demo's valley, streamed from this site, with a handle on each node of its road.

import * as THREE from "three";
import { MapControls } from "three/addons/controls/MapControls.js";
import { TilecraftError, World } from "tilecraft";
import { Tiles } from "tilecraft/three";

const HINT = "Move an orange dot, and the bridge and the trees follow. Drag the ground to look around.";
const ROADS = ["main", "village"];

const find = (/** @type {string} */ id) => /** @type {HTMLButtonElement} */ (document.getElementById(id));
const say = (/** @type {string} */ text) => void (find("status").textContent = text);
addEventListener("error", (event) => say(event.message));
addEventListener("unhandledrejection", (event) => say(event.reason.message));

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const renderer = new THREE.WebGLRenderer({ canvas, antialias: true, alpha: true });
renderer.shadowMap.enabled = true;
renderer.toneMapping = THREE.NeutralToneMapping;

const camera = new THREE.PerspectiveCamera(56, 1, 0.5, 1200);
camera.position.set(277, 31, 472);
const controls = new MapControls(camera, canvas);
Object.assign(controls, { minDistance: 8, maxDistance: 160, maxPolarAngle: 1.4 });
controls.target.set(269, 13, 404);
controls.update();

const sun = new THREE.DirectionalLight(0xfff1d8, 3);
sun.castShadow = true;
sun.shadow.mapSize.setScalar(4096);
Object.assign(sun.shadow, { normalBias: 0.08, radius: 2 });
Object.assign(sun.shadow.camera, { left: -120, right: 120, top: 120, bottom: -120, far: 400 });

const world = await World.open("valley.tcw");
const tiles = new Tiles(world, { radius: 128, horizon: 700, onError: say });
const scene = new THREE.Scene().add(tiles, sun, sun.target, new THREE.HemisphereLight(0xcfe3ff, 0x7d8863, 1.8));
scene.fog = new THREE.Fog(0xd3e4f2, 40, 800);

// A frame is drawn only when something has changed.
let isStale = true;
controls.addEventListener("change", () => (isStale = true));

function resize() {
  renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
  renderer.setSize(innerWidth, innerHeight, false);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
  isStale = true;
}
addEventListener("resize", resize);
resize();

/** @typedef {{ node: import("tilecraft").Node, point: THREE.Vector3, dot: HTMLElement }} Handle */
/** @type {Map<bigint, Handle>} */
const handles = new Map();

/** Puts a handle on the road at each node. */
async function findNodes() {
  const found = await world.read((view) =>
    ROADS.flatMap((name) => {
      const line = view.trace(name).flat();
      return view.edges(name).flatMap((edge) => [edge.from, edge.to]).map((node) => {
        const point = new THREE.Vector3().copy(view.cellCentre(node.cell));
        const apart = (/** @type {import("tilecraft").Point} */ own) => Math.hypot(own.x - point.x, own.z - point.z);
        return { node, point: point.setY(line.reduce((a, b) => (apart(a) < apart(b) ? a : b), line[0] ?? point).y) };
      });
    }),
  );
  for (const { node, point } of found) {
    handles.set(node.id, { node, point, dot: handles.get(node.id)?.dot ?? addDot(node.id) });
  }
  const { canUndo, canRedo } = world.info();
  [find("undo").disabled, find("redo").disabled, find("save").disabled, isStale] = [!canUndo, !canRedo, false, true];
}

/**
 * The drag under way. The road moves once a frame at most, however fast the pointer does.
 * @type {{ id: bigint, level: THREE.Plane, to?: import("tilecraft").Cell } | undefined}
 */
let drag;

function addDot(/** @type {bigint} */ id) {
  const dot = find("nodes").appendChild(Object.assign(document.createElement("div"), { className: "node" }));
  dot.onpointerdown = (event) => {
    if (drag || event.button !== 0) return;
    dot.setPointerCapture(event.pointerId);
    dot.classList.add("held");
    drag = { id, level: new THREE.Plane(new THREE.Vector3(0, -1, 0), handles.get(id)?.point.y) };
    world.beginStep("Drag the road");
  };
  dot.onpointermove = (event) => {
    if (drag?.id !== id) return;
    const caster = new THREE.Raycaster();
    caster.setFromCamera(new THREE.Vector2((2 * event.clientX) / innerWidth - 1, 1 - (2 * event.clientY) / innerHeight), camera);
    const point = caster.ray.intersectPlane(drag.level, new THREE.Vector3());
    if (point && point.distanceTo(camera.position) < 300) drag.to = world.view.cellAt(point);
  };
  dot.onlostpointercapture = () => {
    dot.classList.remove("held");
    if (drag?.id !== id) return;
    follow();
    drag = undefined;
    world.endStep().then(findNodes);
  };
  return dot;
}

function follow() {
  const [to, node] = [drag?.to, drag && handles.get(drag.id)?.node];
  if (!drag || !to || !node) return;
  delete drag.to;
  if (to.x === node.cell.x && to.z === node.cell.z) return;
  world.moveNode(node, to).then(findNodes, (error) => {
    // A node cannot go just anywhere, and then it stays where it last could.
    if (!(error instanceof TilecraftError && error.code === "refused")) throw error;
  });
}

addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || !drag) return;
  drag = undefined;
  world.cancelStep().then(findNodes);
});
find("undo").onclick = () => world.undo().then(findNodes);
find("redo").onclick = () => world.redo().then(findNodes);
find("save").onclick = async () => {
  const href = URL.createObjectURL(new Blob([await world.save()]));
  Object.assign(document.createElement("a"), { href, download: "valley.tcw" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
};

function draw() {
  sun.target.position.copy(controls.target).round();
  sun.position.set(-90, 110, 55).add(sun.target.position);
  renderer.render(scene, camera);
  for (const { node, point, dot } of handles.values()) {
    const { x, y, z } = point.clone().project(camera);
    dot.hidden = Math.abs(z) > 1;
    dot.title = `${node.cell.x}, ${node.cell.z}`;
    dot.style.translate = `${((1 + x) * innerWidth) / 2}px ${((1 - y) * innerHeight) / 2}px`;
  }
}

let [hasLoaded, streamed] = [false, performance.now()];
renderer.setAnimationLoop(() => {
  follow();
  // Streaming gets a share of the time, so that the world takes few frames to come where drawing is slow.
  const milliseconds = THREE.MathUtils.clamp((performance.now() - streamed) * (hasLoaded ? 0.5 : 2), 6, 1000);
  const { events, isSettled } = tiles.update(camera, { milliseconds });
  streamed = performance.now();
  if (isStale || events.length > 0) draw();
  isStale = false;
  document.body.ariaBusy = String(!isSettled);
  if (isSettled && !hasLoaded) {
    hasLoaded = true;
    findNodes().then(() => say(HINT));
  }
});
