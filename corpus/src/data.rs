//! The values in a case: reading, printing and comparing them.

use anyhow::{Context, Result, bail, ensure};
use half::f16;

/// The byte in memory that a case leaves unset, so that a missing store shows.
const FILLER: u64 = 0xa5a5_a5a5_a5a5_a5a5;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Class {
    Signed,
    Unsigned,
    Float,
}

/// A scalar type.
#[derive(Clone, Copy, Debug)]
pub struct Element {
    class: Class,
    bytes: usize,
}

/// What memory must hold after a launch.
#[derive(Debug)]
pub struct Expected {
    /// The bits of each value; `None` where anything will do.
    pub(crate) values: Vec<Option<u64>>,
    pub(crate) ulps: u64,
}

impl Element {
    pub(crate) fn named(name: &str) -> Result<Element> {
        let class = if name.starts_with('u') { Class::Unsigned } else { Class::Signed };
        let (class, bytes) = match name {
            "char" | "uchar" => (class, 1),
            "short" | "ushort" => (class, 2),
            "int" | "uint" => (class, 4),
            "long" | "ulong" => (class, 8),
            "half" => (Class::Float, 2),
            "float" => (Class::Float, 4),
            "double" => (Class::Float, 8),
            _ => bail!("'{name}' is not a scalar type"),
        };
        Ok(Element { class, bytes })
    }

    fn mask(self) -> u64 {
        u64::MAX >> (64 - 8 * self.bytes)
    }

    fn bits(self, word: &str) -> Option<u64> {
        let bits = match (word.strip_prefix("0x"), self.class, self.bytes) {
            (Some(digits), ..) => u64::from_str_radix(digits, 16).ok()?,
            (_, Class::Float, 2) => f16::from_f64(word.parse().ok()?).to_bits().into(),
            (_, Class::Float, 4) => word.parse::<f32>().ok()?.to_bits().into(),
            (_, Class::Float, _) => word.parse::<f64>().ok()?.to_bits(),
            _ => word.parse::<i128>().ok()? as u64,
        };
        Some(bits & self.mask())
    }

    /// Reads values, `COUNT*VALUE`, `FIRST..END` and `_`.
    pub(crate) fn values(self, words: &[&str]) -> Result<Vec<Option<u64>>> {
        let mut values = Vec::new();
        let one =
            |word: &str| (word != "_").then(|| self.bits(word).context(format!("'{word}' is not a value"))).transpose();
        for word in words {
            if let Some((first, end)) = word.split_once("..") {
                values.extend((first.parse::<i64>()?..end.parse()?).map(|value| self.bits(&value.to_string())));
            } else {
                let (count, value) = word.split_once('*').unwrap_or(("1", word));
                values.extend(std::iter::repeat_n(one(value)?, count.parse()?));
            }
        }
        Ok(values)
    }

    /// Reads values, and repeats them to fill `length`.
    pub(crate) fn repeated(self, words: &[&str], length: usize) -> Result<Vec<Option<u64>>> {
        let values = self.values(words)?;
        ensure!(length.is_multiple_of(values.len()), "{} values do not fill {length} places", values.len());
        Ok(values.repeat(length / values.len().max(1)))
    }

    pub(crate) fn encode(self, values: &[Option<u64>]) -> Vec<u8> {
        values.iter().flat_map(|bits| bits.unwrap_or(FILLER).to_le_bytes().into_iter().take(self.bytes)).collect()
    }

    fn decode(self, bytes: &[u8]) -> impl Iterator<Item = u64> {
        bytes.chunks(self.bytes).map(|value| value.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    fn spell(self, bits: u64) -> String {
        let unused = 64 - 8 * self.bytes;
        match (self.class, self.bytes) {
            (Class::Unsigned, _) => bits.to_string(),
            (Class::Signed, _) => ((bits << unused) as i64 >> unused).to_string(),
            (Class::Float, 2) => format!("{:?}", f16::from_bits(bits as u16)),
            (Class::Float, 4) => format!("{:?}", f32::from_bits(bits as u32)),
            (Class::Float, _) => format!("{:?}", f64::from_bits(bits)),
        }
    }

    /// The words that stand for `bytes` in a case.
    pub fn words(self, bytes: &[u8]) -> Vec<String> {
        let values: Vec<u64> = self.decode(bytes).collect();
        let spell_run = |run: &[u64]| match run.len() {
            count @ 4.. => vec![format!("{count}*{}", self.spell(run[0]))],
            count => vec![self.spell(run[0]); count],
        };
        values.chunk_by(u64::eq).flat_map(spell_run).collect()
    }

    fn agree(self, a: u64, b: u64, ulps: u64) -> bool {
        let is_nan = |bits| self.spell(bits) == "NaN";
        let is_special = |bits| self.spell(bits).contains(['N', 'i']);
        a == b || (is_nan(a) && is_nan(b)) || (a.abs_diff(b) <= ulps && !is_special(a) && !is_special(b))
    }
}

impl Expected {
    /// Expects these very bytes.
    pub fn exactly(element: Element, bytes: &[u8]) -> Expected {
        Expected { values: element.decode(bytes).map(Some).collect(), ulps: 0 }
    }

    /// Fails with the first few values in `bytes` that are wrong.
    pub fn check(&self, element: Element, bytes: &[u8]) -> Result<()> {
        ensure!(bytes.len() == self.values.len() * element.bytes, "it has {} bytes", bytes.len());
        let describe = |(index, (got, wanted)): (usize, (u64, &Option<u64>))| {
            let wanted = wanted.filter(|&wanted| !element.agree(got, wanted, self.ulps))?;
            Some(format!("[{index}] is {}, not {}", element.spell(got), element.spell(wanted)))
        };
        let wrong: Vec<String> = element.decode(bytes).zip(&self.values).enumerate().filter_map(describe).collect();
        ensure!(wrong.is_empty(), "{} wrong: {}", wrong.len(), wrong[..wrong.len().min(6)].join("; "));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrong_values_are_found() {
        let float = Element::named("float").unwrap();
        let expected = Expected { values: float.values(&["1", "nan", "_", "-0", "inf"]).unwrap(), ulps: 1 };
        let check = |words: &[&str]| expected.check(float, &float.encode(&float.values(words).unwrap()));
        assert!(check(&["1.0000001", "0xffc00001", "7", "-0", "inf"]).is_ok());
        let wrong = check(&["1.0000003", "0", "7", "0", "0x7f7fffff"]).unwrap_err();
        assert!(wrong.to_string().starts_with("4 wrong"), "{wrong}");
    }
}
