// A world's models, materials and textures as three.js has them, each made once.

import * as THREE from "three";
import type { Material, Mesh, Tile, World } from "../index.js";

/** Makes the material that is drawn with. `usual` is what would be, and has the texture. */
export type MakeMaterial = (usual: THREE.MeshStandardMaterial | THREE.MeshBasicMaterial, own: Material) => THREE.Material;

/** What one draw call draws of a model. */
export interface Part {
  geometry: THREE.BufferGeometry;
  material: THREE.Material;
}

const WRAPS = { repeat: THREE.RepeatWrapping, mirror: THREE.MirroredRepeatWrapping, clamp: THREE.ClampToEdgeWrapping };

export function remembered<K, V>(all: Map<K, V>, key: K, make: () => V): V {
  if (!all.has(key)) all.set(key, make());
  return all.get(key)!;
}

export function geometryOf({ positions, normals, uvs, colours, indices, min, max }: Mesh): THREE.BufferGeometry {
  const geometry = new THREE.BufferGeometry()
    .setAttribute("position", new THREE.BufferAttribute(positions, 3))
    .setAttribute("normal", new THREE.BufferAttribute(normals, 3))
    .setAttribute("color", new THREE.BufferAttribute(colours, 4))
    .setIndex(new THREE.BufferAttribute(indices, 1));
  if (uvs.length > 0) geometry.setAttribute("uv", new THREE.BufferAttribute(uvs, 2));
  geometry.boundingBox = new THREE.Box3(new THREE.Vector3(...min), new THREE.Vector3(...max));
  geometry.boundingSphere = geometry.boundingBox.getBoundingSphere(new THREE.Sphere());
  return geometry;
}

/** With shadows, which water does not cast. The renderer says whether there are any. */
export function shaded<T extends THREE.Mesh<THREE.BufferGeometry, THREE.Material>>(mesh: T, isFar = false): T {
  [mesh.castShadow, mesh.receiveShadow] = [!isFar && !mesh.material.transparent, true];
  return mesh;
}

export class Art {
  readonly #models = new Map<string, Part[]>();
  readonly #materials = new Map<number, THREE.Material>();
  readonly #textures = new Map<string, THREE.Texture>();

  constructor(
    private readonly world: World,
    private readonly make: MakeMaterial = (usual) => usual,
  ) {}

  model(tile: Tile, level: number): Part[] {
    const part = (mesh: Mesh) => ({ geometry: geometryOf(mesh), material: this.material(mesh.material, true) });
    return remembered(this.#models, `${tile} ${level}`, () => this.world.model(tile, level).map(part));
  }

  /** Instances have materials of their own, or the renderer would look for its program again at each change. */
  material(number: number, isInstanced = false): THREE.Material {
    return remembered(this.#materials, isInstanced ? -number : number, () => {
      const own = this.world.material(number);
      const [red, green, blue, opacity] = own.colour;
      const common = {
        name: own.name,
        color: new THREE.Color(red, green, blue),
        map: own.texture === 0 ? null : this.#texture(own),
        vertexColors: true,
        opacity,
        alphaTest: own.cutoff,
        transparent: own.alpha === "blend",
        depthWrite: own.alpha !== "blend",
        side: own.isDoubleSided ? THREE.DoubleSide : THREE.FrontSide,
      };
      const lit = { emissive: new THREE.Color(...own.emissive), metalness: own.metallic, roughness: own.roughness };
      const usual = own.isUnlit ? new THREE.MeshBasicMaterial(common) : new THREE.MeshStandardMaterial({ ...common, ...lit });
      return this.make(usual, own);
    });
  }

  #texture({ texture, wrapU, wrapV, isSmooth }: Material): THREE.Texture {
    return remembered(this.#textures, [texture, wrapU, wrapV, isSmooth].join(), () => {
      const { pixels, width, height } = this.world.texture(texture);
      return Object.assign(new THREE.DataTexture(pixels, width, height), {
        colorSpace: THREE.SRGBColorSpace,
        wrapS: WRAPS[wrapU],
        wrapT: WRAPS[wrapV],
        magFilter: isSmooth ? THREE.LinearFilter : THREE.NearestFilter,
        minFilter: THREE.LinearMipmapLinearFilter,
        generateMipmaps: true,
        anisotropy: 4,
        needsUpdate: true,
      });
    });
  }

  dispose(): void {
    const geometries = [...this.#models.values()].flat().map((part) => part.geometry);
    for (const own of [...geometries, ...this.#materials.values(), ...this.#textures.values()]) own.dispose();
  }
}
