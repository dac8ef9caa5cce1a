//! The graph of a world's roads or rails, for traffic and trains.
//!
//! ```
//! use tilecraft::roads::RoadGraph;
//! use tilecraft::{World, script};
//!
//! let mut world = World::new();
//! script::run_blocking(&mut world, "fill 0,0,0 40,0,40 grass\npath a road 0,20 40,20\npath b road 10,0 10,40")?;
//! let graph = RoadGraph::tagged(&world.view(), "road")?;
//! assert_eq!((graph.junctions().len(), graph.roads().len()), (5, 4));
//!
//! let trip = graph.trip([40.5, 1.0, 20.5], [10.5, 1.0, 0.5]).expect("the two networks cross");
//! assert_eq!(trip.line.length().round(), 50.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! It goes by the brushes' centre lines, so it does not know of a tile that blocks a road, nor of a road that was baked.
//! [Routes](crate::nav) do.

mod line;
mod meetings;
mod trip;

pub use line::CentreLine;
pub use trip::Trip;

use meetings::Chain;
use rustc_hash::FxHashMap;
use tilecraft_brush::{Brush, Form, Part, Rect, Style};
use tilecraft_morsels::ObjectId;
use tilecraft_world::{Change, WorldError, WorldView};

/// Where roads meet, or where one ends.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Junction {
    /// In cells, on the running surface.
    pub at: [f64; 3],
    /// Indices into [`RoadGraph::roads`]. One that begins and ends here is listed twice.
    pub roads: Vec<usize>,
}

/// A stretch from one junction to the next.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Road {
    /// The name of the brush that it is part of.
    pub network: String,
    /// Indices into [`RoadGraph::junctions`]: where its line begins, and where it ends.
    pub ends: [usize; 2],
    /// Its middle, which gives its length.
    pub line: CentreLine,
}

/// Networks of any path styles as one graph. They are joined wherever they cross or touch on the level, and not where
/// one passes over another.
///
/// It is of one moment. After an edit, [`update`](Self::update) traces again only the networks that were near it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RoadGraph {
    networks: Vec<Network>,
    junctions: Vec<Junction>,
    roads: Vec<Road>,
    wanted: Wanted,
}

#[derive(Clone, Debug, PartialEq)]
enum Wanted {
    Tag(String),
    Styles(Vec<String>),
}

impl Default for Wanted {
    fn default() -> Self {
        Self::Styles(Vec::new())
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Network {
    id: ObjectId,
    name: String,
    bounds: Rect,
    half_width: f64,
    lines: Vec<CentreLine>,
}

impl Wanted {
    /// Half the width of a brush that belongs in the graph.
    fn half_width(&self, view: &WorldView, brush: &Brush) -> Option<f64> {
        let (width, pieces) = match view.tileset().styles().get(brush.style())? {
            Style::Path(path) => (path.width.into(), [&path.straight.0[..], &path.surface.0]),
            Style::Curve(curve) => (curve.width, [&curve.straight.0[..], &[]]),
            _ => (1.0, [&[][..]; 2]),
        };
        let mut kinds = pieces.into_iter().flatten().filter_map(|piece| view.kinds().find(&piece.kind));
        let is_wanted = match self {
            Self::Tag(tag) => kinds.any(|kind| view.kinds()[kind].has_tag(tag)),
            Self::Styles(styles) => styles.iter().any(|own| own == brush.style()),
        };
        (is_wanted && brush.form() == Form::Network && brush.is_enabled()).then_some(width / 2.0)
    }
}

impl RoadGraph {
    /// Of the networks whose straight piece or surface has a tag, such as `road` or `rail`.
    ///
    /// # Errors
    /// If the ground under one is not loaded or is damaged, or one is more than about four million cells long.
    pub fn tagged(view: &WorldView, tag: &str) -> Result<Self, WorldError> {
        Self::of(view, Wanted::Tag(tag.to_owned()))
    }

    /// Of the networks that have one of these styles.
    ///
    /// # Errors
    /// As for [`tagged`](Self::tagged).
    pub fn of_styles(view: &WorldView, styles: &[&str]) -> Result<Self, WorldError> {
        Self::of(view, Wanted::Styles(styles.iter().map(|own| (*own).to_owned()).collect()))
    }

    fn of(view: &WorldView, wanted: Wanted) -> Result<Self, WorldError> {
        let mut graph = Self { wanted, ..Self::default() };
        graph.update(view, &[Change::Everything]).map(|_| graph)
    }

    /// Brings it up to date with a later view, given all the [changes](tilecraft_world::World::changes) since the last.
    /// Says whether it is different now. If so, the indices of its roads and junctions may be too.
    ///
    /// # Errors
    /// As for [`tagged`](Self::tagged). It is then as it was, so give it these changes again.
    pub fn update(&mut self, view: &WorldView, changes: &[Change]) -> Result<bool, WorldError> {
        let changed = Vec::from_iter(changes.iter().filter_map(|change| match *change {
            Change::Cells(map, cells) => map.has_tiles().then(|| cells.into()),
            Change::Ground(columns) | Change::Brushes(columns) => Some(columns),
            Change::Everything => Some(Rect::EVERYWHERE),
            _ => None,
        }));
        if changed.is_empty() {
            return Ok(false);
        }
        view.contents().require(view.contents().stored_regions_in(Rect::EVERYWHERE))?;
        let known = FxHashMap::from_iter(self.networks.iter().map(|own| (own.id, own)));
        let (mut networks, mut lacking) = (Vec::new(), Vec::new());
        for brush in view.brushes().brushes() {
            let Some(half_width) = self.wanted.half_width(view, brush) else { continue };
            let (id, name) = (brush.id(), brush.name().to_owned());
            let bounds: Rect = view.brushes().parts_of(id).iter().map(Part::bounds).collect();
            let is_kept =
                |own: &&&Network| own.bounds == bounds && !changed.iter().any(|rect| rect.intersects(bounds));
            let lines = match known.get(&id).filter(is_kept) {
                Some(own) => own.lines.clone(),
                None => match view.trace(&name) {
                    Ok(lines) => lines.into_iter().map(CentreLine::new).collect(),
                    Err(WorldError::NotLoaded(needs)) => {
                        lacking.extend_from_slice(needs.as_slice());
                        continue;
                    }
                    Err(error) => return Err(error),
                },
            };
            networks.push(Network { id, name, bounds, half_width, lines });
        }
        view.contents().require(lacking)?;
        networks.sort_by(|a, b| a.name.cmp(&b.name));
        if networks == self.networks {
            return Ok(false);
        }
        let chains = networks.iter().flat_map(|own| {
            own.lines.iter().map(|line| Chain { network: &own.name, half_width: own.half_width, line })
        });
        (self.junctions, self.roads) = meetings::join(&Vec::from_iter(chains));
        self.networks = networks;
        Ok(true)
    }

    /// Its junctions and dead ends.
    pub fn junctions(&self) -> &[Junction] {
        &self.junctions
    }

    /// Its roads.
    pub fn roads(&self) -> &[Road] {
        &self.roads
    }

    /// The road that passes closest to a point, and how far along its line that is. It looks at every road.
    pub fn nearest(&self, point: [f64; 3]) -> Option<(usize, f64)> {
        let found = self.roads.iter().map(|road| road.line.nearest(point)).enumerate();
        found
            .filter(|own| own.1.1.is_finite())
            .min_by(|a, b| a.1.1.total_cmp(&b.1.1))
            .map(|(road, own)| (road, own.0))
    }

    /// The shortest way along the roads, between the places on them that are [nearest](Self::nearest) to two points.
    /// `None` if those are not connected, or a point is not a number.
    pub fn trip(&self, from: [f64; 3], to: [f64; 3]) -> Option<Trip> {
        trip::shortest(self, self.nearest(from)?, self.nearest(to)?)
    }
}
