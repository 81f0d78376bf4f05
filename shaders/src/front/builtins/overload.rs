//! Chooses among the overloads of a built-in function.
//!
//! Conversions rank as in clang. The lowest sum of ranks wins, which is clang's choice wherever clang has one; where
//! clang would find a call ambiguous, the overload that loses least of the arguments wins.

use super::shape::{Pointee, Shape, image_name};
use super::table::{self, Family, Row};
use crate::abi::{Access, Scalar};
use crate::ir::Space;

/// One overload of a built-in function.
#[derive(Clone, Debug, PartialEq)]
pub struct Overload {
    /// The function's name.
    pub name: String,
    /// What each argument is converted to before [`emit`](super::emit). Only a `Shape::Value` needs any work: a
    /// scalar conversion, and then a splat if the parameter is a vector.
    pub params: Vec<Shape>,
    /// The type of the call.
    pub result: Shape,
    pub(super) family: Family,
}

// A rank outweighs any sum of the losses that break ties.
const PROMOTION: u32 = 100;
const CONVERSION: u32 = 2 * PROMOTION;
const WIDENING: u32 = 3 * PROMOTION;
const OTHER_POINTEE: u32 = 20 * PROMOTION;

impl Overload {
    /// Whether it does floating-point arithmetic, rather than move floats or work on integers.
    pub fn computes_with_floats(&self) -> bool {
        let computes =
            matches!(self.family, Family::Math | Family::Geometric | Family::Relational | Family::Convert { .. });
        computes
            && self
                .params
                .iter()
                .chain([&self.result])
                .any(|shape| matches!(shape, Shape::Value(scalar, _) if scalar.is_float()))
    }
}

/// Chooses the overload of `name` that a call with these arguments means, or says why there is none.
pub fn resolve(name: &str, args: &[Shape]) -> Result<Overload, String> {
    let mut best: Option<(u32, Overload)> = None;
    for row in table::rows(name) {
        if row.family == Family::Printf {
            return printf(args);
        }
        let words: Vec<&str> = row.signature.split_whitespace().collect();
        if words.len() != args.len() + 1 {
            continue;
        }
        for (&element, &width) in row.elements.iter().flat_map(|e| row.widths.iter().map(move |w| (e, w))) {
            let fits = || words[1..].iter().zip(args).map(|(word, arg)| fit(word, element, width, *arg));
            let Some(cost) = fits().map(|fit| Some(fit?.1)).sum::<Option<u32>>() else { continue };
            if best.as_ref().is_none_or(|best| cost < best.0) {
                let params = fits().flatten().map(|fit| fit.0).collect();
                let result = shape(words[0], element, width);
                best = Some((cost, Overload { name: name.into(), params, result, family: row.family }));
            }
        }
    }
    match best {
        Some((_, found)) if found.family == Family::Reinterpret && found.params[0].bytes() != found.result.bytes() => {
            Err(format!("invalid reinterpretation: sizes of '{}' and '{}' must match", found.result, args[0]))
        }
        Some((_, found)) => Ok(found),
        None => Err(no_match(name, args, &table::rows(name))),
    }
}

fn no_match(name: &str, args: &[Shape], rows: &[Row]) -> String {
    let counts = || rows.iter().map(|row| row.signature.split_whitespace().count() - 1);
    match counts().min_by_key(|count| count.abs_diff(args.len())) {
        Some(count) if count != args.len() => {
            format!("no matching function for call to '{name}': it takes {count} arguments, not {}", args.len())
        }
        _ => {
            let args: Vec<String> = args.iter().map(Shape::to_string).collect();
            format!("no matching function for call to '{name}({})'", args.join(", "))
        }
    }
}

fn printf(args: &[Shape]) -> Result<Overload, String> {
    if !matches!(args.first(), Some(Shape::Pointer(Space::Constant, _))) {
        return Err("the format of 'printf' must be a string literal".into());
    }
    let promote = |arg: &Shape| match *arg {
        Shape::Value(Scalar::Half, 1) => Ok(Shape::Value(Scalar::Float, 1)),
        Shape::Value(scalar, 1) if scalar.bytes() < 4 => Ok(Shape::Value(Scalar::Int, 1)),
        Shape::Value(..) | Shape::Pointer(..) => Ok(*arg),
        other => Err(format!("'printf' cannot print a value of type '{other}'")),
    };
    let params = args.iter().map(promote).collect::<Result<_, _>>()?;
    Ok(Overload { name: "printf".into(), params, result: Shape::Value(Scalar::Int, 1), family: Family::Printf })
}

/// The type that a word of a signature names, unless it is a pointer or an image.
fn shape(word: &str, element: Scalar, width: u8) -> Shape {
    match word {
        "T" => Shape::Value(element, width),
        "S" => Shape::Value(element, 1),
        "R" if width == 1 => Shape::Value(Scalar::Int, 1),
        "I" | "R" => Shape::Value(Scalar::integer(element.bytes(), true), width),
        "U" => Shape::Value(Scalar::integer(element.bytes(), false), width),
        "W" => Shape::Value(Scalar::integer(element.bytes() * 2, element.is_signed()), width),
        "intN" => Shape::Value(Scalar::Int, width),
        "void" => Shape::Void,
        "event" => Shape::Event,
        "sampler" => Shape::Sampler,
        _ => {
            let (name, digits) = table::split_digits(word);
            Shape::Value(Scalar::named(name).unwrap_or(element), digits.parse().unwrap_or(1))
        }
    }
}

/// The parameter that `word` names and the cost of passing `arg` to it, if that is possible.
fn fit(word: &str, element: Scalar, width: u8, arg: Shape) -> Option<(Shape, u32)> {
    if let Some((spaces, pointee)) = word.split_once('*') {
        return fit_pointer(spaces, shape(pointee, element, width), arg);
    }
    if let Some((name, needs)) = word.split_once(':') {
        let Shape::Image(kind, access) = arg else { return None };
        let denied = matches!((needs, access), ("r", Access::WriteOnly) | ("w", Access::ReadOnly));
        // Queries take a depth image as any other of its shape.
        let named = if needs == "a" { kind.without_depth() } else { kind };
        return (image_name(named) == name && !denied).then_some((arg, 0));
    }
    let param = shape(word, element, width);
    let cost = match (arg, param) {
        _ if arg == param => 0,
        (Shape::Value(from, 1), Shape::Value(to, 1)) => rank(from, to) + loss(from, to),
        (Shape::Value(from, 1), Shape::Value(to, _)) => WIDENING + loss(from, to),
        (Shape::Value(from, 1), Shape::Sampler | Shape::Event) if !from.is_float() => {
            return Some((Shape::Value(Scalar::Uint, 1), CONVERSION));
        }
        _ => return None,
    };
    Some((param, cost))
}

fn fit_pointer(spaces: &str, wanted: Shape, arg: Shape) -> Option<(Shape, u32)> {
    let Shape::Pointer(space, given) = arg else { return None };
    let letter = match space {
        Space::Global => 'g',
        Space::Local => 'l',
        Space::Constant => 'c',
        Space::Private | Space::Generic => 'p',
    };
    let wanted = match wanted {
        Shape::Value(scalar, width) => Pointee::Value(scalar, width),
        _ => Pointee::Event,
    };
    let cost = match (given, wanted) {
        _ if given == wanted => 0,
        (Pointee::Void, _) => CONVERSION,
        // As in C, these only deserve a warning: the bits mean the same, or `ushort` stands in for `half`.
        (Pointee::Value(from, m), Pointee::Value(to, n))
            if m == n && from.bytes() == to.bytes() && !from.is_float() && (!to.is_float() || to == Scalar::Half) =>
        {
            OTHER_POINTEE
        }
        _ => return None,
    };
    (space == Space::Generic || spaces.contains(letter)).then_some((Shape::Pointer(space, wanted), cost))
}

fn rank(from: Scalar, to: Scalar) -> u32 {
    match (from, to) {
        (Scalar::Float, Scalar::Double) | (Scalar::Half, Scalar::Float) => PROMOTION,
        (_, Scalar::Int) if !from.is_float() && from.bytes() < 4 => PROMOTION,
        _ => CONVERSION,
    }
}

/// How far a conversion is from C's usual arithmetic conversions.
fn loss(from: Scalar, to: Scalar) -> u32 {
    match (from.is_float(), to.is_float()) {
        _ if from == to => 0,
        (true, false) => 20,
        (false, true) => 8,
        _ if to.bytes() < from.bytes() => 4 + u32::from(from.is_signed() != to.is_signed()),
        _ if to.bytes() == from.bytes() && to.is_signed() => 2,
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::Scalar::*;
    use super::*;

    fn chosen(name: &str, args: &[(Scalar, u8)]) -> String {
        let args: Vec<Shape> = args.iter().map(|&(scalar, width)| Shape::Value(scalar, width)).collect();
        match resolve(name, &args) {
            Ok(found) => {
                [found.result].iter().chain(&found.params).map(|s| s.to_string()).collect::<Vec<_>>().join(" ")
            }
            Err(message) => message,
        }
    }

    #[test]
    fn implicit_conversions_choose_as_clang_does() {
        assert_eq!(chosen("pow", &[(Float, 1), (Int, 1)]), "float float float");
        assert_eq!(chosen("fmax", &[(Float, 4), (Int, 1)]), "float4 float4 float");
        assert_eq!(chosen("pow", &[(Float, 4), (Double, 1)]), "float4 float4 float4");
        assert_eq!(chosen("min", &[(Uchar, 1), (Int, 1)]), "int int int");
        assert_eq!(chosen("abs", &[(Char, 3)]), "uchar3 char3");
        assert_eq!(chosen("isnan", &[(Double, 2)]), "long2 double2");
        assert_eq!(chosen("shuffle", &[(Float, 8), (Uint, 2)]), "float2 float8 uint2");
    }

    #[test]
    fn ambiguous_calls_follow_the_usual_arithmetic_conversions() {
        assert_eq!(chosen("min", &[(Int, 1), (Uint, 1)]), "uint uint uint");
        assert_eq!(chosen("min", &[(Int, 1), (Ulong, 1)]), "ulong ulong ulong");
        assert_eq!(chosen("max", &[(Float, 1), (Int, 1)]), "float float float");
        assert_eq!(chosen("sqrt", &[(Int, 1)]), "float float");
    }

    #[test]
    fn wrong_calls_are_explained() {
        assert!(chosen("dot", &[(Float, 4), (Int, 4)]).contains("'dot(float4, int4)'"));
        assert!(chosen("sin", &[]).contains("takes 1 arguments, not 0"));
        assert!(chosen("as_int", &[(Double, 1)]).contains("sizes of 'int' and 'double' must match"));
    }
}
