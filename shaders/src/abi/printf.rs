//! Formats what a kernel's `printf` recorded, on the host.

use fish_printf::{ToArg, printf_c_locale};

use crate::ir::{Ty, float_of};

/// A wider field or precision than this is taken for a mistake.
const LONGEST_FIELD: usize = 1 << 16;

/// One argument after the format.
#[derive(Clone, Debug, PartialEq)]
pub enum Arg<'a> {
    /// The bits of each lane of a number, a vector or a pointer.
    Lanes(Ty, Vec<u64>),
    /// A string, without its terminator.
    Text(&'a [u8]),
}

/// `%[flags][width][.precision][vN][length]conversion`.
#[derive(Default)]
struct Spec {
    flags: String,
    width: usize,
    precision: Option<usize>,
    /// The width of the integer type that the length modifier names.
    bits: Option<u32>,
    conversion: char,
}

/// Appends the formatted text. A conversion that is malformed or has no fitting argument is copied as it stands.
pub fn format(mut format: &[u8], args: &[Arg], out: &mut Vec<u8>) {
    let mut args = args.iter();
    while let Some(start) = format.iter().position(|&byte| byte == b'%') {
        out.extend_from_slice(&format[..start]);
        let mut rest = &format[start + 1..];
        let text = Spec::parse(&mut rest, &mut args).and_then(|spec| match spec.conversion {
            '%' => Some(b"%".to_vec()),
            _ => spec.apply(args.next()?),
        });
        out.extend_from_slice(text.as_deref().unwrap_or(&format[start..format.len() - rest.len()]));
        format = rest;
    }
    out.extend_from_slice(format);
}

fn take<'a>(text: &mut &'a [u8], allowed: &[u8]) -> &'a str {
    let (taken, rest) = text.split_at(text.iter().take_while(|byte| allowed.contains(byte)).count());
    *text = rest;
    str::from_utf8(taken).unwrap_or_default()
}

/// Digits, or `*` for the next argument. Nothing is zero.
fn number(text: &mut &[u8], args: &mut std::slice::Iter<Arg>) -> Option<i64> {
    match take(text, b"0123456789*") {
        "" => Some(0),
        "*" => match args.next()? {
            Arg::Lanes(_, lanes) => Some(Ty::I32.signed(*lanes.first()?)),
            Arg::Text(_) => None,
        },
        digits => digits.parse().ok(),
    }
    .filter(|number| number.unsigned_abs() <= LONGEST_FIELD as u64)
}

impl Spec {
    fn parse(text: &mut &[u8], args: &mut std::slice::Iter<Arg>) -> Option<Spec> {
        let mut spec = Spec { flags: take(text, b"-+ #0").into(), ..Spec::default() };
        let width = number(text, args)?;
        spec.width = width.unsigned_abs() as usize;
        if width < 0 {
            spec.flags.push('-');
        }
        if !take(text, b".").is_empty() {
            spec.precision = number(text, args)?.try_into().ok();
        }
        // The argument itself says how many lanes it has.
        if !take(text, b"v").is_empty() {
            take(text, b"0123456789");
        }
        spec.bits = match take(text, b"hlzjt") {
            "hh" => Some(8),
            "h" => Some(16),
            "" | "hl" => Some(32),
            _ => None,
        };
        spec.conversion = char::from(*text.split_off_first()?);
        Some(spec)
    }

    fn apply(&self, arg: &Arg) -> Option<Vec<u8>> {
        match (self.conversion, arg) {
            ('s', Arg::Text(text)) => Some(self.padded(&text[..text.len().min(self.precision.unwrap_or(usize::MAX))])),
            (_, Arg::Text(_)) => None,
            (_, Arg::Lanes(ty, lanes)) => {
                Some(lanes.iter().map(|&bits| self.lane(*ty, bits)).collect::<Option<Vec<_>>>()?.join(&b','))
            }
        }
    }

    fn padded(&self, text: &[u8]) -> Vec<u8> {
        let padding = vec![b' '; self.width.saturating_sub(text.len())];
        if self.flags.contains('-') { [text, &padding].concat() } else { [&padding, text].concat() }
    }

    fn lane(&self, ty: Ty, bits: u64) -> Option<Vec<u8>> {
        let integer = Ty::int(self.bits.unwrap_or(64).min(ty.bits()) / 8);
        let arg = match self.conversion {
            'c' => return Some(self.padded(&[bits as u8])),
            'p' => return Some(self.padded(format!("{bits:#x}").as_bytes())),
            'd' | 'i' => integer.signed(bits).to_arg(),
            'o' | 'u' | 'x' | 'X' => (bits & integer.mask()).to_arg(),
            'a' | 'A' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G' if ty.is_float() => float_of(ty, bits).to_arg(),
            _ => return None,
        };
        let width = if self.width > 0 { self.width.to_string() } else { String::new() };
        let precision = self.precision.map(|digits| format!(".{digits}")).unwrap_or_default();
        let spec = format!("%{}{width}{precision}{}", self.flags, self.conversion);
        let mut text = String::new();
        printf_c_locale(&mut text, spec.as_str(), &mut [arg]).ok()?;
        Some(text.into_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(text: &str, args: &[Arg]) -> String {
        let mut out = Vec::new();
        format(text.as_bytes(), args, &mut out);
        String::from_utf8(out).unwrap()
    }

    fn int(value: i32) -> Arg<'static> {
        Arg::Lanes(Ty::I32, vec![u64::from(value as u32)])
    }

    fn floats(values: &[f32]) -> Arg<'static> {
        Arg::Lanes(Ty::F32, values.iter().map(|value| value.to_bits().into()).collect())
    }

    #[test]
    fn scalars_print_as_in_c() {
        assert_eq!(
            printed("%5d|%-4u|%#x|%hhd|%c|100%%", &[-7, 3, -1, 200, 65].map(int)),
            "   -7|3   |0xffffffff|-56|A|100%"
        );
        assert_eq!(
            printed("%.2e %g %a %f", &[1234.5, 0.1, 1.5, f32::INFINITY].map(|x| floats(&[x]))),
            "1.23e+03 0.1 0x1.8p+0 inf"
        );
        assert_eq!(printed("%*.*s|", &[int(-5), int(2), Arg::Text(b"abc")]), "ab   |");
    }

    #[test]
    fn vectors_print_each_lane() {
        assert_eq!(printed("%2.1v3hlf", &[floats(&[1.0, 2.25, -3.0])]), "1.0,2.2,-3.0");
        assert_eq!(printed("%v2hhd", &[Arg::Lanes(Ty::I8, vec![255, 1])]), "-1,1");
    }

    #[test]
    fn mistakes_are_copied_through() {
        assert_eq!(printed("%s %f %d %", &[int(1), int(2)]), "%s %f %d %");
        assert_eq!(printed("%99999999999d", &[int(1)]), "%99999999999d");
    }
}
