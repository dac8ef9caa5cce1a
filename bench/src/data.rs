//! The data sets, as plain arrays that belong to neither side.

/// A dense box of materials with its low corner at the origin. Material 0 is empty.
#[derive(Clone, Debug)]
pub struct Volume {
    /// Names the data set in reports.
    pub name: String,
    /// Cells along x, y and z.
    pub size: [usize; 3],
    /// X runs fastest, then z, then y.
    pub cells: Vec<u16>,
}

impl Volume {
    /// The material at a position; 0 outside the box.
    pub fn get(&self, x: i32, y: i32, z: i32) -> u16 {
        let [x, y, z] = [x, y, z].map(|v| v as usize);
        let [sx, sy, sz] = self.size;
        if x < sx && y < sy && z < sz { self.cells[(y * sz + z) * sx + x] } else { 0 }
    }

    /// Every filled cell, in memory order.
    pub fn filled(&self) -> impl Iterator<Item = ([i32; 3], u16)> {
        let [sx, _, sz] = self.size;
        let position = move |i: usize| [i % sx, i / (sx * sz), i / sx % sz].map(|v| v as i32);
        self.cells.iter().enumerate().filter(|(_, m)| **m != 0).map(move |(i, m)| (position(i), *m))
    }
}

/// A seeded SplitMix64 generator, so that every run sees the same data.
#[derive(Clone, Debug)]
pub struct Random(pub u64);

impl Random {
    /// The next 64 bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        z ^ (z >> 31)
    }

    /// A number in `0..bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        (((self.bits() >> 32) * bound as u64) >> 32) as usize
    }
}

/// Smooth value noise in `0..1` with one lattice point a unit.
fn noise(seed: u64, point: [f32; 3]) -> f32 {
    let low = point.map(|v| v as u64);
    let ease = point.map(|v| v.fract() * v.fract() * (3.0 - 2.0 * v.fract()));
    (0..8u64)
        .map(|corner| {
            let step = [corner & 1, corner >> 1 & 1, corner >> 2];
            let key = seed << 48 | (low[0] + step[0]) << 32 | (low[1] + step[1]) << 16 | (low[2] + step[2]);
            let weight: f32 = (0..3).map(|a| if step[a] == 1 { ease[a] } else { 1.0 - ease[a] }).product();
            weight * (Random(key).bits() >> 40) as f32 / (1 << 24) as f32
        })
        .sum()
}

/// 512x64x512: four octaves of value noise, six materials in layers, about half full.
pub fn terrain() -> Volume {
    let [bedrock, stone, dirt, grass, sand, snow] = [1, 2, 3, 4, 5, 6];
    let mut cells = vec![0; 512 * 64 * 512];
    for (z, x) in (0..512).flat_map(|z| (0..512).map(move |x| (z, x))) {
        let octave = |o: u64| {
            let scale = (1 << o) as f32;
            noise(o, [x as f32 * scale / 128.0, 0.0, z as f32 * scale / 128.0]) / scale
        };
        let height = (8.0 + 48.0 * (0..4).map(octave).sum::<f32>() / 1.875) as usize;
        for y in 0..height {
            cells[(y * 512 + z) * 512 + x] = match height - 1 - y {
                _ if y < 2 => bedrock,
                0 if height < 24 => sand,
                0 if height > 42 => snow,
                0 => grass,
                1..=3 => dirt,
                _ => stone,
            };
        }
    }
    Volume { name: "terrain".into(), size: [512, 64, 512], cells }
}

/// [`terrain`] with caves cut by 3D noise, and ore in 1% of the cells left.
pub fn caves() -> Volume {
    let ore = 7;
    let mut volume = terrain();
    let mut random = Random(7);
    for (i, cell) in volume.cells.iter_mut().enumerate().filter(|(_, cell)| **cell != 0) {
        if noise(9, [i % 512, i / (512 * 512), i / 512 % 512].map(|v| v as f32 / 16.0)) > 0.7 {
            *cell = 0;
        } else if random.below(100) == 0 {
            *cell = ore;
        }
    }
    Volume { name: "caves".into(), ..volume }
}

/// A million uniform points in 1024³, each with a material. A few coincide.
pub fn scatter() -> Vec<([i32; 3], u16)> {
    let mut random = Random(11);
    (0..1_000_000)
        .map(|_| ([(); 3].map(|()| random.below(1024) as i32), 1 + random.below(6) as u16))
        .collect()
}

/// The `.vox` files of a folder that the rows are defined on, each cropped to its filled cells. A
/// folder that has none of those gives every `.vox` file that it has.
///
/// # Panics
/// If the folder or one of those files cannot be read.
#[cfg(not(target_arch = "wasm32"))]
pub fn models(dir: &std::path::Path) -> Vec<Volume> {
    let chosen = ["monu3", "monu7", "teapot", "treehouse", "phantom_mansion"];
    let mut paths: Vec<_> =
        chosen.iter().map(|name| dir.join(format!("{name}.vox"))).filter(|path| path.exists()).collect();
    if paths.is_empty() {
        let entries = std::fs::read_dir(dir).unwrap_or_else(|error| panic!("{}: {error}", dir.display()));
        paths.extend(
            entries
                .flatten()
                .map(|entry| entry.path())
                .filter(|path| path.extension().is_some_and(|e| e == "vox")),
        );
        paths.sort();
    }
    paths
        .iter()
        .map(|path| model(path).unwrap_or_else(|error| panic!("{}: {error}", path.display())))
        .collect()
}

/// One `.vox` file, cropped to its filled cells, with colour indices as materials.
#[cfg(not(target_arch = "wasm32"))]
pub fn model(path: &std::path::Path) -> Result<Volume, Box<dyn std::error::Error>> {
    let scene = tilecraft_formats::vox::read(&std::fs::read(path)?, Default::default(), |_, _| {})?;
    let bounds = scene.cells.bounds().ok_or("the scene is empty")?;
    let mut cells = vec![0; bounds.volume() as usize];
    scene.cells.read_box(bounds, &mut cells, 0, |&colour| u16::from(colour));
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Volume { name, size: bounds.size().map(|v| v as usize), cells })
}
