// It is only compiled, against the installed package. So is the example.

import * as THREE from "three";
import { type Batch, TilecraftError, type Viewer, World } from "tilecraft";
import { Tiles } from "tilecraft/three";

const world = await World.open(new URL("https://example.com/a.tcw"), { game: true, space: { leftHanded: true } });
const viewer: Partial<Viewer> = { position: new THREE.Vector3(), radius: 100, levels: [50], sight: "cylinder" };
const batches: Batch[] = world.stream({ noSolids: true }).update([viewer]).events.flatMap((event) => event.chunk.batches);
const distance: number | undefined = world.view.raycast(new THREE.Ray())?.distance;
const id: bigint = await world.createObject("chest", { properties: { gold: 5n, label: undefined } });
const code: "pending" | undefined = [new Error()].map((own) => (own instanceof TilecraftError && own.code === "pending" ? own.code : undefined))[0];
new THREE.Scene().add(new Tiles(world, { material: (usual) => new THREE.MeshToonMaterial({ map: usual.map }) }));
new Blob([await world.save()]);

// @ts-expect-error: there is no such slot.
world.view.cell({ x: 0, y: 0, z: 0 }, "roof");
// @ts-expect-error: a point has three numbers.
world.stream().update([{ position: { x: 0 } }]);
// @ts-expect-error: there is no such option.
world.stream({ noSolid: true });
// @ts-expect-error: handles are the package's own.
world.handle;

export { batches, code, distance, id };
