//! `.world` files, which say where each of many maps lies.

use super::element::{Element, Parsed};
use super::files::resolve;
use super::grid::{Grid, Layout};
use super::layers::{Reader, Site};
use super::losses::Loss;
use super::properties::Draft;
use super::{TiledError, WORLD};
use crate::import::quoted;
use crate::{ImportError, Linked};
use std::collections::HashSet;

const MAX_MAPS: usize = 1 << 14;
const MAX_PATTERNS: usize = 64;
/// Of a pattern, and of the memory that it compiles to.
const MAX_PATTERN_BYTES: [usize; 2] = [1 << 10, 1 << 16];
/// A pattern need not match all of a name, so it may also match a map's backup or its picture.
const EXTENSIONS: [&str; 4] = ["tmx", "tmj", "json", "xml"];

/// A map's path from the world's folder, and where its top left corner is, in pixels.
type Entry = (String, [f64; 2]);

fn pair(element: &Element, names: [&str; 2], default: f64) -> Parsed<[f64; 2]> {
    Ok([element.number(names[0])?, element.number(names[1])?].map(|own| own.unwrap_or(default)))
}

/// The files among `names` that a pattern matches. Its two groups are numbers that say where each lies.
fn matches(pattern: &Element, names: &[String]) -> Parsed<Vec<Entry>> {
    let text = pattern.get("regexp").ok_or_else(|| pattern.error("it has no `regexp`"))?;
    let wrong = |problem: &str| pattern.error(format!("{} {problem}", quoted(text)));
    if text.len() > MAX_PATTERN_BYTES[0] {
        return Err(wrong(&format!("is longer than {} bytes", MAX_PATTERN_BYTES[0])));
    }
    let regex = regex_lite::RegexBuilder::new(text).size_limit(MAX_PATTERN_BYTES[1]).build();
    let regex = regex.map_err(|error| wrong(&format!("cannot be used: {error}")))?;
    if regex.captures_len() != 3 {
        return Err(wrong("must have two groups, for x and y"));
    }
    let step = pair(pattern, ["multiplierX", "multiplierY"], 1.0)?;
    let offset = pair(pattern, ["offsetX", "offsetY"], 0.0)?;
    let entries =
        names.iter().filter_map(|name| Some((name, regex.captures(name)?))).map(|(name, groups)| {
            let [Some(x), Some(y)] = [1, 2].map(|group| groups.get(group)?.as_str().parse::<i32>().ok())
            else {
                return Err(wrong(&format!("does not find two whole numbers in {}", quoted(name))));
            };
            Ok((name.clone(), [f64::from(x) * step[0] + offset[0], f64::from(y) * step[1] + offset[1]]))
        });
    entries.collect()
}

/// The maps that it lists, and then the others that its patterns match.
fn entries(world: &Element, linked: &Linked) -> Parsed<Vec<Entry>> {
    let listed = world.all("map").map(|map| {
        let path = map.get("fileName").ok_or_else(|| map.error("it has no `fileName`"))?;
        Ok((resolve("", path), pair(map, ["x", "y"], 0.0)?))
    });
    let mut entries = listed.collect::<Parsed<Vec<_>>>()?;
    if world.all("pattern").count() > MAX_PATTERNS {
        return Err(world.error(format!("it has more than {MAX_PATTERNS} patterns")));
    } else if world.child("pattern").is_some() {
        let unlisted = |error| world.error(format!("its folder cannot be listed for its patterns: {error}"));
        let mut names = linked.list("").map_err(unlisted)?;
        names.retain(|name| {
            name.rsplit_once('.')
                .is_some_and(|(_, own)| EXTENSIONS.contains(&own.to_ascii_lowercase().as_str()))
        });
        let mut seen: HashSet<_> = entries.iter().map(|entry| entry.0.clone()).collect();
        for pattern in world.all("pattern") {
            entries
                .extend(matches(pattern, &names)?.into_iter().filter(|entry| seen.insert(entry.0.clone())));
        }
    }
    if entries.len() > MAX_MAPS {
        return Err(world.error(format!("it has {} maps, and the limit is {MAX_MAPS}", entries.len())));
    }
    Ok(entries)
}

/// Where a map's first cell is on the screen. That of an isometric map is at its top, and not at its left.
fn first_cell(map: &Element, grid: Grid) -> Parsed<f64> {
    let rows = map.whole::<u32>("height")?.filter(|_| grid.layout == Layout::Isometric).unwrap_or(0);
    Ok(f64::from(rows) * f64::from(grid.tile[0]) / 2.0)
}

impl Reader<'_, '_> {
    /// Reads one map at a time. Positions become cells by the grid of the first.
    pub(super) fn world(&mut self, world: &Element) -> Result<(), ImportError> {
        let entries = entries(world, self.files.linked)?;
        let parent = self.drafts.add(Draft::new(WORLD), &[(world, "")], &mut self.files.budget)?;
        let mut first = None;
        for (index, (path, [x, y])) in entries.iter().enumerate() {
            let Some((map, bytes)) = self.files.map(path)? else { continue };
            let mut read = || {
                let own = Grid::of(&map)?;
                let left = first_cell(&map, own)?;
                let (grid, first_left) = *first.get_or_insert((own, left));
                let way = [x + left - first_left, *y];
                let origin = grid
                    .in_whole_cells(way)
                    .ok_or_else(|| map.error("it lies beyond the largest coordinate"))?;
                self.drafts.losses.count(Loss::OtherGrid, own != grid);
                self.drafts.losses.count(Loss::BetweenCells, grid.in_cells(way) != origin.map(f64::from));
                self.map(
                    &map,
                    Site { path: path.clone(), origin, world: Some(parent), share: [index, entries.len()] },
                )
            };
            read().map_err(|error| match error {
                ImportError::Tiled(error) => error.in_file(path).into(),
                other => other,
            })?;
            self.files.budget.refund(bytes);
        }
        match (first, entries.first()) {
            (Some(_), _) => Ok(()),
            (None, Some((path, _))) => {
                Err(TiledError::new(format!("none of its maps is found, such as {}", quoted(path))).into())
            }
            (None, None) => {
                Err(TiledError::new("the world lists no map, and no pattern matches one in its folder")
                    .into())
            }
        }
    }
}
