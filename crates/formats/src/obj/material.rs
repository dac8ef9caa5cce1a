//! MTL files, and their textures.

use super::ObjError;
use super::statement::{self, Statement, split_word, statements};
use crate::image::MAX_PIXELS;
use crate::images::Images;
use crate::models::{MAX_MATERIALS, short_name, to_srgb};
use std::collections::HashMap;
use tilecraft::codec::Bytes;
use tilecraft::grid::{Opacity, Texture};
use tilecraft::stream::asset::{AssetPath, AssetSource};
use tilecraft::{Alpha, ModelMaterial, Wrap};

const MAX_LIBRARIES: usize = 64;

/// A material, and how its texture lies.
#[derive(Clone)]
pub(super) struct Surface {
    pub(super) material: ModelMaterial,
    scale: [f32; 2],
    offset: [f32; 2],
}

impl Default for Surface {
    fn default() -> Self {
        Self { material: ModelMaterial::default(), scale: [1.0; 2], offset: [0.0; 2] }
    }
}

impl Surface {
    /// From the file's texture coordinates, which go up from the bottom, to a part's.
    pub(super) fn place(&self, uv: [f32; 2]) -> [f32; 2] {
        let [u, v] = [0, 1].map(|axis| uv[axis] * self.scale[axis] + self.offset[axis]);
        [u, 1.0 - v]
    }

    /// Takes in the options of a `map_Kd`, and returns the path that follows them.
    fn take_options<'a>(&mut self, statement: &'a Statement<'_>) -> Result<&'a str, ObjError> {
        let mut rest = statement.rest();
        loop {
            let (option, mut after) = split_word(rest);
            match option {
                "-s" | "-o" | "-t" | "-mm" => {
                    for axis in 0..3 {
                        let (word, then) = split_word(after);
                        if then.is_empty() || word.parse::<f32>().is_err() {
                            break;
                        }
                        match (option, axis) {
                            ("-s", 0..2) => self.scale[axis] = statement.number(word)?,
                            ("-o", 0..2) => self.offset[axis] = statement.number(word)?,
                            _ => {}
                        }
                        after = then;
                    }
                    rest = after;
                }
                "-clamp" | "-blendu" | "-blendv" | "-bm" | "-boost" | "-cc" | "-colorspace" | "-imfchan"
                | "-texres" | "-type" => {
                    let (value, then) = split_word(after);
                    if (option, value) == ("-clamp", "on") {
                        self.material.wrap = [Wrap::Clamp; 2];
                    }
                    rest = then;
                }
                _ => return Ok(rest),
            }
        }
    }
}

/// A material as an MTL file has it, whose texture has not been read.
struct Definition {
    surface: Surface,
    library: AssetPath,
    /// The path as it is written, and its line.
    texture: Option<(String, usize)>,
    /// `d` counts before `Tr`, whose sense tools disagree about.
    has_dissolve: bool,
}

/// The materials that an OBJ file can use.
pub(super) struct Materials<'a> {
    source: &'a dyn AssetSource,
    images: &'a Images,
    libraries: Vec<AssetPath>,
    /// Why the first library that could not be read was not.
    missing: Option<ObjError>,
    definitions: HashMap<String, Definition>,
    /// The place in `surfaces` of each that has been used.
    places: HashMap<String, usize>,
    surfaces: Vec<Surface>,
    plain: Surface,
    textures: HashMap<(AssetPath, String), Texture>,
    pixels: usize,
}

/// The file that `holder` names. Tools often write a path on the artist's machine, so where the path leads
/// nowhere, a file of that name beside `holder` serves.
fn fetch(source: &dyn AssetSource, holder: &AssetPath, name: &str) -> Result<(AssetPath, Bytes), String> {
    let read = |name: &str| {
        let path = holder.sibling(name).map_err(|error| error.to_string())?;
        match source.read(&path) {
            Ok(bytes) => Ok((path, bytes)),
            Err(error) => Err(format!("cannot read {}: {error}", source.locate(&path))),
        }
    };
    let name = name.trim_matches('"');
    read(name).or_else(|error| match name.rsplit_once(['/', '\\']) {
        Some((_, bare)) => read(bare).map_err(|_| error),
        None => Err(error),
    })
}

impl<'a> Materials<'a> {
    /// Reads the libraries that the text of an OBJ file names.
    pub(super) fn open(
        path: &AssetPath,
        text: &str,
        source: &'a dyn AssetSource,
        images: &'a Images,
    ) -> Result<Self, ObjError> {
        let (libraries, missing, definitions, places, surfaces, plain, textures) = Default::default();
        let mut all = Self {
            source,
            images,
            libraries,
            missing,
            definitions,
            places,
            surfaces,
            plain,
            textures,
            pixels: 0,
        };
        let mut named: Vec<String> = Vec::new();
        for statement in statements(text).filter(|statement| statement.keyword() == "mtllib") {
            if named.iter().any(|name| name == statement.rest()) {
                continue;
            }
            named.push(statement.rest().to_owned());
            statement.check_limit(
                named.len().max(all.libraries.len()).max(statement.words().count()),
                MAX_LIBRARIES,
                "MTL files",
            )?;
            // It is one name with spaces in it, or else several names.
            let files = fetch(source, path, statement.rest()).map(|file| vec![file]).or_else(|error| {
                let files: Result<Vec<_>, _> =
                    statement.words().map(|name| fetch(source, path, name)).collect();
                files.map_err(|_| statement.invalid(error))
            });
            match files {
                Ok(files) => {
                    for (library, bytes) in files {
                        all.add_library(&library, &bytes).map_err(|error| all.within(&library, error))?;
                    }
                }
                Err(error) => all.missing = all.missing.or(Some(error)),
            }
        }
        Ok(all)
    }

    fn within(&self, library: &AssetPath, error: ObjError) -> ObjError {
        ObjError::Library { file: self.source.locate(library), error: Box::new(error) }
    }

    fn add_library(&mut self, library: &AssetPath, bytes: &[u8]) -> Result<(), ObjError> {
        if self.libraries.contains(library) {
            return Ok(());
        }
        self.libraries.push(library.clone());
        let text = statement::text(bytes)?;
        // The format names no colour space. Blender writes linear light, and other tools sRGB.
        let is_linear = text.trim_start().starts_with("# Blender");
        let mut own: Vec<Definition> = Vec::new();
        for statement in statements(&text) {
            if statement.keyword() == "newmtl" {
                let mut surface = Surface::default();
                surface.material.name = short_name(statement.rest());
                own.push(Definition {
                    surface,
                    library: library.clone(),
                    texture: None,
                    has_dissolve: false,
                });
                statement.check_limit(self.definitions.len() + own.len(), MAX_MATERIALS, "materials")?;
            } else if let Some(definition) = own.last_mut() {
                definition.take(&statement, is_linear)?;
            }
        }
        for definition in own {
            self.definitions.entry(definition.surface.material.name.clone()).or_insert(definition);
        }
        Ok(())
    }

    /// The material that a `usemtl` names. `None` is the plain one.
    pub(super) fn find(&mut self, statement: &Statement<'_>) -> Result<Option<usize>, ObjError> {
        let name = short_name(statement.rest());
        if let Some(&place) = self.places.get(&name) {
            return Ok(Some(place));
        }
        let Some(Definition { mut surface, library, texture, .. }) = self.definitions.remove(&name) else {
            return match (&self.missing, self.libraries.first()) {
                // These are what tools write for faces that have no material.
                _ if matches!(name.as_str(), "" | "None" | "(null)" | "default") => Ok(None),
                (Some(error), _) => Err(error.clone()),
                (None, None) => Ok(None),
                (None, Some(library)) => {
                    let library = self.source.locate(library);
                    Err(statement.invalid(format_args!("{library} has no material `{name}`")))
                }
            };
        };
        let material = &mut surface.material;
        if let Some((name, line)) = texture {
            let texture = self.texture(&library, name);
            let texture =
                texture.map_err(|problem| self.within(&library, ObjError::Invalid { line, problem }))?;
            // Tools write any colour beside a texture, even black, and mean the texture alone.
            material.colour[..3].fill(u8::MAX);
            (material.texture, material.smooth) = (Some(texture), true);
        }
        material.alpha = match material.texture.as_ref().map_or(Opacity::Opaque, Texture::opacity) {
            Opacity::Opaque if material.colour[3] == u8::MAX => Alpha::Opaque,
            Opacity::Cutout if material.colour[3] == u8::MAX => Alpha::Cutout(128),
            _ => Alpha::Blend,
        };
        self.places.insert(name, self.surfaces.len());
        self.surfaces.push(surface);
        Ok(Some(self.surfaces.len() - 1))
    }

    pub(super) fn get(&self, place: Option<usize>) -> &Surface {
        place.map_or(&self.plain, |place| &self.surfaces[place])
    }

    fn texture(&mut self, library: &AssetPath, name: String) -> Result<Texture, String> {
        let key = (library.clone(), name);
        if let Some(texture) = self.textures.get(&key) {
            return Ok(texture.clone());
        }
        let (path, bytes) = fetch(self.source, library, &key.1)?;
        let texture = self.images.decode(&bytes);
        let texture =
            texture.map_err(|error| format!("cannot use {}: {error}", self.source.locate(&path)))?;
        // Counting the bytes too keeps many names for one large file from taking long.
        self.pixels += texture.pixels().len().max(bytes.len() / 4);
        if self.pixels as u64 > 2 * MAX_PIXELS {
            return Err(format!("the textures have more than {} pixels", 2 * MAX_PIXELS));
        }
        self.textures.insert(key, texture.clone());
        Ok(texture)
    }
}

impl Definition {
    fn take(&mut self, statement: &Statement<'_>, is_linear: bool) -> Result<(), ObjError> {
        let byte = |share: f32| (share * 255.0 + 0.5) as u8;
        let colour = || {
            let ([r, g, b], count) = statement.numbers(1)?;
            let channels = match count {
                1 => [r, r, r, 1.0],
                2 => return Err(statement.invalid("a colour needs 3 numbers, or 1 for grey")),
                _ => [r, g, b, 1.0],
            };
            let [r, g, b, _] = if is_linear { to_srgb(channels) } else { channels.map(byte) };
            Ok([r, g, b])
        };
        let share = || {
            let word = statement.words().find(|word| *word != "-halo");
            let missing = || statement.invalid(format_args!("`{}` needs a number", statement.keyword()));
            Ok::<_, ObjError>(statement.number(word.ok_or_else(missing)?)?.clamp(0.0, 1.0))
        };
        let material = &mut self.surface.material;
        match statement.keyword().to_ascii_lowercase().as_str() {
            "kd" => material.colour[..3].copy_from_slice(&colour()?),
            "ke" => material.emissive = colour()?,
            "d" => (material.colour[3], self.has_dissolve) = (byte(share()?), true),
            "tr" if !self.has_dissolve => {
                // No material is meant to be invisible, so `Tr 1` comes from a tool that means opacity by it.
                material.colour[3] =
                    Some(byte(1.0 - share()?)).filter(|opacity| *opacity > 0).unwrap_or(u8::MAX);
            }
            "pr" => material.roughness = share()?,
            "pm" => material.metallic = share()?,
            "map_kd" => {
                let name = self.surface.take_options(statement)?;
                // Blender writes `.` for an image that has no file.
                self.texture = (!matches!(name, "" | ".")).then(|| (name.to_owned(), statement.line));
            }
            _ => {}
        }
        Ok(())
    }
}
