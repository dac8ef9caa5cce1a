//! A file's JSON, and the bytes that it refers to.

use super::schema::Root;
use super::{GltfError, invalid, item};
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use std::cell::OnceCell;
use std::io;
use tilecraft::codec::{Bytes, LfsPointer};
use tilecraft::stream::asset::{AssetPath, AssetSource};

/// Extensions that a file may require: those that are read, and those that change nothing in a still model.
const SUPPORTED: &[&str] = &[
    "KHR_texture_transform",
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
    "KHR_node_visibility",
    "KHR_lights_punctual",
    "EXT_lights_image_based",
    "KHR_animation_pointer",
    "KHR_interactivity",
    "KHR_xmp_json_ld",
    "MSFT_lod",
];
/// An empty JSON object grows a hundredfold when it is parsed, and a number fourfold.
const MAX_OBJECTS: usize = 1 << 19;
const MAX_VALUES: usize = 1 << 22;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(super) struct Document<'a> {
    pub(super) root: Root,
    path: &'a AssetPath,
    source: &'a dyn AssetSource,
    /// A GLB's own buffer.
    binary: Option<Bytes>,
    buffers: Vec<OnceCell<Result<Bytes, GltfError>>>,
}

/// The JSON and the binary chunk of a GLB.
fn split_glb(bytes: &Bytes) -> Result<(Bytes, Option<Bytes>), GltfError> {
    let cut_short = |needed: u64| {
        invalid("the file", format_args!("is cut short: it has {} bytes of {needed}", bytes.len()))
    };
    let word = |at: u64| {
        let word = bytes.get(at as usize..).and_then(<[u8]>::first_chunk).ok_or_else(|| cut_short(at + 4))?;
        Ok(u64::from(u32::from_le_bytes(*word)))
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(GltfError::Format);
    }
    if length > bytes.len() as u64 {
        return Err(cut_short(length));
    }
    let chunk = |at: u64, name: &[u8; 4]| {
        let (end, is_named) = (at + 8 + word(at)?, word(at + 4)? == u64::from(u32::from_le_bytes(*name)));
        if end > bytes.len() as u64 {
            return Err(cut_short(end));
        }
        Ok((is_named.then(|| bytes.slice(at as usize + 8..end as usize)), end))
    };
    let (json, end) = chunk(12, b"JSON")?;
    let json = json.ok_or_else(|| invalid("the first chunk", "is not JSON"))?;
    Ok((json, if end < length { chunk(end, b"BIN\0")?.0 } else { None }))
}

/// glTF allows a whole number to be written as `3.0`, which serde takes only for a float. Blanking the
/// fraction keeps every line and column.
fn without_zero_fractions(json: &[u8]) -> Vec<u8> {
    let (mut json, mut at, mut in_text) = (json.to_vec(), 0, false);
    while let Some(&byte) = json.get(at) {
        match byte {
            b'"' => in_text = !in_text,
            b'\\' => at += 1,
            b'.' if !in_text => {
                let end = at + 1 + json[at + 1..].iter().take_while(|&&digit| digit == b'0').count();
                if !json.get(end).is_some_and(u8::is_ascii_alphanumeric) {
                    json[at..end].fill(b' ');
                }
            }
            _ => {}
        }
        at += 1;
    }
    json
}

fn parse(json: &[u8]) -> Result<Root, GltfError> {
    let count = |sought: u8| json.iter().filter(|&&byte| byte == sought).count();
    for (byte, what, limit) in [
        (b'{', "JSON objects", MAX_OBJECTS),
        (b'[', "JSON lists", 4 * MAX_OBJECTS),
        (b',', "JSON values", MAX_VALUES),
    ] {
        if json.len() > limit && count(byte) > limit {
            return Err(GltfError::TooLarge { what, limit });
        }
    }
    // Some exporters pad with zeros.
    let json = &json[..json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    let json = &without_zero_fractions(json);
    serde_json::from_slice(json).map_err(|error| {
        // glTF 1 has tables where glTF 2 has lists.
        let version = serde_json::from_slice::<Version>(json).map(|root| root.asset.version);
        match version {
            Ok(version) if !version.starts_with('2') => GltfError::Format,
            _ => invalid("its JSON", format_args!("is not valid glTF: {error}")),
        }
    })
}

#[derive(serde::Deserialize)]
struct Version {
    asset: super::schema::About,
}

impl<'a> Document<'a> {
    pub(super) fn open(
        path: &'a AssetPath,
        bytes: Bytes,
        source: &'a dyn AssetSource,
    ) -> Result<Self, GltfError> {
        LfsPointer::refuse(&bytes).map_err(GltfError::LfsPointer)?;
        let (root, binary) = if bytes.starts_with(b"glTF") {
            let (json, binary) = split_glb(&bytes)?;
            (parse(&json)?, binary)
        } else {
            let text = tilecraft::decode_text(&bytes).ok().filter(|text| text.trim_start().starts_with('{'));
            (parse(text.ok_or(GltfError::Format)?.as_bytes())?, None)
        };
        if !root.asset.version.starts_with('2') {
            return Err(GltfError::Format);
        }
        // A material's extensions only refine a look that is read well enough without them.
        let is_supported =
            |name: &&String| SUPPORTED.contains(&name.as_str()) || name.starts_with("KHR_materials_");
        if let Some(name) = root.extensions_required.iter().find(|name| !is_supported(name)) {
            return Err(GltfError::Extension(name.clone()));
        }
        Ok(Self { buffers: vec![OnceCell::new(); root.buffers.len()], root, path, source, binary })
    }

    /// The bytes of a data URI, or of the file that a relative one names.
    pub(super) fn fetch(&self, place: &str, uri: &str) -> Result<Bytes, GltfError> {
        if let Some(data) = uri.strip_prefix("data:") {
            let wrong = || invalid(place, "has a data URI that is not valid base64");
            let (form, text) = data.split_once(',').ok_or_else(wrong)?;
            let bytes = Vec::from_iter(percent_encoding::percent_decode_str(text));
            let bytes =
                if form.ends_with(";base64") { BASE64.decode(bytes).map_err(|_| wrong())? } else { bytes };
            return Ok(bytes.into());
        }
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        let path = self
            .path
            .sibling(&name)
            .map_err(|error| invalid(place, format_args!("cannot be read: {error}")))?;
        let unreadable = |error| {
            invalid(place, format_args!("is {}, which cannot be read: {error}", self.source.locate(&path)))
        };
        let bytes = self.source.read(&path);
        bytes
            .and_then(|bytes| LfsPointer::refuse(&bytes).map(|()| bytes).map_err(io::Error::other))
            .map_err(unreadable)
    }

    /// Tells the source of every file that it names, since an engine may draw more of it than is read here.
    pub(super) fn mention_files(&self) {
        let images = self.root.images.iter().map(|image| &image.uri);
        for uri in images.chain(self.root.buffers.iter().map(|buffer| &buffer.uri)).flatten() {
            if !uri.starts_with("data:")
                && let Ok(path) =
                    self.path.sibling(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
            {
                self.source.mention(&path);
            }
        }
    }

    /// The bytes of a buffer view, and its stride.
    pub(super) fn view(&self, index: usize) -> Result<(Bytes, Option<usize>), GltfError> {
        let view = item(&self.root.buffer_views, "buffer view", index)?;
        let (buffer, place) =
            (item(&self.root.buffers, "buffer", view.buffer)?, format!("buffer {}", view.buffer));
        let bytes = self.buffers[view.buffer].get_or_init(|| match &buffer.uri {
            Some(uri) => self.fetch(&place, uri),
            None => self.binary.clone().ok_or_else(|| invalid(&place, "has no data")),
        });
        let bytes = bytes.as_ref().map_err(Clone::clone)?;
        match view.byte_offset.checked_add(view.byte_length).filter(|end| *end <= bytes.len()) {
            Some(end) => Ok((bytes.slice(view.byte_offset..end), view.byte_stride)),
            None => Err(invalid(
                format_args!("buffer view {index}"),
                format_args!("reaches past the end of {place}"),
            )),
        }
    }
}
