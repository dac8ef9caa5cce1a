//! Kits made in code, for cells of 1, and a disguise that leaves only their shapes to go by.

use tilecraft::stream::asset::{AssetPath, AssetSource, Embedded};
use tilecraft::{Asset, Model, Orientation, World, script};
use tilecraft_formats::kit::guess;

pub(super) type Colour = [u8; 4];
pub(super) const GRASS: Colour = [70, 170, 70, 255];
pub(super) const TAR: Colour = [40, 40, 45, 255];
pub(super) const STONE: Colour = [170, 165, 160, 255];
pub(super) const WOOD: Colour = [150, 90, 40, 255];
pub(super) const TILE: Colour = [200, 40, 40, 255];

#[derive(Clone, Default)]
pub(super) struct Art(pub(super) Model);

impl Art {
    /// With an upright prism. Its outline runs from +Z toward +X, and its top is flat or evenly tilted.
    pub(super) fn prism(
        mut self,
        outline: &[[f32; 2]],
        bottom: f32,
        top: impl Fn(f32, f32) -> f32,
        [lid, side]: [Colour; 2],
    ) -> Self {
        let (high, low) = (|[x, z]: [f32; 2]| [x, top(x, z), z], |[x, z]: [f32; 2]| [x, bottom, z]);
        self.0.add_polygon(&Vec::from_iter(outline.iter().copied().map(high)), lid);
        self.0.add_polygon(&Vec::from_iter(outline.iter().rev().copied().map(low)), side);
        for (&a, &b) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            self.0.add_polygon(&[low(a), low(b), high(b), high(a)], side);
        }
        self
    }

    pub(super) fn block(self, [x, y, z]: [f32; 3], [right, top, front]: [f32; 3], colour: Colour) -> Self {
        self.prism(&rect([x, z], [right, front]), y, |_, _| top, [colour; 2])
    }

    /// With a box that reaches so far to each side along X and Z.
    pub(super) fn centred(self, [x, z]: [f32; 2], [bottom, top]: [f32; 2], colour: Colour) -> Self {
        self.block([-x, bottom, -z], [x, top, z], colour)
    }

    /// With a top of this height over the cell, which is flat in each eighth.
    pub(super) fn surface(self, top: impl Fn(f32, f32) -> f32, colours: [Colour; 2]) -> Self {
        let rim = [[0, 1], [1, 1], [1, 0], [1, -1], [0, -1], [-1, -1], [-1, 0], [-1, 1i8]]
            .map(|point| point.map(|v| f32::from(v) / 2.0));
        (0..8).fold(self, |art, i| art.prism(&[[0.0; 2], rim[i], rim[(i + 1) % 8]], 0.0, &top, colours))
    }
}

pub(super) fn rect([left, back]: [f32; 2], [right, front]: [f32; 2]) -> [[f32; 2]; 4] {
    [[left, front], [right, front], [right, back], [left, back]]
}

/// A way between verges. `open` has a bit each for +Z, +X, -Z and -X.
pub(super) fn junction(open: u8, [way, verge]: [f32; 2], colours: [Colour; 2]) -> Art {
    let span = |i: i32| [[-0.5, -0.3], [-0.3, 0.3], [0.3, 0.5]][(i + 1) as usize];
    (0..9).map(|i| [i % 3 - 1, i / 3 - 1]).fold(Art::default(), |art, [x, z]| {
        let arm = [[0, 1], [1, 0], [0, -1], [-1, 0]].iter().position(|side| *side == [x, z]);
        let is_way = [x, z] == [0, 0] || arm.is_some_and(|arm| open >> arm & 1 != 0);
        let (top, colour) = if is_way { (way, colours[0]) } else { (verge, colours[1]) };
        art.block([span(x)[0], 0.0, span(z)[0]], [span(x)[1], top, span(z)[1]], colour)
    })
}

pub(super) type Kit = Vec<(&'static str, Art)>;

/// A world with a kit's guessed tileset.
pub(super) struct Level {
    pub(super) world: World,
    pub(super) notes: String,
    /// Of a cell, in the disguised models' units.
    unit: f32,
    names: Vec<(&'static str, String)>,
}

impl Level {
    /// Gives each model a meaningless name, a turn and an origin of its own, and all of them another unit.
    pub(super) fn new(kit: &Kit, seed: usize, script: &str) -> Self {
        let unit = [1.0, 0.25, 3.0, 100.0][seed % 4];
        let names = Vec::from_iter(
            (0..).zip(kit).map(|(i, (name, _))| (*name, format!("m{:02}", (i * 7 + seed * 5) % 23))),
        );
        let disguise = |(i, ((_, art), (_, name))): (usize, (&(_, Art), &(_, String)))| {
            let (mut model, turn) =
                (Model::default(), Orientation::turn_y((seed + i * (seed + 1)) as i32 % 4));
            let offset = [1.7, -0.6, 2.3].map(|away| (away + i as f32 * 0.37) * unit);
            art.0
                .parts
                .iter()
                .for_each(|part| model.part_mut(part.material.clone()).append(part, [unit; 3], turn, offset));
            (AssetPath::new(&format!("{name}.glb")).unwrap(), model)
        };
        let models = Vec::from_iter(kit.iter().zip(&names).enumerate().map(disguise));
        let guess = guess(&models);
        let files = models.iter().fold(Embedded::new(), |all, (path, _)| all.with(path.clone(), ""));
        let mut world = crate::gltf::world_with(&guess.toml, files);
        let decode = move |path: &AssetPath, _, _: &dyn AssetSource| {
            Ok(Asset::Model(models.iter().find(|own| own.0 == *path).unwrap().1.clone()))
        };
        assert_eq!(world.load_assets_blocking(decode), []);
        let notes = names.iter().fold(guess.notes.join("\n"), |notes, (name, own)| {
            notes.replace(&format!("`{own}"), &format!("`{name}"))
        });
        script::run_blocking(&mut world, script).unwrap_or_else(|error| panic!("{error}\n{notes}"));
        assert_eq!(world.brush_diagnostics_blocking().unwrap(), [], "{notes}");
        Self { world, notes, unit, names }
    }

    pub(super) fn kind(&self, name: &str) -> &str {
        &self.names.iter().find(|own| own.0 == name).unwrap().1
    }

    /// The sides of a cell, as the kit was made.
    pub(super) fn cell(&self) -> [f32; 3] {
        self.world.cell_size().map(|side| (side / self.unit * 1000.0).round() / 1000.0)
    }

    /// How far a ray goes, to two places. Lengths are as the kit was made.
    pub(super) fn reach(&self, from: [f64; 3], toward: [f64; 3]) -> Option<f64> {
        let unit = f64::from(self.unit);
        let hit = self.world.raycast(from.map(|v| v * unit), toward, 20.0 * unit).unwrap();
        hit.map(|hit| (hit.distance / unit * 100.0).round() / 100.0)
    }

    /// Of the highest solid at a place.
    pub(super) fn height(&self, x: f64, z: f64) -> f64 {
        ((10.0 - self.reach([x, 10.0, z], [0.0, -1.0, 0.0]).unwrap()) * 100.0).round() / 100.0
    }

    #[track_caller]
    pub(super) fn says(&self, words: &[&str]) {
        words.iter().for_each(|words| assert!(self.notes.contains(words), "no {words:?} in\n{}", self.notes));
    }
}
