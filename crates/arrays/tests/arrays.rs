//! The arrays in every space, against what the world itself says.

use glam::{DVec3, Mat4, Quat, Vec3};
use std::collections::BTreeMap;
use tilecraft::stream::{Event, Viewer, Workers};
use tilecraft::{ChunkKey, MicroTile, Settings, Stream, StreamOptions, Tileset, World, script};
use tilecraft_arrays::{Chunk, Conventions, Flattener, Instances, Mesh, Solids, Space};

/// On both sides of a chunk's border, with cells that are no cubes.
fn world() -> World {
    let kinds =
        "extends = 'starter'\n[kinds.turf]\ncolour = '#5d8f3e'\nsmooth = true\ntags = ['ground', 'soil']";
    let settings = Settings::default().with_cell_size([2.0, 3.0, 2.5]);
    let mut world = World::with_settings(settings, Tileset::from_toml(kinds).unwrap()).unwrap();
    let script = "fill -12,1,1 -1,2,12 grass\nfill 0,1,1 15,2,12 turf\nfill -3,3,2 -3,3,2 water\n\
        area woods woods --rect 2,7 14,11\npath main road.curved 2,3 8,4 14,3\n\
        fill -5,3,5 -5,3,5 stairs --turn 1\nfill -7,3,5 -7,3,5 house.cottage --mirror x --turn 1\n\
        fill -9,3,9 -9,3,9 wall.secret\nfill -6,3,9 -6,3,9 wall.bricks\nobject begin start -4,3,8 --turn 1";
    script::run_blocking(&mut world, script).unwrap();
    world
}

fn all_conventions() -> impl Iterator<Item = Conventions> {
    (0..16).map(|bits| {
        let [left_handed, z_up, clockwise, matrix_rows] = [1, 2, 4, 8].map(|bit| bits & bit != 0);
        Conventions { scale: if z_up { 100.0 } else { 1.0 }, left_handed, z_up, clockwise, matrix_rows }
    })
}

struct Engine {
    space: Space,
    models: Flattener,
    stream: Stream<Chunk>,
    chunks: BTreeMap<ChunkKey, Chunk>,
}

impl Engine {
    fn new(world: &mut World, conventions: Conventions) -> Self {
        let space = Space::new(conventions, world.cell_size()).unwrap();
        let [models, flattener] = [(); 2].map(|()| Flattener::new(world, space));
        let finish = move |content| flattener.chunk(content);
        let stream = Stream::with_finish(world, Workers::blocking(), StreamOptions::default(), finish);
        let mut engine = Self { space, models, stream, chunks: BTreeMap::new() };
        engine.update(world);
        engine
    }

    fn update(&mut self, world: &mut World) {
        for event in self.stream.settle_blocking(world, &[Viewer::sphere([0.0; 3], 60.0)]) {
            let (Event::Entered { key, chunk } | Event::Changed { key, chunk }) = event else {
                panic!("{event:?}")
            };
            self.chunks.insert(key, chunk);
        }
    }

    fn matrices(&self, own: &Instances) -> Vec<Mat4> {
        let rows =
            |floats: &[f32]| Mat4::from_cols_slice(&[floats, &[0.0, 0.0, 0.0, 1.0]].concat()).transpose();
        match self.space.conventions().matrix_rows {
            true => own.matrices.chunks(12).map(rows).collect(),
            false => own.matrices.chunks(16).map(Mat4::from_cols_slice).collect(),
        }
    }

    /// Every mesh, and the transform that the engine draws it with.
    fn draws(&self, world: &World) -> Vec<(Mesh, Mat4)> {
        let mut draws = Vec::new();
        for chunk in self.chunks.values() {
            let at = |shift: [f32; 3]| {
                Mat4::from_translation(DVec3::from(chunk.origin).as_vec3() + Vec3::from(shift))
            };
            draws.extend(chunk.meshes.iter().map(|mesh| (mesh.clone(), at([0.0; 3]))));
            let moving = chunk.movers.iter().map(|own| (&own.instances, at(own.position)));
            for (all, parent) in moving.chain([(&chunk.instances, at([0.0; 3]))]) {
                for own in all {
                    for mesh in self.models.model(world.kinds(), own.model, 0) {
                        draws.extend(
                            self.matrices(own).into_iter().map(|matrix| (mesh.clone(), parent * matrix)),
                        );
                    }
                }
            }
        }
        draws
    }

    /// Out of a triangle's front, as this engine takes its corners.
    fn front(&self, [a, b, c]: [Vec3; 3]) -> Vec3 {
        let Conventions { left_handed, clockwise, .. } = self.space.conventions();
        (b - a).cross(c - a) * if left_handed == clockwise { 1.0 } else { -1.0 }
    }
}

/// The sum of the middles of some triangles, each times its area, which does not depend on their order.
fn moment(triangles: impl Iterator<Item = [DVec3; 3]>) -> DVec3 {
    triangles.map(|[a, b, c]| (a + b + c) * (b - a).cross(c - a).length()).sum()
}

#[test]
fn every_space_draws_what_the_stream_gave_with_its_fronts_outwards() {
    let mut world = world();
    let (mut plain, mut wanted) =
        (Stream::new(&mut world, Workers::blocking(), StreamOptions::default()), DVec3::ZERO);
    for event in plain.settle_blocking(&mut world, &[Viewer::sphere([0.0; 3], 60.0)]) {
        let Event::Entered { key, chunk } = event else { panic!("{event:?}") };
        let (mut all, mut cubes) =
            (Vec::from_iter(chunk.bent.triangles()), tilecraft::cubegroup::Triangles::new());
        for pass in tilecraft::cubegroup::Pass::ALL {
            chunk.quads.triangulate(pass, world.kinds().materials(), &mut cubes);
            all.extend(
                cubes.indices.as_chunks().0.iter().map(|own| own.map(|i| cubes.positions[i as usize])),
            );
        }
        for batch in chunk.batches.at_rest() {
            let model = world.model(batch.key().tile());
            for rows in batch.matrices() {
                let moved =
                    |[x, y, z]: [f32; 3]| rows.map(|row| row[0] * x + row[1] * y + row[2] * z + row[3]);
                all.extend(model.triangles().map(|own| own.map(moved)));
            }
        }
        let corner = DVec3::from(world.chunk_size().origin(key).map(|own| own as f64));
        let point =
            |own: [f32; 3]| (corner + Vec3::from(own).as_dvec3()) * Vec3::from(world.cell_size()).as_dvec3();
        wanted += moment(all.into_iter().map(|own| own.map(point)));
    }
    for conventions in all_conventions() {
        let (engine, mut found) = (Engine::new(&mut world, conventions), DVec3::ZERO);
        for (mesh, matrix) in engine.draws(&world) {
            assert!(matrix.determinant() > 0.0);
            let corners = |own: &[u32; 3]| own.map(|i| Vec3::from(mesh.positions[i as usize]));
            let agreement =
                |own: &[u32; 3]| engine.front(corners(own)).dot(mesh.normals[own[0] as usize].into());
            let area = mesh.triangles.iter().map(|own| engine.front(corners(own)).length()).sum::<f32>();
            assert!(mesh.triangles.iter().map(agreement).sum::<f32>() > 0.8 * area, "{conventions:?}");
            let back = |own: Vec3| {
                DVec3::from(engine.space.world_point(matrix.transform_point3(own).as_dvec3().into()))
            };
            found += moment(mesh.triangles.iter().map(|own| corners(own).map(back)));
        }
        assert!(found.distance(wanted) < 1e-6 * wanted.length(), "{conventions:?}: {found} and {wanted}");
    }
}

#[test]
fn the_axes_are_those_of_the_table() {
    let seen = |left_handed, z_up| {
        let conventions = Conventions { left_handed, z_up, ..Conventions::GLTF };
        Space::new(conventions, [1.0; 3]).unwrap().point([1.0, 2.0, 3.0]).map(|own| own as i32)
    };
    assert_eq!([seen(false, false), seen(true, false)], [[1, 2, 3], [-1, 2, 3]]);
    assert_eq!([seen(false, true), seen(true, true)], [[1, -3, 2], [1, 3, 2]]);
}

#[test]
fn an_object_faces_the_same_way_in_every_space() {
    let mut world = world();
    for conventions in all_conventions() {
        let engine = Engine::new(&mut world, conventions);
        let placed = engine.chunks.values().flat_map(|own| &own.objects).next().unwrap().transform;
        let direction = |own| DVec3::from(engine.space.direction(own)).as_vec3();
        let front = Quat::from_array(placed.rotation.map(|own| own as f32)) * direction([0.0, 0.0, 1.0]);
        assert!(front.abs_diff_eq(direction([1.0, 0.0, 0.0]), 1e-6), "{conventions:?}");
        assert_eq!(engine.space.world_transform(placed).position, [-3.5, 3.0, 8.5]);
    }
}

#[test]
fn solids_lie_where_rays_stop() {
    let mut world = world();
    for conventions in all_conventions().step_by(3) {
        let engine = Engine::new(&mut world, conventions);
        let (scale, mut counts) = (conventions.scale as f32, [0; 3]);
        let mut check = |solids: &Solids, at: Vec3| {
            // A point on a solid has something solid within a hair.
            let mut is_solid = |sort: usize, point: Vec3| {
                counts[sort] += 1;
                let centre = engine.space.world_point((at + point).as_dvec3().into());
                world
                    .overlap(tilecraft::Hull::cuboid([0.05; 3]).unwrap(), centre)
                    .unwrap()
                    .ok_or(centre)
                    .inspect_err(|at| eprintln!("nothing is at {at:?}"))
                    .is_ok()
            };
            assert!(solids.boxes.iter().flatten().all(|own| is_solid(0, (*own).into())));
            assert!(solids.boxes.iter().all(|[low, high]| Vec3::from(*low).cmplt((*high).into()).all()));
            assert!(solids.wedges.iter().flatten().all(|own| is_solid(1, (*own).into())));
            for corners in solids
                .triangles
                .iter()
                .step_by(7)
                .map(|own| own.map(|i| Vec3::from(solids.positions[i as usize])))
            {
                let out = engine.front(corners).normalize_or_zero() * 0.01 * scale;
                assert!(is_solid(2, corners.into_iter().sum::<Vec3>() / 3.0 + out), "{conventions:?}");
            }
        };
        for chunk in engine.chunks.values() {
            let origin = DVec3::from(chunk.origin).as_vec3();
            check(&chunk.solids, origin);
            chunk.movers.iter().for_each(|own| check(&own.solids, origin + Vec3::from(own.position)));
        }
        assert!(counts.iter().all(|own| *own > 0), "{counts:?}");
        assert_eq!(
            engine
                .chunks
                .values()
                .flat_map(|own| &own.movers)
                .filter(|own| own.solids != Solids::default())
                .count(),
            1
        );
    }
}

#[test]
fn a_revision_changes_with_its_matrices_and_only_then() {
    let mut world = world();
    let mut engine = Engine::new(&mut world, Conventions::GLTF);
    let key = ChunkKey::new(-1, 0, 0);
    let bricks =
        world.micro_tiles(world.kinds()[world.tile("wall.bricks").unwrap().kind()].slot, [-6, 3, 9]).unwrap();
    let ruin = world
        .restyling(bricks.iter().take(3).map(|own| (own.0, 2)).collect::<Vec<(MicroTile, u8)>>())
        .unwrap();
    let edits =
        [ruin, script::Verbs::new().describe_blocking(&mut world, "fill -2,3,11 -2,3,11 brick").unwrap()];
    let mut undone = Vec::new();
    for step in 0..4 {
        let before = engine.chunks[&key].instances.clone();
        let edit = edits.get(step).cloned().or_else(|| undone.pop()).unwrap();
        let undo = world.apply(&edit).unwrap().undo;
        undone.extend((step < 2).then_some(undo));
        engine.update(&mut world);
        let after = &engine.chunks[&key].instances;
        assert!(*after != before, "step {step}");
        for (old, new) in
            before.iter().filter_map(|old| Some((old, after.iter().find(|new| new.model == old.model)?)))
        {
            assert_eq!(old.revision == new.revision, old.matrices == new.matrices, "step {step}");
        }
    }
}
