//! Edits of brushes and pins, as transactions for the object store.

mod area;
mod groups;
mod marks;
mod moved;
mod namesakes;
mod network;
mod pins;
mod placements;
mod prefabs;

pub use namesakes::check_names;

use crate::scene::Scene;
use crate::{Base, BrushError, Pose, schema};
use std::fmt;
use tilecraft_grid::ChunkSize;
use tilecraft_morsels::{
    Edit, IdSource, NAME, Object, ObjectId, ObjectRef, Query, Snapshot, Transaction, Value,
};

/// Changes to brushes and pins in the making, from [`Evaluator::edit`](crate::Evaluator::edit).
///
/// Each step sees the ones before it. Nothing happens until the transaction from
/// [`finish`](Self::finish) is applied to the store; after an error, drop the edit. Brushes go by
/// name, and nodes and edges by their ids, which hit tests find.
///
/// The transaction [depends on](Edit::depend_on) what its steps read, and is refused once that has changed.
#[must_use = "an edit does nothing until its transaction is applied"]
pub struct BrushEdit<'a> {
    scene: &'a Scene,
    edit: Edit<'a>,
    /// The edges that the scene's index lacks or has in the wrong place.
    moved_edges: moved::MovedEdges,
    size: ChunkSize,
    base: Option<&'a (dyn Base + Sync)>,
    /// The scene of the draft, once a pin has needed that.
    drafted: Option<Box<Scene>>,
    /// The last draft that differs in nothing but pins from that scene, or else from `scene`.
    seen: Snapshot,
}

impl<'a> BrushEdit<'a> {
    pub(crate) fn new(scene: &'a Scene, size: ChunkSize, ids: &'a mut dyn IdSource) -> Self {
        let seen = scene.placements.stored.clone();
        Self {
            scene,
            edit: seen.edit(ids),
            moved_edges: Default::default(),
            size,
            base: None,
            drafted: None,
            seen,
        }
    }

    /// Lets it see the base cells, so that a [pin](Self::pin) can tell whose tile it overrides.
    pub fn over(self, base: &'a (dyn Base + Sync)) -> Self {
        Self { base: Some(base), ..self }
    }

    /// The changes made.
    pub fn finish(self) -> Transaction {
        self.edit.finish()
    }

    /// The store as it will be.
    pub fn draft(&self) -> &Snapshot {
        &self.edit
    }

    /// Says that the changes are worked out from something that you read in the [`draft`](Self::draft).
    pub fn depend_on(&self, query: Query) {
        self.edit.depend_on(query);
    }

    /// Switches a brush on or off. An area that is off still serves as a mask.
    ///
    /// # Errors
    /// If there is no such brush.
    pub fn set_enabled(&mut self, name: &str, enabled: bool) -> Result<(), BrushError> {
        let value = (!enabled).then_some(Value::Bool(false));
        Ok(self.edit.set_value(self.brush(name)?.id(), schema::ENABLED, value)?)
    }

    /// Moves a brush in the order, or with `None` back to the rank of its style.
    ///
    /// # Errors
    /// If there is no such brush.
    pub fn set_rank(&mut self, name: &str, rank: Option<i32>) -> Result<(), BrushError> {
        Ok(self.edit.set_value(
            self.brush(name)?.id(),
            schema::RANK,
            rank.map(|rank| i64::from(rank).into()),
        )?)
    }

    /// Gives a network or an area other variants and another scatter. The default is 0.
    ///
    /// # Errors
    /// If there is no such network or area.
    pub fn set_seed(&mut self, name: &str, seed: u64) -> Result<(), BrushError> {
        let (brush, seed) =
            (self.styled_brush(name)?.id(), (seed != 0).then_some(Value::Integer(seed as i64)));
        Ok(self.edit.set_value(brush, schema::SEED, seed)?)
    }

    /// Gives a network or an area another style.
    ///
    /// # Errors
    /// If there is no such network or area, or the style is unknown or does not suit it.
    pub fn set_style(&mut self, name: &str, style: &str) -> Result<(), BrushError> {
        let brush = self.styled_brush(name)?;
        self.check_style(brush.type_name(), style)?;
        let brush = brush.id();
        self.note_all_edges(brush);
        Ok(self.edit.set(brush, schema::STYLE, style)?)
    }

    /// Confines a brush to the shape of the area `mask`, or if `inverted` to what lies outside it.
    /// It follows when that area is reshaped.
    ///
    /// # Errors
    /// If there is no such brush, or `mask` is not an area.
    pub fn set_mask(&mut self, name: &str, mask: &str, inverted: bool) -> Result<(), BrushError> {
        let (brush, area) = (self.brush(name)?.id(), self.brush_of_type(mask, schema::AREA)?.id());
        self.edit.set(brush, schema::MASK, area)?;
        Ok(self.edit.set_value(brush, schema::MASK_INVERTED, inverted.then_some(Value::Bool(true)))?)
    }

    /// Takes a brush's mask off.
    ///
    /// # Errors
    /// If there is no such brush.
    pub fn clear_mask(&mut self, name: &str) -> Result<(), BrushError> {
        let brush = self.brush(name)?.id();
        self.edit.set_value(brush, schema::MASK, None)?;
        Ok(self.edit.set_value(brush, schema::MASK_INVERTED, None)?)
    }

    /// Gives a brush another name, which also moves it among the brushes of its rank.
    ///
    /// # Errors
    /// If there is no such brush, or the new name is unusable or taken.
    pub fn rename(&mut self, name: &str, new_name: &str) -> Result<(), BrushError> {
        let brush = self.brush(name)?.id();
        if name != new_name {
            self.check_new_name(new_name)?;
        }
        Ok(self.edit.set(brush, NAME, new_name)?)
    }

    /// Copies a brush under a new name, and returns the copy. Its pins hold for the copy too.
    ///
    /// # Errors
    /// As for [`rename`](Self::rename).
    pub fn duplicate(&mut self, name: &str, new_name: &str) -> Result<ObjectId, BrushError> {
        self.check_new_name(new_name)?;
        let original = self.brush(name)?.id();
        let copy = self.edit.clone_object(original)?;
        for pin in self.pins_of(original) {
            self.edit.add(pin, schema::OVERRIDES, copy)?;
        }
        self.edit.set(copy, NAME, new_name)?;
        self.note_all_edges(copy);
        Ok(copy)
    }

    /// Deletes a brush. Those that it masked lose their mask. The pins that erase its tiles go with it.
    ///
    /// # Errors
    /// If there is no such brush.
    pub fn remove(&mut self, name: &str) -> Result<(), BrushError> {
        self.delete_with_erasures(self.brush(name)?.id())
    }

    /// Takes away a brush whose tiles have been written to the base. An area that masks others stays for
    /// them, with no style.
    ///
    /// # Errors
    /// If there is no such brush.
    pub fn retire(&mut self, name: &str) -> Result<(), BrushError> {
        let brush = self.brush(name)?.id();
        self.depend_on(Query::Dependencies(brush));
        let masks = self
            .edit
            .referrers(brush)
            .any(|link| link.from != brush && *link.property == schema::MASK.name());
        if !masks || self.brush_of_type(name, schema::AREA).is_err() {
            return self.remove(name);
        }
        self.delete_erasures(brush)?;
        self.set_style(name, "")
    }

    /// Moves a whole brush by `[dx, dy, dz]`. What is set on the ground stays on it, whatever `dy` is.
    ///
    /// # Errors
    /// If there is no such brush, or it would go out of range.
    pub fn offset(&mut self, name: &str, by: [i32; 3]) -> Result<(), BrushError> {
        let brush = self.brush(name)?;
        self.depend_on(Query::Subtree(brush.id()));
        match (brush.id(), brush.type_name().as_str()) {
            (id, schema::NETWORK) => self.offset_network(id, by),
            (id, schema::AREA) => self.offset_area(id, by),
            (id, schema::PLACEMENT) => {
                self.move_placement(id, Pose::new(by.map(i64::from), Default::default()))
            }
            (id, _) => self.offset_strokes(id, by),
        }
    }

    fn brush(&self, name: &str) -> Result<ObjectRef<'_>, BrushError> {
        self.depend_on(Query::Named(name.into()));
        schema::find_brush(&self.edit, name).ok_or_else(|| BrushError::NoSuchBrush(name.to_owned()))
    }

    fn styled_brush(&self, name: &str) -> Result<ObjectRef<'_>, BrushError> {
        let wrong = || BrushError::WrongForm { name: name.to_owned(), expected: "a network or an area" };
        Some(self.brush(name)?)
            .filter(|brush| [schema::NETWORK, schema::AREA].contains(&brush.type_name().as_str()))
            .ok_or_else(wrong)
    }

    fn brush_of_type(&self, name: &str, type_name: &str) -> Result<ObjectRef<'_>, BrushError> {
        let wrong = || BrushError::WrongForm { name: name.to_owned(), expected: describe(type_name) };
        Some(self.brush(name)?).filter(|brush| *brush.type_name() == type_name).ok_or_else(wrong)
    }

    /// The brush called `name`, which is made if there is none.
    fn find_or_create(&mut self, name: &str, type_name: &'static str) -> Result<ObjectId, BrushError> {
        if self.brush(name).is_ok() {
            return Ok(self.brush_of_type(name, type_name)?.id());
        }
        self.check_new_name(name)?;
        Ok(self.edit.create_with(Object::new(type_name).with(NAME, name))?)
    }

    fn check_new_name(&self, name: &str) -> Result<(), BrushError> {
        prefabs::check_name(name)?;
        match self.brush(name) {
            Ok(_) => Err(BrushError::NameTaken(name.to_owned())),
            Err(_) => Ok(()),
        }
    }

    fn check_style(&self, type_name: &str, style: &str) -> Result<(), BrushError> {
        let (rules, is_area) = (&self.scene.rules, type_name == schema::AREA);
        let known: Vec<_> =
            if is_area { rules.area_styles().collect() } else { rules.network_styles().collect() };
        if known.contains(&style) || is_area && style.is_empty() {
            return Ok(());
        }
        let known = known.into_iter().map(str::to_owned).collect();
        Err(BrushError::NoSuchStyle { style: style.to_owned(), form: describe(type_name), known })
    }

    fn note_all_edges(&mut self, brush: ObjectId) {
        self.moved_edges
            .extend(self.edit.object(brush).iter().flat_map(|brush| brush.get(schema::EDGES).iter()));
    }
}

fn describe(type_name: &str) -> &'static str {
    match type_name {
        schema::NETWORK => "a network",
        schema::AREA => "an area",
        schema::PLACEMENT => "a placed prefab",
        _ => "a layer of strokes",
    }
}

impl fmt::Debug for BrushEdit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BrushEdit").field(&self.edit).finish()
    }
}
