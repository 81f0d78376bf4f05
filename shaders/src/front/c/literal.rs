//! Reads the values of numbers, characters and strings.

/// The value of a numeric literal, with what its spelling says about its type.
#[derive(Debug, PartialEq)]
pub enum Number {
    Integer {
        value: u64,
        unsigned: bool,
        /// The number of `l`s in its suffix.
        longs: usize,
        decimal: bool,
    },
    Float {
        /// The nearest double.
        double: f64,
        /// The nearest float, which rounding `double` again could miss.
        single: f32,
        /// `f`, `h` or `l`.
        suffix: Option<char>,
    },
}

/// Reads a preprocessing number.
pub fn number(text: &str) -> Result<Number, String> {
    let lower = text.to_ascii_lowercase();
    let parsed = match lower.strip_prefix("0x") {
        Some(digits) if digits.contains(['.', 'p']) => hexadecimal_float(digits),
        Some(digits) => return integer(digits, 16, text),
        None if lower.starts_with("0b") => return integer(&lower[2..], 2, text),
        None if lower.contains(['.', 'e']) => decimal_float(&lower),
        None => return integer(&lower, if lower.starts_with('0') { 8 } else { 10 }, text),
    };
    parsed.ok_or_else(|| format!("'{text}' is not a valid number"))
}

fn integer(spelling: &str, radix: u32, text: &str) -> Result<Number, String> {
    let digits = spelling.trim_end_matches(['u', 'l']);
    let suffix = &spelling[digits.len()..];
    let valid = !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix));
    if !valid || !matches!(suffix, "" | "u" | "l" | "ul" | "lu" | "ll" | "ull" | "llu") {
        return Err(format!("'{text}' is not a valid number"));
    }
    let value = u64::from_str_radix(digits, radix).map_err(|_| format!("'{text}' does not fit in 64 bits"))?;
    Ok(Number::Integer {
        value,
        unsigned: suffix.contains('u'),
        longs: suffix.matches('l').count(),
        decimal: radix == 10,
    })
}

fn float_suffix(text: &str) -> (&str, Option<char>) {
    match (text.strip_suffix("f16"), text.strip_suffix(['f', 'h', 'l'])) {
        (Some(digits), _) => (digits, Some('h')),
        (_, Some(digits)) => (digits, text.chars().last()),
        _ => (text, None),
    }
}

fn decimal_float(text: &str) -> Option<Number> {
    let (digits, suffix) = float_suffix(text);
    Some(Number::Float { double: digits.parse().ok()?, single: digits.parse().ok()?, suffix })
}

fn hexadecimal_float(text: &str) -> Option<Number> {
    let (digits, exponent) = text.split_once('p')?;
    let (exponent, suffix) = float_suffix(exponent);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut significand = 0u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if significand >> 100 == 0 {
            significand = significand << 4 | digit;
        } else {
            // Digits this far down only decide which way a tie goes.
            significand |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    let (double, single) = (round(significand, exponent, 53, -1074), round(significand, exponent, 24, -149) as f32);
    (whole.len() + fraction.len() > 0).then_some(Number::Float { double, single, suffix })
}

/// `significand * 2^exponent`, rounded to `precision` bits, of which none is below `2^least`.
fn round(mut significand: u128, mut exponent: i64, precision: i64, least: i64) -> f64 {
    let excess = (i64::from(128 - significand.leading_zeros()) - precision).max(least - exponent);
    if excess > 120 {
        return 0.0;
    } else if excess > 0 {
        let odd = significand >> excess & 1;
        significand = (significand + (1 << (excess - 1)) - 1 + odd) >> excess;
        exponent += excess;
    }
    let power = |exponent: i64| f64::from_bits(((exponent + 1023) as u64) << 52);
    let exponent = exponent.min(2000);
    significand as f64 * power(exponent / 2) * power(exponent - exponent / 2)
}

/// Reads a character literal, quotes included.
pub fn character(text: &str) -> Result<i32, String> {
    match string(text)?[..] {
        [] => Err("a character literal cannot be empty".into()),
        [byte] => Ok((byte as i8).into()),
        ref bytes if text.starts_with('L') => Ok(String::from_utf8_lossy(bytes).chars().next().map_or(0, |c| c as i32)),
        ref bytes => Ok(bytes.iter().fold(0, |value, &byte| value << 8 | i32::from(byte))),
    }
}

/// Reads the bytes of a string literal, quotes included.
pub fn string(text: &str) -> Result<Vec<u8>, String> {
    let text = text.strip_prefix('L').unwrap_or(text);
    let mut rest = &text[1..text.len() - 1];
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let letter = escape.chars().next().ok_or("the literal ends in a backslash")?;
        let (digits, radix, most) = match letter {
            '0'..='7' => (escape, 8, 3),
            'x' => (&escape[1..], 16, usize::MAX),
            'u' => (&escape[1..], 16, 4),
            'U' => (&escape[1..], 16, 8),
            _ => {
                let control = "abefnrtv".find(letter).map(|index| b"\x07\x08\x1b\x0c\n\r\t\x0b"[index] as char);
                bytes.extend(control.unwrap_or(letter).encode_utf8(&mut [0; 4]).bytes());
                rest = &escape[letter.len_utf8()..];
                continue;
            }
        };
        let length = digits.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        let code = u32::from_str_radix(&digits[..length], radix).ok();
        let invalid = || format!("the escape after '\\{letter}' is out of range or has no digits");
        if matches!(letter, 'u' | 'U') {
            bytes.extend(code.and_then(char::from_u32).ok_or_else(invalid)?.encode_utf8(&mut [0; 4]).bytes());
        } else {
            bytes.push(code.and_then(|code| u8::try_from(code).ok()).ok_or_else(invalid)?);
        }
        rest = &digits[length..];
    }
    bytes.extend(rest.bytes());
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn floats(text: &str) -> (f64, f32) {
        let Ok(Number::Float { double, single, .. }) = number(text) else { panic!("{text} is no float") };
        (double, single)
    }

    #[test]
    fn hexadecimal_floats_round_once_to_nearest_even() {
        assert_eq!(floats("0x1.8p1f"), (3.0, 3.0));
        assert_eq!(floats("0x1p-1074").0, f64::from_bits(1));
        assert_eq!(floats("0x1.fffffffffffffp1023").0, f64::MAX);
        assert_eq!(floats("0x1p-149f").1, f32::from_bits(1));
        assert_eq!(floats("0x1.000001p0f").1, 1.0);
        assert_eq!(floats("0x1.000001000000000000000000000000001p0f").1, 1.0 + f32::EPSILON);
        assert_eq!(floats("0x1p99999").0, f64::INFINITY);
        assert_eq!(floats("0x1p-99999").0, 0.0);
    }

    #[test]
    fn malformed_numbers_are_refused() {
        for text in ["08", "1f", "0x", "1e", "1.2.3", "0x1.0", "1lul", "99999999999999999999"] {
            assert!(number(text).is_err(), "{text}");
        }
    }

    #[test]
    fn escapes() {
        assert_eq!(string(r#""a\n\101\x41\u00e9\"""#).unwrap(), "a\nAAé\"".as_bytes());
        assert_eq!(character(r"'\xff'"), Ok(-1));
        assert!(string(r#""\x100""#).is_err());
    }
}
