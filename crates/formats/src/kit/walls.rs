//! The walls of rooms, sorted into families and into plain walls, windows, doorways and doors.

use super::panel::Panel;
use super::stock::{Stock, grade};
use std::cmp::Reverse;

const MAX_FAMILIES: usize = 4;

/// Walls of one height and material.
pub(super) struct Walls<'a> {
    pub(super) plain: Panel<'a>,
    pub(super) variants: Vec<Panel<'a>>,
    pub(super) windows: Vec<Panel<'a>>,
    pub(super) doorways: Vec<Panel<'a>>,
    /// Each with itself as it is when open, if its leaf can be hidden.
    pub(super) doors: Vec<(Panel<'a>, Option<Panel<'a>>)>,
}

impl<'a> Walls<'a> {
    fn new(plain: &Panel<'a>) -> Self {
        let (variants, windows, doorways, doors) = Default::default();
        Self { plain: plain.clone(), variants, windows, doorways, doors }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Panel<'a>> {
        let others = self.variants.iter().chain(&self.windows).chain(&self.doorways);
        [&self.plain].into_iter().chain(others).chain(self.doors.iter().map(|(door, _)| door))
    }

    fn add(&mut self, panel: &Panel<'a>) {
        let (name, plain) = (&panel.pose.piece.name, &self.plain);
        let opened = panel.opened().min_by_key(|opened| grade(opened.cover(), 0.02));
        if panel.is_open() {
            self.doorways.push(panel.clone());
        } else if opened.is_some() || name.has("door doorway") || !name.has("window") && panel.has_door(plain)
        {
            self.doorways.extend(opened.clone());
            self.doors.push((panel.clone(), opened));
        } else if !panel.spans(2) {
            // It is ruined or sloped, and would leave a gap under a roof.
        } else if name.has("window") || panel.has_window(plain) {
            // Shutters and sills belong outside.
            self.windows.push(if panel.is_one_sided() { panel.clone() } else { panel.reversed() });
        } else {
            self.variants.push(panel.clone());
        }
    }

    /// Keeps the doorways that are most like the wall.
    fn finish(&mut self) {
        if self.doorways.iter().any(|doorway| doorway.spans(2)) {
            self.doorways.retain(|doorway| doorway.spans(2));
        }
        self.doorways.sort_by_key(|doorway| grade(1.0 - doorway.likeness(&self.plain), 0.02));
        let best = self.doorways.first().map_or(0.0, Panel::cover);
        self.doorways.retain(|doorway| doorway.cover() > best - 0.2);
    }
}

/// Signs and banners are panels too, so walls need a doorway, a floor to stand on, or a name.
pub(super) fn find<'a>(stock: &mut Stock<'a>, panels: &[Panel<'a>], has_floor: bool) -> Vec<Walls<'a>> {
    let is_tall = |panel: &&Panel<'_>| stock.has(&panel.pose) && panel.height > 0.55 && panel.ends() > 0.85;
    let mut tall = Vec::from_iter(panels.iter().filter(is_tall));
    let is_solid = |panel: &Panel<'_>| panel.cover() > 0.97 && panel.lean() < 0.03;
    tall.sort_by_key(|panel| {
        let piece = panel.pose.piece;
        let is_special = piece.name.has("door doorway window") || panel.opened().next().is_some();
        (!is_solid(panel), is_special, !piece.name.has("wall"), piece.fuss())
    });
    let is_kin = |a: &Panel<'_>, b: &Panel<'_>| (a.height / b.height - 1.0).abs() < 0.04;
    let kin = |own: &Panel<'_>| tall.iter().filter(|other| is_kin(own, other)).count();
    let solid = || tall.iter().copied().filter(|panel| is_solid(panel));
    let Some(first) = solid().rev().max_by_key(|panel| kin(panel)) else { return Vec::new() };

    let mut families = Vec::<Walls<'_>>::new();
    for panel in solid().filter(|panel| is_kin(panel, first)) {
        let is_new = families.iter().all(|family| family.plain.likeness(panel) < 0.4);
        let is_door = !families.is_empty() && panel.pose.piece.name.has("door doorway window");
        families.extend((is_new && !is_door && families.len() < MAX_FAMILIES).then(|| Walls::new(panel)));
    }
    for panel in tall.iter().filter(|panel| is_kin(panel, first)) {
        let likeness = |family: &&mut Walls<'_>| {
            (
                Reverse(grade(panel.distance_from(family.plain.colour()), 0.03)),
                grade(family.plain.likeness(panel), 0.01),
            )
        };
        let family = families.iter_mut().rev().max_by_key(likeness);
        let family = family.filter(|family| family.plain.pose.piece.kind != panel.pose.piece.kind);
        family.into_iter().for_each(|family| family.add(panel));
    }
    families.iter_mut().for_each(Walls::finish);
    families.sort_by_key(|family| family.doorways.is_empty());
    let has_way_in = !families[0].doorways.is_empty() || !families[0].doors.is_empty();
    if !(has_way_in || has_floor && first.height < 2.0 || first.pose.piece.name.has("wall")) {
        return Vec::new();
    }
    families.iter().flat_map(Walls::all).for_each(|panel| stock.take(&panel.pose));
    families
}
