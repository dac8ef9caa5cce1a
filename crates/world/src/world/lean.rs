//! Packs that leave out the models which their world cannot show.

use crate::{View, World, WorldError};
use std::collections::BTreeSet;
use tilecraft_brush::kinds_named_by;
use tilecraft_codec::file::Storage;
use tilecraft_grid::{Block, KindId};
use tilecraft_morsels::Value;
use tilecraft_store::Saved;
use tilecraft_tileset::DecodeAsset;

impl World {
    /// The kinds that a cell has in the base, or that a pin, a stroke or a prefab has, with those of `more` and the
    /// micro-tiles of all.
    pub(crate) fn kinds_held_blocking(
        &mut self,
        mut more: BTreeSet<String>,
    ) -> Result<BTreeSet<KindId>, WorldError> {
        more.extend(self.summary_blocking(View::Base, |_, _| {})?.kinds);
        more.extend(
            self.objects().objects().flat_map(|own| kinds_named_by(own.data())).map(|name| name.to_string()),
        );
        more.extend(self.store().kinds_in_user_maps_blocking()?);
        let mut used: BTreeSet<_> = more.iter().filter_map(|name| self.kinds().find(name)).collect();
        let blocks = used.iter().flat_map(|&kind| self.kinds()[kind].block().map_or(&[][..], Block::tiles));
        used.extend(blocks.map(|(_, tile)| tile.kind()).collect::<Vec<_>>());
        Ok(used)
    }

    /// Like [`save_pack_to`](Self::save_pack_to), with only the models that this world can show: those of its cells,
    /// pins and prefabs, all that the styles of its brushes have, and those of kinds that its objects name. Any other
    /// kind shows as a magenta box, so use `save_pack_to` if your game builds with more.
    ///
    /// # Errors
    /// If a chunk cannot be read, and as for `save_pack_to`.
    pub fn save_lean_pack_to(
        &mut self,
        storage: impl Storage + 'static,
        decode: impl DecodeAsset,
    ) -> Result<Saved, WorldError> {
        self.load_all_blocking()?;
        let (mut names, kinds) = (BTreeSet::new(), self.kinds());
        for (_, value) in self.objects().objects().flat_map(|own| own.data().properties()) {
            let Value::String(text) = value else { continue };
            let painted = self.brushes().rules().kinds_of(text).map(|id| kinds[id].name.clone());
            names.extend(painted.chain(kinds.find(text).map(|_| text.to_string())));
        }
        names.insert("fallback".into());
        let used = self.kinds_held_blocking(names)?;
        let tileset = self.tileset().with_only_models_of(used.iter().map(|id| &self.kinds()[*id]));
        Ok(self.store.save_pack_of(&tileset, storage, decode)?)
    }
}
