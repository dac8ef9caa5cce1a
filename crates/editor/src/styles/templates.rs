//! What a new style can begin as.

/// A style with no pieces yet. Most need some before they can paint.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Template {
    pub(crate) title: &'static str,
    pub(crate) name: &'static str,
    pub(crate) keys: &'static str,
    /// Whether dragging pieces to its roles is enough to finish it, so that the Kit panel offers it.
    pub(crate) has_roles: bool,
}

#[rustfmt::skip]
pub(crate) const TEMPLATES: &[Template] = &[
    Template { title: "Road or street", name: "street", keys: "type = \"path\"", has_roles: true },
    Template { title: "Wide road", name: "avenue", keys: "type = \"path\"\nrank = 390\nwidth = 3", has_roles: false },
    Template { title: "Curved road", name: "road.curved", keys: "type = \"curve\"", has_roles: false },
    Template { title: "River", name: "river", keys: "type = \"path\"\nrank = 200\ndepth = 1", has_roles: false },
    Template { title: "Fence or wall", name: "fence", keys: "type = \"path\"\nrank = 470", has_roles: true },
    Template { title: "Fence round an area", name: "paddock", keys: "type = \"fill\"\nalong = [\n    {},\n]", has_roles: false },
    Template { title: "Paved square", name: "plaza", keys: "type = \"fill\"\nrank = 450\nlevel = true", has_roles: true },
    Template { title: "Lake", name: "lake", keys: "type = \"fill\"\nlevel = true\ndepth = 2", has_roles: false },
    Template { title: "Building", name: "building", keys: "type = \"room\"\nstoreys = 2", has_roles: true },
    Template { title: "Room or corridor", name: "room", keys: "type = \"room\"", has_roles: true },
    Template { title: "Forest or other scatter", name: "forest", keys: "type = \"detail\"\ndensity = 0.3\navoid = { road = 1, water = 1, building = 1 }\nloose = { offset = 0.3, scale = [0.8, 1.2] }", has_roles: true },
    Template { title: "Hill", name: "hill", keys: "type = \"hill\"", has_roles: false },
    Template { title: "Plateau", name: "plateau", keys: "type = \"corners\"", has_roles: true },
    Template { title: "Pattern rules", name: "patterns", keys: "type = \"patterns\"\nrules = [\n    { layers = [\"*\", \".\", \"?\"] },\n]", has_roles: false },
];
