"""How far each operation may be from the reference. One that is not here must give the same bits,
except that any NaN equals any other.

The figures are NVIDIA's: for functions from the CUDA C++ Programming Guide, and for instructions
from the PTX manual. They bound NVIDIA's distance from the correctly rounded result, so holding
cusim to them leaves it no error of its own to add.
docs/conformance.md lists the operations for which NVIDIA gives none.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import NamedTuple


class Bound(NamedTuple):
    """A result must meet one of the three."""

    ulps: float = 0
    absolute: float = 0
    relative: float = 0


EXACT = Bound()
# Where NVIDIA promises nothing, only a NaN against a number is a difference.
UNBOUNDED = Bound(ulps=math.inf)

# In single precision, and in double.
ULPS = {
    "cbrt rcbrt expm1 log log2 log1p": (1, 1),
    "sinpi cospi sincospi": (1, 2),
    "rsqrt exp exp2 exp10 log10 cosh tanh rhypot rnorm3d rnorm4d": (2, 1),
    "sin cos sincos asin acos atan erf": (2, 2),
    "erfinv": (2, 5),
    "hypot norm3d norm4d atan2 sinh atanh": (3, 2),
    "asinh": (3, 3),
    "tan pow": (4, 2),
    "acosh": (4, 3),
    "erfcx": (4, 4),
    "erfc": (4, 5),
    "erfcinv": (4, 6),
    "normcdf": (5, 5),
    "normcdfinv": (5, 8),
    "tgamma": (5, 10),
    "cyl_bessel_i0 cyl_bessel_i1": (6, 6),
    # NVIDIA gives none. These are the bounds of their forms for three operands, and one more.
    "norm rnorm": (4, 3),
}

Rule = Callable[..., Bound]  # of the operation's real operands


def log_gamma(single: bool, x: float) -> Bound:
    if single:
        return Bound(6, absolute=2**-20 * (-10.001 < x < -2.264))
    return Bound(4, absolute=2**-46 * (-23.0001 < x < -2.2637))


def bessel(single: bool, x: float) -> Bound:
    if abs(x) < 8:
        return Bound(9 if single else 7)
    return bessel_of_order(single, x)


def bessel_of_order(single: bool, _: float) -> Bound:
    """The ulps are NVIDIA's for ynf of the highest order that is swept."""
    return Bound(20, absolute=2.2e-6 if single else 5e-12)


LIBRARY = {"lgamma": log_gamma, "jn": bessel_of_order, "yn": bessel_of_order}
LIBRARY.update(dict.fromkeys(["j0", "j1", "y0", "y1"], bessel))


def near_one(absolute: float, ulps: int) -> Rule:
    return lambda x: Bound(absolute=absolute) if 0.5 <= x <= 2 else Bound(ulps)


def within_half_a_turn(absolute: float) -> Rule:
    return lambda x: Bound(absolute=absolute) if abs(x) <= math.pi else UNBOUNDED


def fast_tangent(x: float) -> Bound:
    """From its definition as a quotient of __sinf and __cosf."""
    if not abs(x) <= math.pi or abs(math.cos(x)) < 2**-19:
        return UNBOUNDED
    return Bound(2, absolute=2**-20 / math.cos(x) ** 2)


def fast_power(x: float, y: float) -> Bound:
    """From its definition as exp2f(y * __log2f(x))."""
    if not (0 < x < math.inf and math.isfinite(y)):
        return EXACT
    exponent_error = abs(y) * 2**-22 * max(1, 1.25 * abs(math.log2(x)))
    return Bound(2, relative=2**-22 + exponent_error) if exponent_error < 0.5 else UNBOUNDED


def growing(ulps_per_unit: float) -> Rule:
    return lambda x: Bound(2 + math.floor(abs(ulps_per_unit * x))) if math.isfinite(x) else EXACT


def always(**limits: float) -> Rule:
    return lambda *_: Bound(**limits)


FAST: dict[str, Rule] = {
    "sinf": within_half_a_turn(2**-21.41),
    "cosf": within_half_a_turn(2**-21.19),
    "sincosf": within_half_a_turn(2**-21.19),
    "tanf": fast_tangent,
    "tanhf": always(relative=2**-11),
    "expf": growing(1.173),
    "exp10f": growing(2.97),
    "logf": near_one(2**-21.41, 3),
    "log2f": near_one(2**-22, 2),
    "log10f": near_one(2**-24, 3),
    "powf": fast_power,
    "fdividef": always(ulps=2),
}

# What else --use_fast_math makes approximate.
FAST_OPERATIONS = {"f1 / f2": Bound(2), "sqrtf(f1)": Bound(1)}

APPROXIMATE_INSTRUCTIONS: dict[str, Rule] = {
    "div f32": always(ulps=2),
    "rcp f32": always(ulps=1),
    "sqrt f32": always(relative=2**-23),
    "rsqrt f32": always(relative=2**-22.9),
    "ex2 f32": always(ulps=2),
    "lg2 f32": FAST["log2f"],
    "sin f32": FAST["sinf"],
    "cos f32": FAST["cosf"],
    "tanh f32": FAST["tanhf"],
    "rcp f64": always(relative=2**-20),  # the result has 20 bits of fraction
    "rsqrt f64": always(relative=2**-20),
    "ex2 f16": always(ulps=1, relative=2**-9.9),
    "ex2 bf16": always(relative=2**-7),
    "tanh f16": always(absolute=2**-10.987),
    "tanh bf16": always(absolute=2**-8),
}

SMALL_FLOATS: dict[str, Rule] = {"htanh_approx": always(ulps=1), "h2tanh_approx": always(ulps=1)}


def library_bound(name: str, single: bool, operands: list[float]) -> Bound:
    for stem in (name, name.removesuffix("f")):
        if stem in LIBRARY:
            return LIBRARY[stem](single, *operands)
        for names, ulps in ULPS.items():
            if stem in names.split():
                return Bound(ulps[not single])
    return EXACT


def bound_of(expression: str, letter: str, operands: list[float], fast_math: bool) -> Bound:
    """`letter` is the result's, and `operands` are the reals in the expression."""
    instruction = re.match(r"(\w+)\.(?:approx|full)\S*\.(b?f\d\d)", expression)
    if instruction:
        return APPROXIMATE_INSTRUCTIONS[" ".join(instruction.groups())](*operands)
    if fast_math and expression in FAST_OPERATIONS:
        return FAST_OPERATIONS[expression]
    call = re.match(r"\w+(?=\()", expression)
    name = call[0] if call else ""
    if letter not in "fd":
        return SMALL_FLOATS[name](*operands) if name in SMALL_FLOATS else EXACT
    if name.startswith("__") or (fast_math and letter == "f"):
        for fast in (name.removeprefix("__"), name + "f"):
            if fast in FAST:
                return FAST[fast](*operands)
    return library_bound(name, letter == "f", operands)
