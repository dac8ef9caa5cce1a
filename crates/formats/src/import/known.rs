//! The kinds that a world has before an import.

use std::sync::Arc;
use tilecraft::World;
use tilecraft::grid::{Kind, KindId, KindTable};
use tilecraft::store::layout::StoredKind;

/// Lets a format choose names that suit the world. By default there is no world.
#[derive(Clone, Debug, Default)]
pub(crate) struct Known {
    pub(crate) kinds: Arc<KindTable>,
    from_tileset: usize,
}

impl Known {
    pub(super) fn of(world: &World) -> Self {
        Self { kinds: world.store().contents().kinds().clone(), from_tileset: world.tileset().kinds().len() }
    }

    /// Those that the world stores itself, such as earlier imports made.
    pub(crate) fn stored(&self) -> impl Iterator<Item = (KindId, &Kind)> {
        self.kinds.iter().skip(self.from_tileset)
    }
}

/// Whether kinds of two tables are drawn the same, whatever their tags.
pub(crate) fn look_alike(a: (&KindTable, KindId), b: (&KindTable, KindId)) -> bool {
    let [a, b] = [a, b].map(|(table, id)| match StoredKind::with_look(table, id) {
        StoredKind::Cube { name, mut tags, materials, corners } => {
            StoredKind::Cube { name, tags: tags.split_off(table[id].tags.len()), materials, corners }
        }
        other => other,
    });
    a == b
}
