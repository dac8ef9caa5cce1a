//! What the tools work with: the palette's choices and each tool's options. Choices go by name, so that they
//! outlive a change of tileset.

use super::Stamped;
use crate::routes::Wish;
use rustc_hash::FxHashMap;
use tilecraft::morsels::ObjectId;
use tilecraft::{Orientation, RawValue, Tile, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AreaShape {
    Rectangle,
    Circle,
    Polygon,
    Lasso,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sculpting {
    Raise,
    Lower,
    Flatten,
    Smooth,
}

/// A map of the user's own to paint, in place of tiles.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MapInk {
    pub(crate) map: String,
    /// A map of tiles takes the palette's tile instead.
    pub(crate) value: Option<RawValue>,
}

pub(crate) struct Kit {
    pub(crate) kind: String,
    pub(crate) orientation: Orientation,
    pub(crate) appearance: u8,
    pub(crate) map: Option<MapInk>,
    /// The layer of strokes to draw on, in place of the base.
    pub(crate) layer: Option<String>,
    /// That layer's name and id when it was last seen.
    seen_layer: Option<(String, ObjectId)>,
    /// Whether drawing replaces the surface, or adds to it.
    pub(crate) replaces: bool,
    /// Whether a flood fills the empty cells that it can reach, or replaces those that are alike.
    pub(crate) floods_hollow: bool,
    /// Of a rectangle, in cells.
    pub(crate) thickness: u32,
    pub(crate) path_style: String,
    /// Whether a path finds its own way from click to click.
    pub(crate) finds_way: bool,
    pub(crate) area_style: String,
    /// A style whose form the window has yet to bring up.
    pub(crate) edited_style: Option<String>,
    pub(crate) area_shape: AreaShape,
    /// The storeys or the rise of new areas, by their style.
    pub(crate) tallness: FxHashMap<String, i32>,
    pub(crate) sculpting: Sculpting,
    pub(crate) radius: u32,
    /// Of sculpting, from 1 to 10.
    pub(crate) speed: u32,
    pub(crate) route: Wish,
    /// Whether Play leaves the grid.
    pub(crate) walks_freely: bool,
    pub(crate) object_type: String,
    pub(crate) stamp: Option<Stamped>,
    /// Of what is stamped or placed.
    pub(crate) turn: Orientation,
}

impl Default for Kit {
    fn default() -> Self {
        Self {
            kind: "stone".into(),
            orientation: Orientation::IDENTITY,
            appearance: 0,
            map: None,
            layer: None,
            seen_layer: None,
            replaces: false,
            floods_hollow: false,
            thickness: 1,
            path_style: "road".into(),
            finds_way: false,
            area_style: "forest".into(),
            edited_style: None,
            area_shape: AreaShape::Rectangle,
            tallness: FxHashMap::default(),
            sculpting: Sculpting::Raise,
            radius: 5,
            speed: 5,
            route: Wish::default(),
            walks_freely: false,
            object_type: "marker".into(),
            stamp: None,
            turn: Orientation::IDENTITY,
        }
    }
}

impl Kit {
    pub(crate) fn tile(&self, world: &World) -> anyhow::Result<Tile> {
        let tile = world.tile(&self.kind)?.with_orientation(self.orientation);
        Ok(tile.with_appearance(self.appearance % crate::selection::looks(world, tile)))
    }

    pub(crate) fn set_tile(&mut self, world: &World, tile: Tile) {
        self.kind.clone_from(&world.kinds()[tile.kind()].name);
        (self.orientation, self.appearance) = (tile.orientation(), tile.appearance());
        self.map = self.map.take().filter(|ink| crate::maps::holds_tiles(&ink.map));
    }

    /// Keeps to the layer that is drawn on when it gets another name, as by an undo or from someone else.
    pub(crate) fn follow_layer(&mut self, world: &World) {
        let seen = self.seen_layer.take().filter(|(name, _)| self.layer.as_ref() == Some(name));
        let same = seen.and_then(|(_, id)| crate::selection::brush(world, id));
        if let Some(layer) = same.or_else(|| world.brushes().brush(self.layer.as_deref()?)) {
            let name = layer.name().to_owned();
            (self.layer, self.seen_layer) = (Some(name.clone()), Some((name, layer.id())));
        }
    }

    /// Replaces the choices that `world` does not offer.
    pub(crate) fn fit(&mut self, world: &World) {
        fn keep<'a>(choice: &mut String, offered: impl Iterator<Item = &'a str>) {
            let offered: Vec<_> = offered.collect();
            if !offered.contains(&choice.as_str()) {
                *choice = offered.first().copied().unwrap_or_default().to_owned();
            }
        }
        keep(&mut self.kind, world.kinds().iter().map(|(_, kind)| kind.name.as_str()));
        keep(&mut self.path_style, world.brushes().rules().network_styles());
        keep(&mut self.area_style, world.brushes().rules().area_styles());
        keep(&mut self.object_type, crate::objects::placeable_types(world).map(|own| own.name().as_str()));
        self.map = self.map.take().filter(|ink| crate::maps::names(world).contains(&ink.map));
    }
}
