//! Roads, rails and rivers.
//!
//! A family's straight piece shows what an open side and a closed side look like from above. Every other
//! piece's sides are compared with those two, which gives both its junction and its turn.

use super::probe::Spot;
use super::{Kit, Piece, kind_header, names, quoted};
use std::collections::BTreeSet;

/// A style's name, and the words that mark its pieces.
const FAMILIES: [(&str, &str); 3] = [
    ("river", "river stream canal creek"),
    ("rail", "rail rails railroad railway"),
    ("road", "road path street track lane"),
];

/// A style's key, the words that mark its piece, and its open sides as bits in the order of the probes.
const JUNCTIONS: [(&str, &str, u8); 5] = [
    ("end", "end deadend cap", 0b0001),
    ("straight", "straight", 0b0101),
    ("corner", "corner bend curve curved turn", 0b0011),
    ("tee", "tee t split tsplit tjunction junction", 0b1011),
    ("cross", "cross x crossing crossroad crossroads intersection", 0b1111),
];
const RAMP: &str = "ramp hill slope slant";

/// A piece in a role.
struct Choice {
    key: &'static str,
    piece: usize,
    /// `None` if its shape does not tell.
    turn: Option<i32>,
}

pub(super) struct Way {
    style: &'static str,
    /// The straight comes first.
    choices: Vec<Choice>,
    /// What its open and its closed sides look like, if they differ.
    edges: Option<[Option<Spot>; 2]>,
}

impl Way {
    pub(super) fn straight(&self) -> usize {
        self.choices[0].piece
    }

    /// How far its ramp rises, and which piece that is.
    pub(super) fn rise(&self, pieces: &[Piece<'_>]) -> Option<(f32, usize)> {
        let ramp = self.choices.iter().find(|choice| choice.key == "ramp")?.piece;
        // The probes lie just inside the ends, so the bounds say it more exactly.
        Some((pieces[ramp].shape.bounds[1][1] - pieces[self.straight()].shape.bounds[1][1], ramp))
    }
}

fn family(piece: &Piece<'_>) -> Option<&'static str> {
    let named = FAMILIES.iter().find(|(_, words)| piece.name.has(words)).map(|(style, _)| *style);
    let is_bare = piece.name.starts_with("tile ground")
        || JUNCTIONS.iter().any(|(_, words, _)| piece.name.starts_with(words));
    named.or((is_bare && !piece.name.has("wall floor fence cliff roof")).then_some("road"))
}

fn turned(sides: u8, turn: i32) -> u8 {
    (sides << turn | sides >> (4 - turn)) & 0b1111
}

pub(super) fn find(pieces: &[Piece<'_>]) -> Vec<Way> {
    FAMILIES.iter().rev().filter_map(|(style, _)| find_way(pieces, style)).collect()
}

fn find_way(pieces: &[Piece<'_>], style: &'static str) -> Option<Way> {
    let members = || pieces.iter().enumerate().filter(|(_, piece)| family(piece) == Some(style));
    let straights = members().filter(|(_, piece)| piece.name.has("straight") && !piece.name.has(RAMP));
    let (straight, sample) = straights.min_by_key(|(_, piece)| piece.name.len())?;
    let (width, sides) = (sample.shape.width(), sample.shape.sides);
    let from_middle = |side: usize| Spot::distance(sides[side], sample.shape.middle, width);
    let along = usize::from(from_middle(1) < from_middle(0));
    let edges =
        (Spot::distance(sides[0], sides[1], width) > 0.02).then_some([sides[along], sides[1 - along]]);
    let open_sides = |piece: &Piece<'_>| {
        let [open, closed] = edges?;
        let is_open = |spot| Spot::distance(spot, open, width) < Spot::distance(spot, closed, width);
        Some((0..4).map(|side| u8::from(is_open(piece.shape.sides[side])) << side).sum::<u8>())
    };
    let one_cell = || {
        members().filter(|(_, piece)| {
            (piece.shape.width() / width - 1.0).abs() < 0.1
                || edges.is_some_and(|edges| edges[1].is_none()) && piece.shape.width() < width
        })
    };

    let mut choices = vec![Choice { key: "straight", piece: straight, turn: edges.map(|_| along as i32) }];
    for (key, words, wanted) in JUNCTIONS.into_iter().filter(|(key, ..)| *key != "straight") {
        let candidates = one_cell().filter_map(|(index, piece)| {
            let turn = open_sides(piece).map(|open| (0..4).find(|&turn| turned(open, turn) == wanted));
            let is_junction = JUNCTIONS.iter().any(|(_, words, _)| piece.name.has(words));
            let (is_named, fits) = (piece.name.has(words), turn.is_some_and(|turn| turn.is_some()));
            // Where a kit has both a bend and a corner, the corner belongs to its plazas and lakes.
            let is_surest = piece.name.has("bend closed");
            let is_other = piece.name.has("inner outer small side open bridge") || piece.name.has(RAMP);
            let rank = (!(fits && is_named), !fits, !is_surest, piece.name.len());
            // A piece whose shape is another junction's is no candidate, whatever it is called.
            let is_other_junction = open_sides(piece).is_some_and(|open| open != 0) && !fits;
            (is_junction && (is_named || fits) && !is_other && !is_other_junction)
                .then_some((rank, Choice { key, piece: index, turn: turn.flatten() }))
        });
        choices.extend(candidates.min_by_key(|(rank, _)| *rank).map(|(_, choice)| choice));
    }
    if style != "river" {
        let ramps = one_cell().filter(|(_, piece)| piece.name.has(RAMP) && piece.shape.slope.is_some());
        let ramps = ramps.filter(|(_, piece)| piece.name.has("straight road path street track rail"));
        let ramp = ramps.min_by_key(|(_, piece)| piece.name.len());
        choices.extend(ramp.map(|(index, piece)| Choice {
            key: "ramp",
            piece: index,
            turn: piece.shape.slope,
        }));
        choices.extend(find_bridge(pieces, style, width));
    }
    Some(Way { style, choices, edges })
}

fn find_bridge(pieces: &[Piece<'_>], style: &str, width: f32) -> Option<Choice> {
    let bridges = pieces.iter().enumerate().filter(|(_, piece)| {
        piece.name.has("bridge")
            && (family(piece) == Some("rail")) == (style == "rail")
            && piece.shape.fills(width)
    });
    let (index, bridge) = bridges.min_by_key(|(_, piece)| {
        (piece.name.has("center centre side"), piece.name.len(), !piece.name.has("wood"))
    })?;
    // The way on is the lower pair of sides, or else the one that looks like the deck.
    let cost = |side: usize| {
        let (spot, middle) = (bridge.shape.sides[side]?, bridge.shape.middle?);
        Some(spot.height / width * 20.0 + spot.colour.distance(middle.colour))
    };
    let turn = match [0, 1].map(cost) {
        [Some(z), Some(x)] if (x - z).abs() > 0.02 => Some(i32::from(x < z)),
        [Some(_), None] => Some(0),
        [None, Some(_)] => Some(1),
        _ => None,
    };
    Some(Choice { key: "bridge", piece: index, turn })
}

pub(super) fn lay_out(kit: &mut Kit<'_>, ways: &[Way], taken: &mut BTreeSet<String>) {
    let mut bed = None;
    let water = ways.iter().find(|way| way.style == "river").and_then(|way| way.edges?[0]);
    for way in ways {
        let (is_river, straight) = (way.style == "river", &kit.pieces[way.straight()].shape);
        // A piece that is cut into its own ground is sunk until that ground is level with the world's.
        let verge = way
            .edges
            .and_then(|[open, closed]| closed.zip(open))
            .filter(|(closed, open)| closed.height > open.height);
        let level = match verge {
            Some((closed, _)) => closed.height,
            None if is_river => straight.bounds[1][1],
            // A flat piece must clear the ground that it lies on.
            None => {
                straight.bounds[0][1]
                    - if straight.size()[1] < kit.cell[1] / 200.0 { kit.cell[1] / 200.0 } else { 0.0 }
            }
        };
        let mut keys = Vec::new();
        let mut sink = |kit: &mut Kit<'_>| {
            let name = bed.get_or_insert_with(|| {
                let name = names::unique("bed", taken);
                let about = "# Takes the place of the ground under a path whose pieces bring their own.";
                kit.tables.push(format!(
                    "{about}\n{}\ninvisible = true\ntags = [\"ground\"]\n",
                    kind_header(&name)
                ));
                name
            });
            quoted(name)
        };
        for Choice { key, piece, turn } in &way.choices {
            let is_wet = |spot| water.is_some() && Spot::distance(spot, water, kit.cell[0]) < 0.05;
            let has_river = *key == "bridge" && kit.pieces[*piece].shape.sides.into_iter().any(is_wet);
            let piece = kit.place(*piece, turn.unwrap_or(0), level, f32::from(is_river));
            piece.tags.extend(
                [Some(way.style), is_river.then_some("water"), (*key == "bridge").then_some("bridge")]
                    .iter()
                    .flatten(),
            );
            piece.keys.push(("collision", quoted(if *key == "ramp" { "ramp" } else { "mesh" })));
            let kind = piece.kind.clone();
            keys.push((*key, quoted(&kind)));
            kit.notes.push(match turn {
                Some(0) => format!("{} {key}: `{kind}`", way.style),
                Some(turn) => format!("{} {key}: `{kind}`, with turn = {turn}", way.style),
                None => format!(
                    "{} {key}: `{kind}`; its shape does not tell which way it faces, so check its turn",
                    way.style
                ),
            });
            if has_river {
                keys.push(("bridge_bed", sink(kit)));
            }
        }
        let missing =
            JUNCTIONS.iter().map(|(key, ..)| *key).filter(|key| keys.iter().all(|(own, _)| own != key));
        let missing: Vec<_> = missing.collect();
        if !missing.is_empty() {
            kit.notes.push(format!("{}: found no piece for {}", way.style, missing.join(", ")));
        }
        match way.style {
            "river" => keys.extend([("rank", "200".into()), ("depth", "1".into())]),
            "rail" => keys.push(("rank", "300".into())),
            _ => {}
        }
        if verge.is_some() && !is_river {
            keys.push(("bed", sink(kit)));
        }
        kit.add_style(way.style, "path", &keys);
    }
}
