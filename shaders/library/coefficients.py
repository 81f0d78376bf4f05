#!/usr/bin/env python3
"""Writes generated/f32.h and generated/f64.h: the constants and polynomials of the maths library.

Needs mpmath. Each polynomial is a weighted least-squares fit on Chebyshev nodes, which is close to minimax, and has
the lowest degree that meets its tolerance once its coefficients are rounded.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from mpmath import mp  # type: ignore[import-untyped]

Real: TypeAlias = Any
Function: TypeAlias = Callable[[Real], Real]

mp.dps = 150
NODES = 300


@dataclass(frozen=True)
class Format:
    """A binary floating-point format."""

    width: int
    precision: int
    bias: int

    def pick(self, single: Real, double: Real) -> Real:
        return single if self.width == 32 else double

    def literal(self, value: Real) -> str:
        digits, exponent = float(rounded(value, self.precision)).hex().split("p")
        return f"{digits.rstrip('0').rstrip('.')}p{exponent}{self.pick('f', '')}"


@dataclass(frozen=True)
class Fit:
    """`function` on [low, high]; an error in it, times `weight`, is the relative error of the final result."""

    name: str
    function: Function
    weight: Function
    low: Real
    high: Real
    tolerance: float = 0.4  # in units of the format's rounding error


def rounded(value: Real, bits: int) -> Real:
    with mp.workprec(bits):
        return +value


def pieces(value: Real, widths: list[int]) -> Iterator[Real]:
    """Splits `value` into a sum of numbers with so many significant bits."""
    for bits in widths:
        piece = rounded(value, bits)
        value -= piece
        yield piece


def solve(fit: Fit, form: Format) -> list[Real]:
    """The coefficients, lowest first."""
    middle, radius = mp.mpf(fit.high + fit.low) / 2, mp.mpf(fit.high - fit.low) / 2
    nodes = [middle + radius * mp.cospi((i + mp.mpf(0.5)) / NODES) for i in range(NODES)]
    points = [(x, fit.function(x), fit.weight(x)) for x in nodes]
    moments = [mp.fsum(w * w * x**k for x, _, w in points) for k in range(64)]
    targets = [mp.fsum(w * w * y * x**k for x, y, w in points) for k in range(32)]

    def complete(fixed: list[Real], count: int) -> list[Real]:
        free = range(len(fixed), count)
        gram = mp.matrix([[moments[i + j] for j in free] for i in free])
        rest = mp.matrix([targets[i] - mp.fsum(c * moments[i + j] for j, c in enumerate(fixed)) for i in free])
        return fixed + list(mp.lu_solve(gram, rest))

    def suffices(terms: list[Real]) -> bool:
        worst = max(abs((mp.polyval(terms[::-1], x) - y) * w) for x, y, w in points)
        return bool(worst * 2**form.precision <= fit.tolerance)

    for count in range(2, 32):
        if not suffices(complete([], count)):
            continue
        # Rounding one coefficient at a time lets the later ones make up for it.
        terms: list[Real] = []
        while len(terms) < count:
            terms.append(rounded(complete(terms, count)[len(terms)], form.precision))
        if suffices(terms):
            return terms
    raise ValueError(f"no polynomial for {fit.name} in {form.width} bits")


def odd(name: str, function: Function, high: Real, tolerance: float = 0.4) -> Fit:
    """function(x) = x + x z P(z), where z = x^2."""

    def tail(z: Real) -> Real:
        return (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z

    return Fit(name, tail, lambda z: z / (1 + z * tail(z)), 0, high**2, tolerance)


def relative(name: str, function: Function, low: Real, high: Real, tolerance: float) -> Fit:
    return Fit(name, function, lambda x: 1 / function(x), low, high, tolerance)


def exponential(name: str, base: Real) -> Fit:
    """base^r = 1 + r P(r), for results between sqrt(1/2) and sqrt(2)."""
    reach = 0.504 / mp.log(base, 2)
    return Fit(name, lambda r: (base**r - 1) / r, lambda r: r / base**r, -reach, reach)


def fits(form: Format) -> Iterator[Fit]:
    def exp_tail(r: Real) -> Real:
        return (mp.expm1(r) - r) / r**2

    def atanh_tail(z: Real) -> Real:
        return 2 * (mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1) / z

    def scaled_erfc(t: Real) -> Real:
        x = 3 * (1 + t) / (1 - t)
        return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x)

    def stirling(z: Real) -> Real:
        x = 1 / mp.sqrt(z)
        return (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2) * x

    # The quadrant comes from a rounded product, so a reduced angle can pass pi/4 a little.
    eighth = form.pick(0.795, 0.7855)
    atanh_reach = 0.1716**2
    yield Fit("EXP", exp_tail, lambda r: r * r / mp.exp(r), -0.35, 0.35)
    yield Fit("EXPM1", exp_tail, lambda r: r * r / mp.expm1(r), -0.42, 0.42)
    yield exponential("EXP2", mp.mpf(2))
    yield exponential("EXP10", mp.mpf(10))
    if form.width == 32:
        yield Fit("LOG", lambda f: (mp.log1p(f) - f) / f**2, lambda f: f * f / mp.log1p(f), -0.293, 0.4143, 0.3)
        yield Fit("ERF_LARGE", lambda x: mp.log(mp.erfc(x), 2), lambda x: mp.erfc(x), 1, 4, 2)
    else:
        yield Fit("LOG", atanh_tail, lambda z: z / 2, 0, atanh_reach, 0.2)
    yield Fit("LOG_WIDE", lambda z: (atanh_tail(z) - mp.mpf(2) / 3) / z, lambda z: z * z / 2, 0, atanh_reach, 0.002)
    yield odd("SIN", mp.sin, eighth)
    yield Fit("COS", lambda z: (mp.cos(mp.sqrt(z)) - 1) / z, lambda z: z / mp.cos(mp.sqrt(z)), 0, eighth**2)
    yield odd("TAN", mp.tan, eighth)
    yield odd("ASIN", mp.asin, 0.5625)
    yield odd("ATAN", mp.atan, 1)
    yield odd("SINH", mp.sinh, 1)
    yield odd("TANH", mp.tanh, 0.625)
    yield relative("ERF", lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z), 0, 1, 1.5)
    yield relative("ERFC", scaled_erfc, -1, form.pick(0.55, 0.81), 1.5)
    yield Fit("RGAMMA", lambda r: (mp.rgamma(1 + r) - 1) / r, lambda r: 1, -0.5, 0.5, 0.5)
    yield Fit("STIRLING", stirling, mp.sqrt, 0, 1 / 56)


def horner(terms: list[Real], form: Format) -> str:
    steps = "".join(f", x, {form.literal(term)})" + " \\\n   " * (i % 3 == 2) for i, term in enumerate(terms[-2::-1]))
    return "mad(" * (len(terms) - 1) + " \\\n    " + form.literal(terms[-1]) + steps.rstrip(" \\\n")


def constants(form: Format) -> Iterator[tuple[str, Real]]:
    full = form.precision
    short = form.pick(15, 41)  # leaves room for an exact product with any exponent
    yield from [("INV_PI", 1 / mp.pi), ("HALF_LN_2PI", mp.log(2 * mp.pi) / 2), ("THIRD", mp.mpf(1) / 3)]
    for name, value, widths in [
        ("PI", +mp.pi, [full, full]),
        ("LOG2_E", 1 / mp.ln2, [full, full]),
        ("LOG2_10", mp.log(10, 2), [full, full]),
        ("LOG10_E", 1 / mp.ln10, [full, full]),
        ("TWO_THIRDS", mp.mpf(2) / 3, [full, full]),
        ("LN_2", +mp.ln2, [short, full]),
        ("LOG10_2", mp.log10(2), [short, full]),
        ("QUARTER_TURN", mp.pi / 2, [full] * 3),
        ("SPLIT_QUARTER_TURN", mp.pi / 2, [form.pick(11, 33)] * 4 + [full]),
    ]:
        yield name, value
        yield from ((f"{name}_{i}", piece) for i, piece in enumerate(pieces(value, widths)))


def header(form: Format) -> Iterator[str]:
    yield "// Written by coefficients.py. NAME_0, NAME_1 ... add up to NAME more closely than one number can."
    for name, value in constants(form):
        yield f"#define {name} ({form.literal(value)})"
    suffix = form.pick("u", "ul")
    yield f"#define QUARTER_TURN_FIXED {int(mp.nint(mp.pi * 2 ** (form.width - 2))):#x}{suffix}"
    limbs = (form.bias - form.precision - 1) // form.width + 5
    with mp.workprec(2000):
        words = [int(2 / mp.pi * 2 ** (form.width * i)) % 2**form.width for i in range(limbs)]
    yield "// The binary digits of 2/pi, after one limb of zeros."
    choices = (f"    (i) == {i} ? {word:#x}{suffix} :" for i, word in enumerate(words[:-1]))
    yield " \\\n".join(["#define TWO_OVER_PI_LIMB(i) (", *choices, f"    {words[-1]:#x}{suffix})"])
    for fit in fits(form):
        yield f"#define POLY_{fit.name}(x) {horner(solve(fit, form), form)}"


def main() -> None:
    for form in (Format(32, 24, 127), Format(64, 53, 1023)):
        path = Path(__file__).parent / "generated" / f"f{form.width}.h"
        path.write_text("\n".join(header(form)) + "\n")


if __name__ == "__main__":
    main()
