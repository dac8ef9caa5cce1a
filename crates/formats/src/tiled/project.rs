//! The classes of a Tiled project. A map stores only the members that differ from their class, and does not say
//! which project it belongs to.

use super::element::Element;
use super::files::{Files, resolve};
use std::collections::HashMap;
use std::rc::Rc;

/// How many folders are searched, from the imported file's own upwards.
const MAX_FOLDERS: usize = 8;

/// A class's members with their defaults, and the path of the file that they are in.
pub(super) type Class = Rc<(Element, String)>;

#[derive(Default)]
pub(super) struct Classes {
    by_name: HashMap<String, Class>,
    /// The project's path, and whether its folder has others.
    found: Option<(String, bool)>,
    is_used: bool,
}

impl Classes {
    /// Those of the nearest project. One that cannot be read is only noted, as the map may not belong to it.
    pub(super) fn find(files: &mut Files<'_>) -> Self {
        let projects = (0..MAX_FOLDERS).map(|up| "../".repeat(up)).find_map(|folder| {
            let names = files.linked.list(folder.trim_end_matches('/')).ok()?;
            let mut projects =
                names.iter().filter(|name| name.ends_with(".tiled-project") && !name.starts_with('.'));
            Some((folder + projects.next()?, projects.next().is_some()))
        });
        let mut classes = Self { found: projects.clone(), ..Self::default() };
        let Some((path, _)) = projects else { return classes };
        let project = classes.add(&path, "project", files);
        // Before Tiled 1.9, the classes of objects had a file of their own.
        if let Some(types) = project.as_ref().and_then(|project| project.get("objectTypesFile")) {
            classes.add(&resolve(&path, types), "objecttypes", files);
        }
        classes
    }

    fn add(&mut self, path: &str, sort: &'static str, files: &mut Files<'_>) -> Option<Rc<Element>> {
        let root =
            files.document(path, sort).unwrap_or_else(|error| files.miss(path, sort, error.problem))?;
        for class in root.all("propertytype").chain(root.all("objecttype")) {
            if let Some(name) = class.get("name") {
                self.by_name
                    .entry(name.to_owned())
                    .or_insert_with(|| Rc::new((class.clone(), path.to_owned())));
            }
        }
        Some(root)
    }

    pub(super) fn get(&mut self, name: &str) -> Option<Class> {
        self.by_name.get(name).cloned().inspect(|_| self.is_used = true)
    }

    /// Says which project was used, if that made or could have made a difference.
    pub(super) fn note(&self) -> Option<String> {
        let (path, has_others) = self.found.as_ref().filter(|(_, has_others)| self.is_used || *has_others)?;
        let which = if *has_others { ", the first of the projects in its folder" } else { "" };
        Some(format!("classes take their defaults from {}{which}", crate::import::quoted(path)))
    }
}
