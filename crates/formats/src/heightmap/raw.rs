//! Samples with no header, as Unity, Unreal and terrain generators write them, and SRTM's tiles.

use super::rows::{Decoder, Header, Number, Opened, check_size};
use super::{ByteOrder, HeightmapError, HeightmapOptions};
use crate::import::Input;
use std::io::{self, Read, SeekFrom};

/// Its layout is judged by this many stretches of the file, each of this many bytes.
const PROBES: u64 = 64;
const PROBE_BYTES: u64 = 1024;

/// What an extension says of the samples.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Any,
    Of(Number),
}

pub(super) const EXTENSIONS: [(&str, Form); 6] = [
    ("raw", Form::Any),
    ("r8", Form::Of(Number::Byte)),
    ("r16", Form::Of(Number::Word)),
    ("r32", Form::Of(Number::Float)),
    ("f32", Form::Of(Number::Float)),
    ("hgt", Form::Of(Number::Integer)),
];

impl Form {
    pub(super) fn of(extension: &str) -> Option<Self> {
        EXTENSIONS.iter().find(|own| own.0.eq_ignore_ascii_case(extension)).map(|own| own.1)
    }
}

fn bytes_of(number: Number) -> usize {
    match number {
        Number::Byte => 1,
        Number::Word | Number::Integer => 2,
        Number::Float => 4,
    }
}

fn value(number: Number, order: ByteOrder, sample: &[u8]) -> f64 {
    let add = |bits: u32, &byte: &u8| bits << 8 | u32::from(byte);
    let bits = match order {
        ByteOrder::Big => sample.iter().fold(0, add),
        ByteOrder::Little => sample.iter().rev().fold(0, add),
    };
    match number {
        Number::Byte | Number::Word => bits.into(),
        Number::Integer => (bits as i16).into(),
        Number::Float => f32::from_bits(bits).into(),
    }
}

/// Stretches from all over a file, which begin where samples of any length do. Ground is smooth, and ground that is
/// read in the wrong way is noise.
struct Probes(Vec<Vec<u8>>);

impl Probes {
    fn take(input: &mut dyn Input, length: u64) -> io::Result<Self> {
        let mut probes = Vec::new();
        for start in (0..length).step_by((length / PROBES).max(PROBE_BYTES).next_multiple_of(4) as usize) {
            input.seek(SeekFrom::Start(start))?;
            input.take(PROBE_BYTES).read_to_end(probes.push_mut(Vec::new()))?;
        }
        input.rewind().map(|()| Self(probes))
    }

    /// How much the bytes at `place` in samples of this `length` differ from one sample to the next, on average.
    fn roughness(&self, place: usize, length: usize) -> f64 {
        let (mut sum, mut count) = (0.0, f64::MIN_POSITIVE);
        for probe in &self.0 {
            let bytes = || probe.iter().skip(place).step_by(length);
            for (a, b) in bytes().zip(bytes().skip(1)) {
                (sum, count) = (sum + f64::from(a.abs_diff(*b)), count + 1.0);
            }
        }
        sum / count
    }

    /// That of the smoothest byte, which is the highest.
    fn least_roughness(&self, length: usize) -> f64 {
        (0..length).map(|place| self.roughness(place, length)).fold(f64::INFINITY, f64::min)
    }

    /// Little-endian, unless the other is clearly smoother. A byte that never changes may be either end of an integer.
    fn order(&self, number: Number) -> ByteOrder {
        let length = bytes_of(number);
        let (first, last) = (self.roughness(0, length), self.roughness(length - 1, length));
        let is_big = match number {
            Number::Integer => true,
            Number::Float => {
                let odd = |order| {
                    let samples = self.0.iter().flat_map(|probe| probe.chunks_exact(length));
                    let sizes = samples.map(|sample| value(number, order, sample).abs());
                    sizes.filter(|&size| size != 0.0 && !(1e-9..1e6).contains(&size)).count()
                };
                odd(ByteOrder::Big) < odd(ByteOrder::Little) / 2
            }
            _ => first > 0.0 && first * 4.0 < last,
        };
        if is_big { ByteOrder::Big } else { ByteOrder::Little }
    }
}

struct Raw<'a> {
    input: &'a mut dyn Input,
    number: Number,
    order: ByteOrder,
    bytes: Vec<u8>,
}

pub(super) fn open<'a>(
    input: &'a mut dyn Input,
    length: u64,
    form: Form,
    options: &HeightmapOptions,
) -> Result<Opened<'a>, HeightmapError> {
    let probes = Probes::take(input, length).map_err(HeightmapError::unreadable("file"))?;
    let size = |number| {
        let (bytes, samples) = (bytes_of(number) as u64, length / bytes_of(number) as u64);
        let width = options.width.map_or(samples.isqrt(), u64::from);
        let height = if options.width.is_some() { samples.checked_div(width)? } else { width };
        (length > 0 && width * height * bytes == length)
            .then(|| [width, height].map(|side| side.try_into().unwrap_or(u32::MAX)))
    };
    let number = match form {
        Form::Of(number) => number,
        Form::Any if options.width.is_none() && size(Number::Word).is_some() => Number::Word,
        Form::Any => match [1, 2, 4].map(|length| probes.least_roughness(length)) {
            [_, two, four] if four * 2.0 < two => Number::Float,
            [one, two, _] if one <= two && size(Number::Byte).is_some() => Number::Byte,
            _ => Number::Word,
        },
    };
    let bits = 8 * bytes_of(number) as u32;
    let size = size(number).ok_or(HeightmapError::RawSize { bytes: length, bits, width: options.width })?;
    check_size(size)?;
    let order = options.byte_order.unwrap_or_else(|| probes.order(number));
    let end = if order == ByteOrder::Big && number != Number::Byte { ", big-endian" } else { "" };
    let note = Some(format!("read it as {} by {} samples of {bits} bits{end}", size[0], size[1]));
    // SRTM's tiles are one degree each way.
    let spacing = (number == Number::Integer).then(|| super::tiff::DEGREE / f64::from(size[1].max(2) - 1));
    let bytes = vec![0; size[0] as usize * bytes_of(number)];
    let header = Header { size, channels: 1, number, has_levels: true, spacing, note, ..Header::default() };
    Ok((header, Box::new(Raw { input, number, order, bytes })))
}

impl Decoder for Raw<'_> {
    fn row(&mut self, _: u32, channels: &mut Vec<f64>) -> Result<(), HeightmapError> {
        self.input.read_exact(&mut self.bytes).map_err(HeightmapError::unreadable("file"))?;
        channels.extend(
            self.bytes.chunks_exact(bytes_of(self.number)).map(|own| value(self.number, self.order, own)),
        );
        Ok(())
    }
}
