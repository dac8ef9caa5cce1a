//! Many colours into few, by median cut.

use std::collections::HashMap;

type Colour = [u8; 4];

/// The channel in which a group's colours lie furthest apart, and how far.
fn widest(group: &[(Colour, u64)]) -> (u8, usize) {
    let spread = |channel: usize| {
        let values = || group.iter().map(|(colour, _)| colour[channel]);
        (values().max().unwrap_or(0) - values().min().unwrap_or(0), channel)
    };
    (0..4).map(spread).max().unwrap_or_default()
}

/// A palette of `most` colours at most, and the place in it of each of `colours`, which come with how
/// often they are used. If there are no more than `most`, each is kept exactly.
pub(super) fn reduce(colours: Vec<(Colour, u64)>, most: usize) -> (Vec<Colour>, HashMap<Colour, usize>) {
    let mut groups = Vec::from_iter((!colours.is_empty()).then(|| (widest(&colours), colours)));
    while groups.len() < most
        && let Some(((1.., channel), group)) =
            groups.iter_mut().max_by_key(|group| group.0).map(|group| (group.0, group))
    {
        group.1.sort_unstable_by_key(|&(colour, _)| (colour[channel], colour));
        let upper = group.1.split_off(group.1.len() / 2);
        group.0 = widest(&group.1);
        groups.push((widest(&upper), upper));
    }
    let mean = |group: &[(Colour, u64)]| {
        let total: u64 = group.iter().map(|entry| entry.1).sum();
        let sum = |channel: usize| {
            group.iter().map(|(colour, uses)| u64::from(colour[channel]) * uses).sum::<u64>()
        };
        std::array::from_fn(|channel| ((sum(channel) + total / 2) / total) as u8)
    };
    let mut groups: Vec<(Colour, _)> = groups.into_iter().map(|(_, group)| (mean(&group), group)).collect();
    groups.sort_unstable();
    let places =
        (0..).zip(&groups).flat_map(|(place, (_, group))| group.iter().map(move |entry| (entry.0, place)));
    let places = places.collect();
    (groups.into_iter().map(|group| group.0).collect(), places)
}
