//! A little world in which one style has what it needs to show what it builds.

use crate::ground::soil;
use anyhow::Result;
use std::collections::BTreeSet;
use tilecraft::brush::{Along, BrushEdit, BrushError, Shape, Style};
use tilecraft::stream::{Event, Viewer, Workers};
use tilecraft::{CellBox, ChunkContent, Settings, Slot, Stream, Tile, Transaction, World};
use tilecraft_render::gpu::Renderer;

/// Its kinds have the ids that they have in the world that it was made for.
pub(crate) struct Diorama {
    pub(crate) chunks: Vec<ChunkContent>,
    /// What is worth looking at.
    pub(crate) area: CellBox,
    /// The level whose ceilings are in the way.
    pub(crate) cut: Option<i32>,
}

/// The ground that a style is tried on. Its top is at `y`.
#[derive(Clone, Copy)]
struct Plot {
    side: i32,
    depth: i32,
    y: i32,
    /// How far an area keeps from the edge.
    margin: i32,
    /// Whether the back of it is higher, for styles that dress slopes and cliffs.
    has_steps: bool,
}

fn along(style: &Style) -> &[Along] {
    match style {
        Style::Path(style) => &style.along,
        Style::Curve(style) => &style.along,
        Style::Fill(style) => &style.along,
        Style::Room(style) => &style.along,
        _ => &[],
    }
}

fn has_houses(style: &Style) -> bool {
    along(style).iter().any(|rule| rule.offset >= 2.0 || !rule.prefabs.0.is_empty())
}

fn plot(style: &Style) -> Plot {
    let plain = Plot { side: 6, depth: 1, y: 0, margin: 1, has_steps: false };
    let has_houses = has_houses(style);
    let level = |least: Option<i32>, most: Option<i32>| {
        0.max(least.unwrap_or(0)).min(most.unwrap_or(i32::MAX)).clamp(-1 << 20, 1 << 20)
    };
    match style {
        Style::Path(path) => {
            let side = if has_houses { 13 } else { 5 + path.width as i32 };
            Plot { side, depth: 1 + (path.depth + path.sink) as i32, ..plain }
        }
        Style::Curve(curve) => {
            let side = (curve.radius + curve.width + if has_houses { 9.0 } else { 5.0 }) as i32;
            Plot { side: side.min(40), depth: 2 + curve.depth as i32, ..plain }
        }
        Style::Fill(fill) => {
            let has_steps = !(fill.slope.0.is_empty() && fill.cliff.0.is_empty());
            Plot {
                side: 7,
                depth: 1 + fill.depth.min(4) as i32,
                margin: i32::from(!has_steps),
                has_steps,
                ..plain
            }
        }
        Style::Hill(hill) => {
            let rise = hill.rise.clamp(-12, 12);
            Plot { side: 8 + 2 * rise.abs(), depth: 1 + (-rise).max(0), margin: 0, ..plain }
        }
        Style::Detail(detail) => {
            let needed = (5.0 / detail.density.max(0.01)).sqrt() + f64::from(detail.fade.unwrap_or(0));
            let is_fussy = detail.clumps.is_some() || !detail.near.is_empty();
            let side = (needed as i32).max(if is_fussy { 11 } else { 6 }).min(16);
            Plot { side, margin: 0, y: level(detail.min_height, detail.max_height), ..plain }
        }
        Style::Patterns(patterns) => Plot {
            side: 7,
            margin: 0,
            has_steps: true,
            y: level(patterns.min_height, patterns.max_height),
            ..plain
        },
        Style::Corners(_) => Plot { side: 7, margin: 2, ..plain },
        _ => plain,
    }
}

/// A cube that has one of these tags or names.
fn tagged<'a>(world: &World, mut words: impl Iterator<Item = &'a str>) -> Option<Tile> {
    let cubes = || world.kinds().iter().filter(|(_, kind)| kind.is_voxel() && !kind.is_smooth());
    words.find_map(|word| Some(cubes().find(|(_, kind)| kind.has_tag(word) || kind.name == word)?.0.into()))
}

fn ground(world: &World, style: &Style, Plot { side, depth, y, has_steps, .. }: Plot) -> Transaction {
    let (usual, last) = (soil(world, &["grass", "ground"]), side - 1);
    let suits = |tile: &Tile, on: &[String]| {
        on.is_empty() || on.iter().any(|tag| world.kinds()[tile.kind()].has_tag(tag))
    };
    let (skin, rock) = match style {
        Style::Detail(detail) => {
            let own = || tagged(world, detail.on.iter().map(String::as_str));
            (usual.filter(|tile| suits(tile, &detail.on)).or_else(own).or(usual), None)
        }
        Style::Patterns(patterns) => {
            let words = patterns.key.values().flat_map(|words| words.split_whitespace());
            (usual, tagged(world, words.filter(|word| !matches!(*word, "ground" | "soil"))))
        }
        Style::Hill(_) => (soil(world, &["grass.smooth", "grass", "ground"]), None),
        _ => (usual, None),
    };
    let Some(skin) = skin else { return Transaction::new() };
    let slab =
        Transaction::new().fill(Slot::Body, CellBox::new([0, y - depth, 0], [last, y - 1, last]), skin);
    let steps = [CellBox::new([0, y, 0], [last, y, 1]), CellBox::new([0, y, 0], [2, y + 2, 2])];
    steps
        .into_iter()
        .filter(|_| has_steps)
        .fold(slab, |all, step| all.fill(Slot::Body, step, rock.unwrap_or(skin)))
}

fn lay(
    edit: &mut BrushEdit<'_>,
    name: &str,
    style: &Style,
    plot: Plot,
    is_path: bool,
) -> Result<(), BrushError> {
    let (last, middle, margin) = (plot.side - 1, plot.side / 2, plot.margin);
    let points = match style {
        _ if !is_path => {
            return edit.set_area("own", name, &Shape::rect([margin; 2], [last - margin; 2])).map(drop);
        }
        _ if has_houses(style) => vec![[middle, 0], [middle, last]],
        // A gentle bend needs less room than a corner.
        Style::Curve(_) => vec![[middle - 2, last], [middle - 2, middle], [middle - 2 + 2 * middle / 3, 0]],
        _ => vec![[0, middle - 1], [middle, middle - 1], [middle, last]],
    };
    edit.add_path("own", name, &points).map(drop)
}

/// Lays what scatter must be near, or stand in.
fn lay_neighbour(world: &mut World, style: &Style, plot: Plot) -> Result<()> {
    let (Style::Detail(detail), rules, last) = (style, world.brushes().rules().clone(), plot.side - 1) else {
        return Ok(());
    };
    let builds = |style: &&str, tag: &str| rules.kinds_of(style).any(|kind| rules.kinds()[kind].has_tag(tag));
    let is_room = |style: &&str| matches!(world.tileset().styles().get(*style), Some(Style::Room(room)) if room.roof.is_none() && room.storeys == 1);
    let room = rules.area_styles().find(is_room).filter(|_| detail.on == ["floor"]);
    let path = detail.near.keys().find_map(|tag| {
        let all = || rules.network_styles().filter(|style| builds(style, tag));
        all().find(|style| style == tag).or(all().next())
    });
    world.edit_brushes(|edit| {
        room.into_iter()
            .try_for_each(|room| edit.set_area("room", room, &Shape::rect([0; 2], [last; 2])).map(drop))?;
        path.into_iter()
            .try_for_each(|path| edit.add_path("path", path, &[[0, last - 1], [last, last - 1]]).map(drop))
    })?;
    Ok(())
}

/// Brings along the prefabs that a style places.
fn copy_prefabs(from: &World, to: &mut World, style: &Style) -> Result<()> {
    let named =
        Vec::from_iter(along(style).iter().flat_map(|rule| &rule.prefabs.0).map(|prefab| &prefab.kind));
    if named.is_empty() {
        return Ok(());
    }
    let prefabs = from.brushes().prefabs();
    let used = prefabs.iter().filter(|prefab| named.contains(&&prefab.name));
    let needed = BTreeSet::from_iter(
        used.flat_map(|own| from.objects().dependencies(own.id).into_iter().chain([own.id])),
    );
    let roots = Vec::from_iter(prefabs.iter().map(|prefab| prefab.id).filter(|id| needed.contains(id)));
    let mut edit = to.object_edit();
    edit.clone_from_snapshot(from.objects(), &roots)?;
    let copies = edit.finish().into();
    Ok(to.apply(&copies).map(drop)?)
}

/// Gives scatter the seed that places the most, as a sparse one may leave a small plot bare.
fn reseed(world: &mut World, plot: Plot) -> Result<()> {
    let (layer, mut best) = (CellBox::new([0, plot.y, 0], [plot.side - 1, plot.y, plot.side - 1]), (0, 0));
    for seed in 0..6 {
        world.edit_brushes(|edit| edit.set_seed("own", seed))?;
        let count =
            layer.iter().filter(|cell| matches!(world.composed(Slot::Body, *cell), Ok(Some(_)))).count();
        best = best.max((count, seed));
    }
    Ok(world.edit_brushes(|edit| edit.set_seed("own", best.1)).map(drop)?)
}

/// The columns of a plot, up to its highest tile.
fn extent(world: &World, plot: Plot) -> CellBox {
    let layer = |y| CellBox::new([0, y, 0], [plot.side - 1, y, plot.side - 1]);
    let shows = |cell| Slot::ALL.into_iter().any(|slot| matches!(world.composed(slot, cell), Ok(Some(_))));
    let top = (plot.y..plot.y + 24).take_while(|y| layer(*y).iter().any(shows)).last();
    layer(plot.y - plot.depth.min(2)).union(layer(top.unwrap_or(plot.y)))
}

impl Diorama {
    pub(super) fn new(world: &World, name: &str, is_path: bool) -> Result<Option<Self>> {
        let Some(style) = world.tileset().styles().get(name) else { return Ok(None) };
        // The renderer has the models of the whole world. Only what is bent is made of this one's.
        let bent = world.brushes().rules().kinds_of(name).filter(|_| matches!(style, Style::Curve(_)));
        let tileset = world.tileset().with_only_models_of(bent.map(|kind| &world.kinds()[kind]));
        let settings =
            Settings::default().with_chunk_size(world.chunk_size()).with_cell_size(world.cell_size());
        let (mut own, plot) = (World::with_settings(settings, tileset)?, plot(style));
        if let Style::Curve(_) = style {
            // The world has reported those that fail.
            _ = own.load_assets_blocking(tilecraft_formats::asset_decoder());
        }
        own.apply(&ground(&own, style, plot))?;
        copy_prefabs(world, &mut own, style)?;
        lay_neighbour(&mut own, style, plot)?;
        own.edit_brushes(|edit| lay(edit, name, style, plot, is_path))?;
        if matches!(style, Style::Detail(detail) if detail.spacing > 1) {
            reseed(&mut own, plot)?;
        }

        let (area, longest) = (extent(&own, plot), world.cell_size().into_iter().fold(0.0, f32::max));
        let middle = [0.0, f64::from(plot.y) * f64::from(world.cell_size()[1]), 0.0];
        let viewers = [Viewer::sphere(middle, f64::from(longest) * f64::from(2 * plot.side + 24))];
        let mut stream = Stream::new(&mut own, Workers::blocking(), Renderer::stream_options());
        let chunks =
            stream.try_settle_blocking(&mut own, &viewers).into_iter().filter_map(|event| match event {
                Event::Entered { chunk, .. } | Event::Changed { chunk, .. } => Some(chunk),
                _ => None,
            });
        let cut = match style {
            Style::Room(room) if room.roof.is_none() || is_path => Some(area.max().y),
            Style::Detail(detail) if detail.on == ["floor"] => Some(area.max().y),
            _ => None,
        };
        Ok(Some(Self { chunks: chunks.collect(), area, cut }))
    }
}
