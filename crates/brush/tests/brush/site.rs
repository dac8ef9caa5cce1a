//! A small world to test on, and drawings of it as text.

use std::collections::BTreeMap;
use std::sync::Arc;
use tilecraft_brush::*;
use tilecraft_grid::*;
use tilecraft_morsels::{SeededIds, Store, Transaction};

const STARTER_STYLES: &str = include_str!("../../../tileset/src/starter/styles.toml");

pub(crate) fn kinds() -> KindTable {
    let mut kinds = KindTable::new();
    let cube = Look::Cube(Cube::solid(kinds.set_material(Material::new("grey", [128; 4])).unwrap()));
    let cubes = [
        ("grass dirt", "ground soil"),
        ("stone sand snow", "ground"),
        ("water", "water"),
        ("imported fallback", ""),
    ];
    for (names, tags) in cubes {
        for name in names.split(' ') {
            kinds.add(Kind::new(name, cube.clone()).with_tags(tags.split_whitespace())).unwrap();
        }
    }
    let models = [
        ("road.", "end straight corner tee cross ramp bridge", "road", 1),
        ("rail.", "end straight corner tee cross ramp bridge", "rail", 1),
        ("river.", "end straight corner tee cross fall", "river water", 1),
        ("", "crossing", "road rail", 1),
        ("", "pier", "bridge", 1),
        ("", "paving paving.edge paving.corner paving.inner paving.ramp", "road", 1),
        ("", "slope slope.outer slope.inner", "slope", 1),
        ("", "floor ceiling wall wall_z doorway stairs house", "building", 1),
        ("tree.", "pine oak birch", "tree", 3),
        ("rock.", "small large", "rock", 3),
        ("flower.", "red yellow white", "flower", 3),
        ("", "lamp bench fence fence.gate", "furniture", 1),
        ("house.", "cottage hall", "building", 1),
        ("rampart.", "end straight corner tee cross ramp tower gate arch pier", "building", 1),
        ("highway.", "straight join corner corner.2 corner.3 ramp bridge bridge.3", "road", 1),
        ("", "panel panel.cracked panel.ground facade window door railing parapet", "building", 1),
        ("", "gable gable.slope gable.peak post post.inner foundation stairs.long", "building", 1),
        ("roof.", "slope hip valley ridge end peak flat", "building", 1),
        ("river.", "corner.2", "river water", 1),
    ];
    for (prefix, names, tags, appearances) in models {
        for name in names.split(' ') {
            let kind = Kind::new(format!("{prefix}{name}"), Look::Model(vec![String::new(); appearances]));
            let slot = match name {
                "lamp" | "bench" => Slot::Prop,
                "fence" | "fence.gate" | "facade" | "window" | "door" | "railing" | "parapet" => Slot::WallZ,
                _ if name.starts_with("panel") || name.starts_with("gable") => Slot::WallZ,
                _ => Slot::from_name(name).unwrap_or_default(),
            };
            let footprint = match (prefix, name) {
                ("", "house") => [2, 1, 3],
                (_, "cottage" | "corner.2") => [2, 1, 2],
                (_, "hall") => [3, 1, 2],
                (_, "corner.3") => [3, 1, 3],
                ("highway.", "bridge.3") => [1, 1, 3],
                ("highway.", "ramp") | (_, "stairs.long") => [1, 1, 2],
                ("rampart.", _) if name != "pier" => [1, 2, 1],
                _ => [1; 3],
            };
            kinds.add(kind.with_tags(tags.split(' ')).with_slot(slot).with_footprint(footprint)).unwrap();
        }
    }
    let earth = kinds.find_material("grey").unwrap();
    kinds.add(Kind::new("grass.smooth", Look::Smooth(earth)).with_tags(["ground", "soil"])).unwrap();
    for (style, tags) in [("lane", "road"), ("line", "rail"), ("brook", "river water")] {
        kinds
            .add(Kind::new(CurveStyle::cell_kind(style), Look::Model(Vec::new())).with_tags(tags.split(' ')))
            .unwrap();
    }
    kinds
}

/// The starter styles, and those of `more`.
pub(crate) fn styles(more: &str) -> BTreeMap<String, Style> {
    let mut file: BTreeMap<String, BTreeMap<String, Style>> =
        toml::from_str(&format!("{STARTER_STYLES}\n{more}")).unwrap();
    file.remove("styles").unwrap()
}

pub(crate) type Cells = BTreeMap<([i32; 3], Slot), Option<Tile>>;

pub(crate) fn cells_of(overlay: &Overlay) -> Cells {
    overlay
        .chunks()
        .flat_map(|key| overlay.changes(key))
        .map(|p| ((p.cell.to_array(), p.slot), p.tile))
        .collect()
}

pub(crate) fn loose_of(overlay: &Overlay) -> impl Iterator<Item = ([i32; 3], Loose)> {
    overlay.chunks().flat_map(|key| overlay.loose(key)).map(|(cell, loose)| (cell.to_array(), *loose))
}

pub(crate) fn points(text: &str) -> Vec<Point> {
    text.split_whitespace().map(|point| point.parse().unwrap()).collect()
}

pub(crate) struct Site {
    pub(crate) base: MemoryBase,
    pub(crate) store: Store,
    pub(crate) brushes: Evaluator,
    pub(crate) ids: SeededIds,
}

impl Site {
    pub(crate) fn with(styles: &BTreeMap<String, Style>, size: ChunkSize) -> Self {
        let store = Store::new();
        object_types().for_each(|object_type| store.register(object_type));
        let brushes = Evaluator::new(
            Arc::new(Rules::with_brush_types(kinds(), styles, &crate::custom::types()).unwrap()),
            size,
            &store.snapshot(),
        );
        Self { base: MemoryBase::new(size), store, brushes, ids: SeededIds::new(1) }
    }

    pub(crate) fn empty(more_styles: &str) -> Self {
        Self::with(&styles(more_styles), ChunkSize::new(16, 8, 16).unwrap())
    }

    /// Grass at Y 0 on dirt, from -60 to 60.
    pub(crate) fn flat(more_styles: &str) -> Self {
        let mut site = Self::empty(more_styles);
        site.fill([-60, -8, -60], [60, -1, 60], "dirt");
        site.fill([-60, 0, -60], [60, 0, 60], "grass");
        site
    }

    pub(crate) fn tile(&self, kind: &str) -> Option<Tile> {
        (kind != "empty").then(|| self.brushes.rules().kinds().find(kind).expect(kind).into())
    }

    pub(crate) fn name(&self, tile: Option<Tile>) -> &str {
        tile.map_or("empty", |tile| &self.brushes.rules().kinds()[tile.kind()].name)
    }

    pub(crate) fn fill(&mut self, a: [i32; 3], b: [i32; 3], kind: &str) -> Region {
        self.base.fill(Slot::Body, CellBox::new(a, b), self.tile(kind)).unwrap();
        self.brushes.base_changed(CellBox::new(a, b))
    }

    /// Applies a transaction, and returns its inverse and the columns to evaluate again.
    pub(crate) fn apply(&mut self, changes: &Transaction) -> (Transaction, Region) {
        let undo = self.store.apply(changes).unwrap();
        (undo, self.brushes.update(&self.store.snapshot(), changes.changes()))
    }

    pub(crate) fn try_edit<T>(
        &mut self,
        steps: impl FnOnce(&mut BrushEdit<'_>) -> Result<T, BrushError>,
    ) -> Result<(Transaction, Region), BrushError> {
        let mut edit = self.brushes.edit(&mut self.ids);
        steps(&mut edit)?;
        let changes = edit.finish();
        Ok(self.apply(&changes))
    }

    pub(crate) fn edit<T>(
        &mut self,
        steps: impl FnOnce(&mut BrushEdit<'_>) -> Result<T, BrushError>,
    ) -> Region {
        self.try_edit(steps).unwrap().1
    }

    /// Adds a path to the network that is named after its style.
    pub(crate) fn path(&mut self, style: &str, through: &str) -> &mut Self {
        self.edit(|edit| edit.add_path(style, style, &points(through)));
        self
    }

    pub(crate) fn area(&mut self, name: &str, style: &str, shape: &str) -> &mut Self {
        self.edit(|edit| edit.set_area(name, style, &shape.parse().unwrap()));
        self
    }

    pub(crate) fn overlay(&self) -> Overlay {
        self.brushes.overlay(Rect::new([-64, -64], [64, 64]), &self.base)
    }

    /// The cells that differ from the base.
    pub(crate) fn cells(&self) -> Cells {
        cells_of(&self.overlay())
    }

    /// Where brushes have put kinds whose names begin with `prefix`.
    pub(crate) fn all(&self, prefix: &str) -> BTreeMap<[i32; 3], Tile> {
        let cells = self.cells().into_iter().filter(|(_, tile)| self.name(*tile).starts_with(prefix));
        cells.filter_map(|((cell, _), tile)| Some((cell, tile?))).collect()
    }

    pub(crate) fn faults(&self) -> Vec<String> {
        self.overlay()
            .diagnostics()
            .iter()
            .chain(&self.brushes.diagnostics())
            .map(ToString::to_string)
            .collect()
    }

    pub(crate) fn get(&self, slot: Slot, cell: [i32; 3]) -> Option<Tile> {
        let size = self.base.map(slot).chunk_size();
        let (key, local) = size.split(cell.into());
        let overlay = self.brushes.overlay(Rect::single(CellPos::from(cell).into()), &self.base);
        overlay.compose(key, slot, self.base.map(slot).chunk(key))?.get(local).copied()
    }

    /// Checks the level `y` seen from above, with X to the right and Z down, starting at `[x, z]`.
    #[track_caller]
    pub(crate) fn check_plan(&self, y: i32, [x, z]: [i32; 2], expected: &str) {
        self.check(expected, |across, down| [x + across, y, z + down]);
    }

    /// Checks the slice `z` seen from the side, with X to the right, starting at `[x, y]`.
    #[track_caller]
    pub(crate) fn check_side(&self, z: i32, [x, y]: [i32; 2], expected: &str) {
        self.check(expected, |across, down| [x + across, y - down, z]);
    }

    #[track_caller]
    fn check(&self, expected: &str, cell_at: impl Fn(i32, i32) -> [i32; 3]) {
        let expected: Vec<_> = expected.split_whitespace().collect();
        let draw = |(down, row): (i32, &&str)| -> String {
            (0..row.chars().count() as i32)
                .map(|across| self.glyph(self.get(Slot::Body, cell_at(across, down))))
                .collect()
        };
        let drawn: Vec<_> = (0..).zip(&expected).map(draw).collect();
        assert!(drawn == expected, "expected\n{}\nbut found\n{}", expected.join("\n"), drawn.join("\n"));
    }

    /// A piece is drawn from what the starter models join, turned as the tile says.
    fn glyph(&self, tile: Option<Tile>) -> char {
        let Some(turn) = tile.map(Tile::orientation) else { return '.' };
        let sides = [Face::NegZ, Face::PosX, Face::PosZ, Face::NegX];
        let side = |face: Face| sides.iter().position(|side| *side == turn.apply_face(face)).unwrap();
        let facing = |glyphs: &str, face: Face| glyphs.chars().nth(side(face)).unwrap();
        let joining = |faces: &[Face]| {
            let glyphs = if self.name(tile).starts_with("rail") {
                " ╹╺┗╻┃┏┣╸┛━┻┓┫┳╋"
            } else {
                " ╵╶└╷│┌├╴┘─┴┐┤┬┼"
            };
            glyphs.chars().nth(faces.iter().map(|face| 1 << side(*face)).sum()).unwrap()
        };
        match self.name(tile) {
            "grass" => 'g',
            "dirt" => '#',
            "stone" => 'S',
            "sand" => 's',
            "water" => '~',
            "fallback" => '!',
            "pier" => 'I',
            "house" => 'H',
            "crossing" => facing("┿╂┿╂", Face::PosZ),
            "paving" => 'o',
            "paving.edge" => facing("▔▕▁▏", Face::NegZ),
            "paving.corner" => facing("▛▜▟▙", Face::NegZ),
            "paving.inner" => facing("▘▝▗▖", Face::NegZ),
            "slope.outer" => facing("◤◥◢◣", Face::PosZ),
            "slope.inner" => facing("◸◹◿◺", Face::PosZ),
            name => match name.rsplit('.').next().unwrap() {
                "end" => joining(&[Face::PosZ]),
                "straight" => joining(&[Face::NegZ, Face::PosZ]),
                "corner" => joining(&[Face::PosX, Face::PosZ]),
                "tee" => joining(&[Face::NegX, Face::PosX, Face::PosZ]),
                "cross" => joining(&sides),
                "ramp" | "fall" | "stairs" | "slope" => facing("^/v\\", Face::PosZ),
                "bridge" => facing("║═║═", Face::PosZ),
                _ => name.chars().next().unwrap().to_ascii_uppercase(),
            },
        }
    }
}
