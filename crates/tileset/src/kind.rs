//! One `[kinds.NAME]` table.

use crate::Tileset;
use crate::block::BlockSource;
use crate::document::{Mistake, offer};
use crate::model_file::ModelFile;
use crate::section::{Section, SectionPoint};
use crate::source::check_name;
use crate::values::{
    Coat, Colour, Copies, CornersSource, Factors, File, FromText, Plain, Short, Sides, TextureSource, Turn,
    Vector,
};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::Arc;
use tilecraft_grid::{Collision, Cube, Face, Kind, Look, Material, MaterialId, Slot, Tile};
use tilecraft_stream::asset::AssetPath;

/// By the index of the face.
pub(crate) const FACE_KEYS: [&str; 6] = ["left", "right", "bottom", "top", "back", "front"];

/// Of a textured face, until its texture has loaded.
const UNLOADED: [u8; 4] = [160, 160, 160, 255];

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct KindSource {
    #[serde(alias = "color")]
    colour: Option<Colour>,
    texture: Option<Short<TextureSource>>,
    top: Option<Short<Coat>>,
    bottom: Option<Short<Coat>>,
    left: Option<Short<Coat>>,
    right: Option<Short<Coat>>,
    back: Option<Short<Coat>>,
    front: Option<Short<Coat>>,
    corners: Option<CornersSource>,
    #[serde(default)]
    smooth: bool,
    section: Option<Vec<SectionPoint>>,
    model: Option<Short<ModelSource>>,
    models: Option<Vec<Short<ModelSource>>>,
    turn: Option<Turn>,
    scale: Option<Factors>,
    offset: Option<Vector>,
    node: Option<String>,
    hide: Option<Vec<String>>,
    copies: Option<Copies>,
    pub(crate) block: Option<BlockSource>,
    #[serde(default)]
    invisible: bool,
    #[serde(default)]
    moves: bool,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    aliases: Vec<String>,
    slot: Option<String>,
    footprint: Option<Sides>,
    collision: Option<CollisionSource>,
    #[serde(default)]
    properties: BTreeMap<String, Plain>,
}

/// One appearance. What it does not say, its kind does.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct ModelSource {
    file: File,
    turn: Option<Turn>,
    scale: Option<Factors>,
    offset: Option<Vector>,
    node: Option<String>,
    hide: Option<Vec<String>>,
    copies: Option<Copies>,
}

impl FromText for ModelSource {
    fn from_text(text: &str) -> Result<Self, String> {
        Ok(Self {
            file: TextureSource::from_text(text)?.file,
            turn: None,
            scale: None,
            offset: None,
            node: None,
            hide: None,
            copies: None,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum CollisionSource {
    None,
    Box,
    Ramp,
    Mesh,
    Bounds,
}

pub(crate) type Kinds = BTreeMap<String, KindSource>;

fn material(name: String, coat: &Coat, tileset: &mut Tileset) -> Result<MaterialId, Mistake> {
    let colour = if let Coat::Colour(Colour(colour)) = coat { *colour } else { UNLOADED };
    let id = Arc::make_mut(&mut tileset.kinds)
        .set_material(Material::new(name, colour))
        .map_err(Mistake::whole)?;
    if let Coat::Texture(texture) = coat {
        Arc::make_mut(&mut tileset.art).textures.insert(id, texture.clone());
    }
    Ok(id)
}

impl KindSource {
    pub(crate) fn define(&self, name: &str, tileset: &mut Tileset, _: &Kinds) -> Result<(), Mistake> {
        check_name(name)?;
        let mut kind = Kind::new(name, self.look(name, tileset)?).with_tags(&self.tags);
        if let Some(slot) = &self.slot {
            kind.slot =
                Slot::from_name(slot).or((slot == "wall").then_some(Slot::WallZ)).ok_or_else(|| {
                    Mistake::at(
                        "slot",
                        format!("there is no slot `{slot}`{}", offer(slot, Slot::ALL.map(Slot::name))),
                    )
                })?;
        }
        kind.moves = self.moves;
        kind.footprint = self.footprint.map_or(kind.footprint, |sides| sides.0);
        kind.collision = match self.collision {
            Some(CollisionSource::None) => Collision::None,
            Some(CollisionSource::Box) | None => Collision::Box,
            Some(CollisionSource::Ramp) => Collision::Ramp,
            Some(CollisionSource::Mesh | CollisionSource::Bounds) => Collision::Mesh,
        };
        kind.properties = self.properties.iter().map(|(key, value)| (key.clone(), value.0.clone())).collect();
        Arc::make_mut(&mut tileset.kinds).set(kind).map(drop).map_err(Mistake::whole)
    }

    /// The file of its one `model`.
    pub(crate) fn file(&self) -> Option<&AssetPath> {
        self.model.as_ref().map(|Short(model)| &model.file.0)
    }

    /// The same with another file as its `model`.
    pub(crate) fn with_file(&self, file: &AssetPath) -> Self {
        let other = |Short(model)| Short(ModelSource { file: File(file.clone()), ..model });
        Self { model: self.model.clone().map(other), ..self.clone() }
    }

    pub(crate) fn has_alias(&self, name: &str) -> bool {
        self.aliases.iter().any(|alias| alias == name)
    }

    pub(crate) fn add_aliases(&self, name: &str, tileset: &mut Tileset, _: &Kinds) -> Result<(), Mistake> {
        let kinds = Arc::make_mut(&mut tileset.kinds);
        let id = kinds.find(name).expect("every kind has been defined");
        for alias in &self.aliases {
            check_name(alias).map_err(|mistake| mistake.under("aliases"))?;
            if let Some(other) = kinds.find(alias).filter(|other| *other != id) {
                let problem = format!("the alias `{alias}` already means the kind `{}`", kinds[other].name);
                return Err(Mistake::at("aliases", problem));
            }
            kinds.add_alias(alias, id);
        }
        Ok(())
    }

    pub(crate) fn add_block(&self, name: &str, tileset: &mut Tileset, all: &Kinds) -> Result<(), Mistake> {
        let Some(block) = &self.block else { return Ok(()) };
        let block = block.build(&tileset.kinds, all).map_err(|mistake| mistake.under("block"))?;
        let kinds = Arc::make_mut(&mut tileset.kinds);
        let mut kind = kinds[kinds.find(name).expect("every kind has been defined")].clone();
        kind.look = Look::Block(block.with_offset(self.offset.map_or([0.0; 3], |offset| offset.0)));
        kinds.set(kind).map(drop).map_err(Mistake::whole)
    }

    /// A block is a placeholder until the kinds of its micro-tiles are known.
    fn look(&self, name: &str, tileset: &mut Tileset) -> Result<Look, Mistake> {
        let given =
            |keys: &[(&'static str, bool)]| Vec::from_iter(keys.iter().filter(|key| key.1).map(|key| key.0));
        let looks = given(&[
            ("section", self.section.is_some()),
            ("colour", self.colour.is_some() && (self.section.is_none() || self.texture.is_some())),
            ("texture", self.texture.is_some() && self.section.is_none()),
            ("model", self.model.is_some()),
            ("models", self.models.is_some()),
            ("block", self.block.is_some()),
            ("invisible", self.invisible),
        ]);
        let look = match looks[..] {
            [look] => look,
            [] => {
                return Err(Mistake::whole(
                    "give it a look: `colour`, `texture`, `model`, `models`, `section`, `block` or `invisible`",
                ));
            }
            [first, second, ..] => {
                return Err(Mistake::at(second, format!("give either `{first}` or `{second}`, not both")));
            }
        };
        let (is_cube, is_model) = (matches!(look, "colour" | "texture"), look.starts_with("model"));
        let misplaced = given(&[
            ("corners", self.corners.is_some() && !is_cube),
            ("smooth", self.smooth && !is_cube),
            ("turn", self.turn.is_some() && !is_model),
            ("scale", self.scale.is_some() && !is_model),
            ("node", self.node.is_some() && !is_model),
            ("copies", self.copies.is_some() && !is_model),
            ("hide", self.hide.is_some() && !is_model),
            ("offset", self.offset.is_some() && !is_model && look != "block"),
        ]);
        let faces = given(&self.faces().map(|(_, key, coat)| (key, coat.is_some() && !is_cube)));
        if let Some(key) = faces.first().or(misplaced.first()) {
            return Err(Mistake::at(key, format!("`{key}` does nothing beside `{look}`; remove it")));
        }
        if self.collision == Some(CollisionSource::Bounds) && !is_model {
            return Err(Mistake::at("collision", "only a model has `bounds`; write `box`"));
        }
        let texture = self.texture.clone().map(|texture| Coat::Texture(texture.0));
        let coat = self.colour.map(Coat::Colour).or(texture);
        if let Some(points) = &self.section {
            let section = Section::new(points).map_err(|problem| Mistake::at("section", problem))?;
            let material =
                material(name.to_owned(), &coat.unwrap_or(Coat::Colour(Colour([u8::MAX; 4]))), tileset)?;
            Arc::make_mut(&mut tileset.art).sections.insert(format!("{name}/0"), (section, material));
            return Ok(Look::Model(vec![format!("{name}/0")]));
        }
        match coat {
            Some(coat) if self.smooth => self.smooth(name, &coat, tileset),
            Some(sides) => self.cube(name, &sides, tileset),
            None if look == "block" => Ok(Look::Placeholder),
            None => self.models(name, tileset),
        }
    }

    fn faces(&self) -> [(Face, &'static str, &Option<Short<Coat>>); 6] {
        let coats = [&self.left, &self.right, &self.bottom, &self.top, &self.back, &self.front];
        Face::ALL.map(|face| (face, FACE_KEYS[face.index()], coats[face.index()]))
    }

    fn smooth(&self, name: &str, coat: &Coat, tileset: &mut Tileset) -> Result<Look, Mistake> {
        let others = [
            ("corners", self.corners.is_some()),
            ("slot", self.slot.is_some()),
            ("footprint", self.footprint.is_some()),
            ("collision", self.collision.is_some()),
            ("moves", self.moves),
        ];
        let mut keys = self.faces().map(|(_, key, coat)| (key, coat.is_some())).into_iter().chain(others);
        match (keys.find(|key| key.1), coat) {
            (Some((key, _)), _) => {
                Err(Mistake::at(key, format!("`{key}` does nothing beside `smooth`; remove it")))
            }
            (_, Coat::Colour(Colour([.., alpha]))) if *alpha < u8::MAX => {
                Err(Mistake::at("smooth", "a smooth kind must be opaque"))
            }
            _ => material(name.to_owned(), coat, tileset).map(Look::Smooth),
        }
    }

    fn cube(&self, name: &str, sides: &Coat, tileset: &mut Tileset) -> Result<Look, Mistake> {
        let mut cube = Cube::solid(material(name.to_owned(), sides, tileset)?);
        for (face, part, coat) in self.faces() {
            if let Some(Short(coat)) = coat {
                // A kind may well be called `grass.top`, and must keep a material of its own.
                cube.materials[face.index()] = material(format!("{name}/{part}"), coat, tileset)?;
            }
        }
        cube.corners = self.corners.map_or(cube.corners, |corners| corners.0);
        Ok(Look::Cube(cube))
    }

    fn models(&self, name: &str, tileset: &mut Tileset) -> Result<Look, Mistake> {
        let place = |Short(model): &Short<ModelSource>| {
            Some(ModelFile {
                file: model.file.0.clone(),
                node: model.node.clone().or_else(|| self.node.clone()),
                copies: model
                    .copies
                    .as_ref()
                    .or(self.copies.as_ref())
                    .map_or(vec![0], |copies| copies.0.clone()),
                is_boxed: self.collision == Some(CollisionSource::Bounds),
                hide: model.hide.clone().or_else(|| self.hide.clone()).unwrap_or_default(),
                turn: model.turn.or(self.turn).map_or(0, |turn| turn.0),
                scale: model.scale.or(self.scale).map_or([1.0; 3], |scale| scale.0),
                offset: model.offset.or(self.offset).map_or([0.0; 3], |offset| offset.0),
                cell_size: tileset.cell_size,
            })
        };
        let mut model_files: Vec<_> =
            self.model.iter().chain(self.models.iter().flatten()).map(place).collect();
        model_files.extend(self.invisible.then_some(None));
        if !(1..=usize::from(Tile::APPEARANCES)).contains(&model_files.len()) {
            return Err(Mistake::at("models", format!("give from 1 to {} models", Tile::APPEARANCES)));
        }
        let names: Vec<_> = (0..model_files.len()).map(|appearance| format!("{name}/{appearance}")).collect();
        Arc::make_mut(&mut tileset.art).models.extend(names.iter().cloned().zip(model_files));
        Ok(Look::Model(names))
    }
}
