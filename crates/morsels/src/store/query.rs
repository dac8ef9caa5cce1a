//! Questions about the links between objects.

use super::apply::links_to;
use super::{Name, ObjectId, Snapshot, Value};
use rustc_hash::FxHashSet;

/// One object pointing to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link<'a> {
    /// The object that holds the link.
    pub from: ObjectId,
    /// The property that holds it.
    pub property: &'a Name,
    /// The target.
    pub to: ObjectId,
    /// Whether the target is a sub-object rather than a reference.
    pub owns: bool,
}

impl Snapshot {
    /// The link from the object that owns `id`.
    pub fn owner(&self, id: ObjectId) -> Option<Link<'_>> {
        links_to(&self.0.owners, id).next().map(|(from, property)| Link {
            from,
            property,
            to: id,
            owns: true,
        })
    }

    /// The object that owns `id` through any number of steps and has no owner itself; `id` if it
    /// has none.
    pub fn root_of(&self, mut id: ObjectId) -> ObjectId {
        while let Some(link) = self.owner(id) {
            id = link.from;
        }
        id
    }

    /// The references to `id`, from an index. The [`owner`](Self::owner) is not among them.
    pub fn referrers(&self, id: ObjectId) -> impl Iterator<Item = Link<'_>> {
        links_to(&self.0.references, id).map(move |(from, property)| Link {
            from,
            property,
            to: id,
            owns: false,
        })
    }

    /// The references and sub-objects that `id` holds.
    pub fn links(&self, id: ObjectId) -> impl Iterator<Item = Link<'_>> {
        self.values(id).flat_map(move |(property, value)| {
            value.targets().map(move |to| Link { from: id, property, to, owns: value.kind().owns() })
        })
    }

    /// `roots` and all that they own, through any number of steps, nearest first.
    pub fn subtree(&self, roots: impl IntoIterator<Item = ObjectId>) -> Vec<ObjectId> {
        self.reachable(&mut roots.into_iter(), &|value| value.kind().owns())
    }

    /// All that `id` needs: what it owns and refers to, through any number of steps, nearest first.
    pub fn dependencies(&self, id: ObjectId) -> Vec<ObjectId> {
        self.reachable(&mut [id].into_iter(), &|_| true).into_iter().skip(1).collect()
    }

    /// The objects that no chain of links from `roots` reaches, in the order of
    /// [`objects`](Self::objects).
    pub fn orphans(&self, roots: impl IntoIterator<Item = ObjectId>) -> Vec<ObjectId> {
        let reached: FxHashSet<_> = self.reachable(&mut roots.into_iter(), &|_| true).into_iter().collect();
        self.0.by_type.iter().flat_map(|(_, ids)| ids.iter()).filter(|id| !reached.contains(id)).collect()
    }

    /// Links whose target does not exist. Only loaded data brings such targets in.
    pub fn broken_links(&self) -> impl Iterator<Item = Link<'_>> {
        let missing = self.0.absent.iter().filter(|id| !self.contains(*id));
        missing.flat_map(|id| self.referrers(id).chain(self.owner(id)))
    }

    /// Follows a path of names such as `castle/gate/opens`, as things stand now.
    ///
    /// The first step is the [`NAME`](crate::NAME) of an object with no owner; the rest are as in
    /// [`resolve_from`](Self::resolve_from).
    pub fn resolve(&self, path: &str) -> Option<ObjectId> {
        let (first, rest) = path.split_once('/').unwrap_or((path, ""));
        self.resolve_from(self.named_under(None, first)?, rest)
    }

    /// Follows a path from `start`. Steps are separated by `/`. Each is `..` for the owner, else
    /// a property that holds one reference or sub-object, else the [`NAME`](crate::NAME) of a
    /// sub-object. Of namesakes, the one with the lowest id is taken.
    pub fn resolve_from(&self, start: ObjectId, path: &str) -> Option<ObjectId> {
        let mut steps = path.split('/').filter(|step| !step.is_empty());
        let end = steps.try_fold(start, |id, step| match self.0.objects.get(&id)?.value(step) {
            _ if step == ".." => self.owner(id).map(|link| link.from),
            Some(Value::Reference(target) | Value::SubObject(target)) => Some(*target),
            _ => self.named_under(Some(id), step),
        });
        end.filter(|id| self.contains(*id))
    }

    fn named_under(&self, owner: Option<ObjectId>, name: &str) -> Option<ObjectId> {
        self.named(name).map(|object| object.id()).find(|id| self.owner(*id).map(|link| link.from) == owner)
    }

    fn values(&self, id: ObjectId) -> impl Iterator<Item = (&Name, &Value)> {
        self.0.objects.get(&id).into_iter().flat_map(|object| object.properties())
    }

    fn reachable(
        &self,
        roots: &mut dyn Iterator<Item = ObjectId>,
        follow: &dyn Fn(&Value) -> bool,
    ) -> Vec<ObjectId> {
        let mut seen = FxHashSet::default();
        let mut is_new = |id: &ObjectId| self.contains(*id) && seen.insert(*id);
        let mut found: Vec<_> = roots.filter(&mut is_new).collect();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            let values = self.values(id).map(|(_, value)| value).filter(|value| follow(value));
            found.extend(values.flat_map(Value::targets).filter(&mut is_new));
            next += 1;
        }
        found
    }
}
