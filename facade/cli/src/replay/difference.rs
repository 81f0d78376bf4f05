//! Compares two outputs number by number: integers exactly, and floats in ulp.

use std::cmp::Ordering;
use std::hash::{DefaultHasher, Hasher};

use half::f16;
use serde::{Deserialize, Serialize};
use wgcl_capture::{Field, Memory, Number, Output};

/// A field's median is that of its first so many unequal numbers.
const MEDIAN_SAMPLES: usize = 1 << 16;
/// Equal stretches are skipped in blocks of about this many bytes.
const BLOCK_BYTES: usize = 4096;

/// The ulp by which floats may differ, if the user has said.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tolerance(pub Option<u32>);

impl Tolerance {
    pub fn ulps(self, number: Number) -> f64 {
        self.0.unwrap_or(if number == Number::Half { 4 } else { 256 }).into()
    }
}

/// How an output is not the same as a reference.
#[derive(Clone, Serialize, Deserialize)]
pub struct Difference {
    /// How many numbers the output holds.
    pub numbers: u64,
    /// How many of them are not equal.
    pub unequal: u64,
    /// How many of those are beyond the tolerance.
    pub wrong: u64,
    /// The largest difference between finite floats. Near zero, an ulp is that of the median of those that are unequal.
    pub worst_ulp: f64,
    /// How many of the wrong ones are integers.
    pub wrong_integers: u64,
    /// How many of them have a NaN or an infinity on one side.
    pub not_finite: u64,
    /// The largest difference between finite numbers.
    pub largest_difference: f64,
    /// The largest finite magnitude among the reference's unequal numbers.
    pub largest_magnitude: f64,
    /// Whether it has the reference's elements in another order.
    pub reordered: bool,
    /// The first number that is wrong, or else the first that is unequal.
    pub first: Place,
}

/// One number, on both sides.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Place {
    /// The index of its element.
    pub element: usize,
    /// The way to it in that element, as in `.position[2]`.
    pub member: String,
    pub value: String,
    pub reference: String,
}

/// A number that is not the same on both sides.
struct Pair {
    element: usize,
    field: usize,
    lane: usize,
    bits: u64,
    reference: u64,
}

/// The bits after the point and the least normal exponent of a floating-point type.
fn precision(number: Number) -> Option<(i32, i32)> {
    match number {
        Number::Half => Some((10, -14)),
        Number::Float => Some((23, -126)),
        Number::Double => Some((52, -1022)),
        _ => None,
    }
}

fn signed(number: Number, bits: u64) -> i64 {
    let unused = 64 - 8 * number.size();
    (bits << unused) as i64 >> unused
}

fn value(number: Number, bits: u64) -> f64 {
    match number {
        Number::Half => f16::from_bits(bits as u16).into(),
        Number::Float => f32::from_bits(bits as u32).into(),
        Number::Double => f64::from_bits(bits),
        Number::Uchar | Number::Ushort | Number::Uint => bits as f64,
        // Sums in fixed point are kept in a `ulong` whatever their sign.
        _ => signed(number, bits) as f64,
    }
}

fn spell(number: Number, bits: u64) -> String {
    match number {
        Number::Half | Number::Float => format!("{:?}", value(number, bits) as f32),
        Number::Double => format!("{:?}", f64::from_bits(bits)),
        Number::Char | Number::Short | Number::Int | Number::Long => signed(number, bits).to_string(),
        _ => bits.to_string(),
    }
}

/// The bits of a field's numbers in one element, which may be cut short by the end of its buffer.
fn numbers<'a>(field: &Field, element: &'a [u8]) -> impl Iterator<Item = u64> + use<'a> {
    let numbers = element.get(field.offset..).unwrap_or_default().chunks_exact(field.number.size()).take(field.count);
    numbers.map(|bytes| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
}

/// Visits the numbers that are unequal, in order. Any NaN equals any other.
fn each_unequal(bytes: &[u8], reference: &[u8], output: &Output, mut visit: impl FnMut(Pair)) {
    let per_block = BLOCK_BYTES.div_ceil(output.stride);
    let blocks = bytes.chunks(per_block * output.stride).zip(reference.chunks(per_block * output.stride));
    for (first, (ours, theirs)) in (0..).step_by(per_block).zip(blocks).filter(|(_, (ours, theirs))| ours != theirs) {
        for (element, (ours, theirs)) in (first..).zip(ours.chunks(output.stride).zip(theirs.chunks(output.stride))) {
            for (index, field) in output.fields.iter().enumerate() {
                for (lane, (bits, reference)) in numbers(field, ours).zip(numbers(field, theirs)).enumerate() {
                    if bits != reference
                        && !(value(field.number, bits).is_nan() && value(field.number, reference).is_nan())
                    {
                        visit(Pair { element, field: index, lane, bits, reference });
                    }
                }
            }
        }
    }
}

/// For each field, the median magnitude of the reference's unequal numbers.
///
/// A result that cancels to nearly nothing is off by the rounding of its terms, which is a vast number of its own ulp.
/// The results around it are the best guess at the size of those terms.
fn medians(bytes: &[u8], reference: &[u8], output: &Output) -> Vec<f64> {
    let mut magnitudes = vec![Vec::new(); output.fields.len()];
    if output.fields.iter().any(|field| precision(field.number).is_some()) {
        each_unequal(bytes, reference, output, |Pair { field, reference, .. }| {
            let magnitude = value(output.fields[field].number, reference).abs();
            if magnitude.is_finite() && magnitudes[field].len() < MEDIAN_SAMPLES {
                magnitudes[field].push(magnitude);
            }
        });
    }
    let median = |mut magnitudes: Vec<f64>| match magnitudes.len() {
        0 => 0.0,
        count => *magnitudes.select_nth_unstable_by((count - 1) / 2, f64::total_cmp).1,
    };
    magnitudes.into_iter().map(median).collect()
}

/// The distance between two finite floats, in the ulp of the reference or of `floor`, whichever is larger.
fn ulps(number: Number, (digits, least_exponent): (i32, i32), value: f64, reference: f64, floor: f64) -> f64 {
    // OpenCL lets a device flush denormal floats to zero.
    let is_flushed = |zero: f64, other: f64| zero == 0.0 && other.abs() < f32::MIN_POSITIVE.into();
    if number == Number::Float && (is_flushed(value, reference) || is_flushed(reference, value)) {
        return 0.0;
    }
    let exponent = ((reference.abs().max(floor).to_bits() >> 52) as i32 - 1023).max(least_exponent);
    ((value - reference).abs() / 2f64.powi(exponent) * 2f64.powi(digits)).min(f64::MAX)
}

/// A hash of the elements that is the same in any order.
fn unordered_hash(bytes: &[u8], output: &Output) -> u64 {
    let hash = |element: &[u8]| {
        let mut hasher = DefaultHasher::new();
        output.fields.iter().flat_map(|field| numbers(field, element)).for_each(|bits| hasher.write_u64(bits));
        hasher.finish()
    };
    bytes.chunks(output.stride).map(hash).fold(0, u64::wrapping_add)
}

impl Difference {
    /// `None` if every number is equal.
    pub fn between(bytes: &[u8], reference: &[u8], output: &Output, tolerance: Tolerance) -> Option<Self> {
        if bytes == reference {
            return None;
        }
        let per_element: usize = output.fields.iter().map(|field| field.count).sum();
        let mut found = Difference {
            numbers: (bytes.len().div_ceil(output.stride) * per_element) as u64,
            unequal: 0,
            wrong: 0,
            worst_ulp: 0.0,
            wrong_integers: 0,
            not_finite: 0,
            largest_difference: 0.0,
            largest_magnitude: 0.0,
            reordered: false,
            first: Place::default(),
        };
        let floors = medians(bytes, reference, output);
        each_unequal(bytes, reference, output, |pair| found.add(&pair, output, floors[pair.field], tolerance));
        found.reordered = found.wrong > 1 && unordered_hash(bytes, output) == unordered_hash(reference, output);
        (found.unequal > 0).then_some(found)
    }

    fn add(&mut self, pair: &Pair, output: &Output, floor: f64, tolerance: Tolerance) {
        let Field { ref path, number, count, .. } = output.fields[pair.field];
        let (ours, theirs) = (value(number, pair.bits), value(number, pair.reference));
        let is_finite = ours.is_finite() && theirs.is_finite();
        if is_finite {
            self.largest_difference = self.largest_difference.max((ours - theirs).abs().min(f64::MAX));
            self.largest_magnitude = self.largest_magnitude.max(theirs.abs());
        }
        let is_wrong = match precision(number).filter(|_| is_finite) {
            Some(precision) => {
                let distance = ulps(number, precision, ours, theirs, floor);
                self.worst_ulp = self.worst_ulp.max(distance);
                distance > tolerance.ulps(number)
            }
            None if output.normalized && (ours - theirs).abs() <= 1.0 => false,
            None => {
                *(if is_finite { &mut self.wrong_integers } else { &mut self.not_finite }) += 1;
                true
            }
        };
        if self.unequal == 0 || (is_wrong && self.wrong == 0) {
            self.first = Place {
                element: pair.element,
                member: if count > 1 { format!("{path}[{}]", pair.lane) } else { path.clone() },
                value: spell(number, pair.bits),
                reference: spell(number, pair.reference),
            };
        }
        self.unequal += 1;
        self.wrong += u64::from(is_wrong);
    }

    /// The lesser difference first.
    pub fn order(&self, other: &Self) -> Ordering {
        self.wrong.cmp(&other.wrong).then(self.worst_ulp.total_cmp(&other.worst_ulp))
    }

    /// Where the first difference lies in the argument `name`, as in `out[12].x`, or `image(3, 4)[0]` for a pixel.
    pub fn place(&self, name: &str, memory: &Memory) -> String {
        let Place { element, member, .. } = &self.first;
        match memory.image.map(|image| image.extent.map(|side| side.max(1))) {
            None => format!("{name}[{element}]{member}"),
            Some([_, 1, 1]) => format!("{name}({element}){member}"),
            Some([width, _, 1]) => format!("{name}({}, {}){member}", element % width, element / width),
            Some([width, height, _]) => {
                let (x, y, z) = (element % width, element / width % height, element / width / height);
                format!("{name}({x}, {y}, {z}){member}")
            }
        }
    }

    /// How much of the output differs, and how far.
    pub fn extent(&self) -> String {
        let (count, verb) = if self.wrong > 0 { (self.wrong, "differ") } else { (self.unequal, "are not equal") };
        let mut text = format!("{count} of {} numbers {verb}", self.numbers);
        if self.worst_ulp > 0.0 {
            text += &format!(", by up to {} ulp", short(self.worst_ulp));
        }
        if self.largest_difference > 0.0 {
            let (difference, magnitude) = (short(self.largest_difference), short(self.largest_magnitude));
            text += &format!(". The largest difference is {difference}, among values up to {magnitude}");
        }
        text
    }
}

/// A positive number in a few characters.
pub fn short(number: f64) -> String {
    match number {
        _ if number < 1e6 && number.fract() == 0.0 => number.to_string(),
        100.0..1e6 => format!("{number:.0}"),
        0.1..100.0 => format!("{number:.2}"),
        _ => format!("{number:.1e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layout(stride: usize, fields: &[(&str, usize, Number, usize)]) -> Output {
        let fields =
            fields.iter().map(|&(path, offset, number, count)| Field { path: path.into(), offset, number, count });
        Output { stride, fields: fields.collect(), normalized: false, expected: None }
    }

    fn floats(ours: &[f32], theirs: &[f32]) -> Option<Difference> {
        let bytes = |values: &[f32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>();
        Difference::between(&bytes(ours), &bytes(theirs), &layout(4, &[("", 0, Number::Float, 1)]), Tolerance(Some(4)))
    }

    fn step(value: f32, ulps: u32) -> f32 {
        f32::from_bits(value.to_bits() + ulps)
    }

    #[test]
    fn floats_are_judged_in_ulp() {
        assert!(floats(&[1.0, f32::NAN], &[1.0, -f32::NAN]).is_none());
        assert_eq!(floats(&[-0.0, 0.0], &[0.0, 1e-40]).unwrap().wrong, 0);
        let found = floats(&[step(3.0, 4), 5.0, step(3.0, 5)], &[3.0, 5.0, 3.0]).unwrap();
        assert_eq!((found.unequal, found.wrong, found.worst_ulp, found.first.element), (2, 1, 5.0, 2));
        assert_eq!(floats(&[f32::NAN, f32::MAX, 1e-3], &[1.0, f32::INFINITY, 0.0]).unwrap().wrong, 3);
    }

    #[test]
    fn cancellation_is_forgiven_only_among_rounded_neighbours() {
        assert_eq!(floats(&[step(1.0, 1), step(1.5, 1), 2e-7], &[1.0, 1.5, 1e-7]).unwrap().wrong, 0);
        assert_eq!(floats(&[1.0, 1.5, 2e-7], &[1.0, 1.5, 1e-7]).unwrap().wrong, 1);
    }

    #[test]
    fn integers_are_exact_and_padding_is_ignored() {
        let output = layout(16, &[(".tag", 0, Number::Char, 1), (".sum", 8, Number::Ulong, 1)]);
        let with = |changes: &[(usize, u8)]| {
            let mut bytes = [0x7f; 8200];
            changes.iter().for_each(|&(at, byte)| bytes[at] = byte);
            bytes
        };
        let between = |ours, theirs| Difference::between(&with(ours), &with(theirs), &output, Tolerance::default());
        assert!(between(&[(1, 0), (8199, 0)], &[]).is_none());
        let found = between(&[(8008, 0x7e), (8192, 0xff)], &[]).unwrap();
        assert_eq!((found.wrong, found.first.element, &*found.first.member), (2, 500, ".sum"));
        assert!(!found.reordered && between(&[(0, 1), (16, 2)], &[(0, 2), (16, 1)]).unwrap().reordered);
    }
}
