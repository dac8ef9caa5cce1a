//! A whole frame loop, against an engine that only counts what it is given.

use std::collections::HashMap;
use std::time::Duration;
use tilecraft::cubegroup::{Pass, Triangles};
use tilecraft::samples::Hills;
use tilecraft::stream::{Budget, Event, Origin, Viewer, Workers};
use tilecraft::{
    CellBox, ChunkContent, ChunkKey, Settings, Stream, StreamOptions, Tileset, World, WorldError,
};

/// What the engine keeps of a chunk.
struct Node {
    position: [f32; 3],
    triangles: usize,
    instances: usize,
    colliders: usize,
}

fn main() -> Result<(), WorldError> {
    let hills = Hills::new(&World::new(), 1_000_000_000)?;
    let mut world = World::generated(Settings::default(), Tileset::starter(), hills.clone())?;
    world.edit_brushes(|edit| hills.lay(edit))?;
    world.set_memory_cap(Some(64 << 20));

    // This last step runs on the workers too, so it is the place to build the engine's own meshes.
    let mut stream =
        Stream::with_finish(&mut world, Workers::rayon(), StreamOptions::default(), |chunk: ChunkContent| {
            let mut opaque = Triangles::new();
            chunk.quads.triangulate(Pass::Opaque, chunk.kinds.materials(), &mut opaque);
            (opaque, chunk.batches, chunk.colliders)
        });
    let (mut origin, size) = (Origin::new(world.cell_size()), world.chunk_size());
    let mut nodes: HashMap<ChunkKey, Node> = HashMap::new();
    let mut player = [100.0, 90.0, 100.0];

    while player[0] < 200.0 {
        let viewers = [
            Viewer::frustum(player, [1.0, -0.3, 0.0], [0.0, 1.0, 0.0], 1.0, 16.0 / 9.0, 128.0)
                .with_levels([64.0]),
            // Physics needs the ground behind the camera as well.
            Viewer::cylinder(player, 16.0),
        ];
        for event in stream.update(&mut world, &viewers, Budget::time(Duration::from_millis(1))) {
            match event {
                Event::Entered { key, chunk } | Event::Changed { key, chunk } => {
                    let (mesh, batches, colliders) = chunk;
                    let position = origin.chunk(size, key);
                    nodes.insert(
                        key,
                        Node {
                            position,
                            triangles: mesh.len(),
                            instances: batches.len(),
                            colliders: colliders.len(),
                        },
                    );
                }
                Event::Left { key } => drop(nodes.remove(&key)),
                Event::Failed { error, .. } => return Err(error),
                _ => {}
            }
        }
        if origin.follow(player, 1024.0).is_some() {
            nodes.iter_mut().for_each(|(&key, node)| node.position = origin.chunk(size, key));
        }
        // The player waits for the ground, and so never falls through it.
        if stream.is_ready(CellBox::new([player[0] as i32, 0, 100], [player[0] as i32 + 2, 90, 100])) {
            player[0] += 2.0;
        }
        std::thread::sleep(Duration::from_millis(4));
    }

    let sum = |count: fn(&Node) -> usize| nodes.values().map(count).sum::<usize>();
    let [triangles, instances, colliders] =
        [sum(|n| n.triangles), sum(|n| n.instances), sum(|n| n.colliders)];
    println!("{} chunks: {triangles} triangles, {instances} instances, {colliders} colliders", nodes.len());
    assert!(triangles > 0 && instances > 0 && colliders > 0);
    Ok(())
}

#[test]
fn runs() -> Result<(), WorldError> {
    main()
}
