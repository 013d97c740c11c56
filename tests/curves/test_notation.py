"""Comments, expressions and repeats, and the errors of bad text."""

import math

import pytest

from kinescript import FCurve, ScriptError, efcurve
from kinescript.curves.expansion import Expansion


@pytest.mark.parametrize(
    ("text", "expansion"),
    [
        ("\ufeff M0 # up {|\r\n\r\n  L1.50,  2 # (", "M0 L1.50, 2"),
        ("L_2 * 3_,{1 / 4}", "L6,0.25"),
        ("L{1}{2} L_1__2_ L1{2} L{1}.5", "L1 2 L1 2 L1 2 L1 .5"),
        ("l1-{2} l1-{-2} m-{0}", "l1-2 l1 2 m0"),
        ("Q{25 * 2}%,1 2,0", "Q50%,1 2,0"),
        ("M0 (h1 m{it})[2] h2", "M0 h1 m0 h1 m1 h2"),
        ("M0|h1 m_it_|[2]h2", "M0 h1 m0 h1 m1 h2"),
        ("|h1][2] |h2]{7}", "h1 h1 h2"),
        ("(h1)[0] (h2){} h3", "h3"),
        ("L(1)[2]", "L 1 1"),
        ("(|m_it_|[it + 1] h{it})[2]", "m0 h0 m0 m1 h1"),
        ("((L{index},{it})[2]){5 6}", "L0,0 L0,1 L1,0 L1,1"),
        ("((m{it}){it, it * 10}){1; 2}", "m1 m10 m2 m20"),
        ("(m{it}){1 -2, 3 - 1; {4} _5_ max(6, 7) (8),}", "m1 m-2 m2 m4 m5 m7 m8"),
        ("(m{it}){\n  1  # first\n  2\n}", "m1 m2"),
        ("(h1)[0.3 / 0.1]", "h1 h1 h1"),
        ("(h1)[_1 + 1_] (h2)[{1}]", "h1 h1 h2"),
    ],
)
def test_expansion(text, expansion):
    assert efcurve(text) == expansion
    assert FCurve(text) == FCurve(expansion)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("1 + 2 * 3 - 8 / 4 / 2", 6),
        ("-(1 + 2) * --2", -6),
        ("-7 % 3 + mod(7, 4)", 5),
        ("abs(-2) + ceil(0.1) + floor(-0.1) + round(2.5) + saturate(7)", 5),
        ("degrees(acos(0) + asin(1) + atan(1) + atan2(1, 0))", 315),
        ("sin(radians(30)) + cos(PI) + tan(PI / 4) + exp(1)", 0.5 + math.e),
        ("sqrt(pow(3, 4)) + length(3, 4) + sum(1, 2, 3) + min(4, 2, 3) + max(1)", 23),
        ("mix(10, 20, 0.25) + smoothstep(1, 5, 2) + map(0, 10, 100, 200, 3)", 142.65625),
        (" + ".join(["1"] * 5000), 5000),
    ],
    ids=lambda value: str(value)[:20],
)
def test_expressions(expression, value):
    assert FCurve(f"{{{expression}}}")(0) == FCurve(f"_{expression}_")(0) == pytest.approx(value)


def test_constants_are_hidden_by_a_repeat_s_own_names():
    constants = {"it": 7, "index": 8, "größe_2": 9}
    assert efcurve("m{it} (L{index},{it})[1] (L{index},{größe_2}){5}", constants) == "m7 L8,0 L0,9"


@pytest.mark.parametrize(("constants", "error"), [({"a": "1"}, TypeError), ({"a": math.nan}, ValueError)])
def test_bad_constants(constants, error):
    with pytest.raises(error, match="`a`"):
        FCurve("M0", constants)


def test_random_is_seeded_and_differs_between_calls_and_passes():
    text = "({random(2, 3)} {random(2, 3)})[200]"
    numbers = [float(number) for number in efcurve(text).split()]
    assert len(set(numbers)) == 400
    assert 2 <= min(numbers) < 2.05 and 2.95 < max(numbers) < 3
    assert efcurve(text) == efcurve(f" {text}") != efcurve(text, seed=1)


def test_a_random_count_is_sized_as_it_is_expanded():
    text = "((h1)[floor(random() * 9)])[50]"
    holds = efcurve(text).count("h")
    assert Expansion(text).work == 3 * holds + 50 * 4 + 1


@pytest.mark.parametrize(
    ("text", "guilty", "message"),
    [
        ("M0 L1", "L", "`L` takes 2 numbers, not 1"),
        ("L1,1 2,2", "2", "this one is extra"),
        ("3 L1,1", "3", "expected a command"),
        ("M0 V1", "V", "found `V`"),
        ("M0 \x1b", "\x1b", "U+001B"),
        ("L-1,1", "-1", "cannot be negative"),
        ("(L{1 - it},1)[3]", "{1 - it}", "cannot be negative, and this is -1"),
        ("h2 H1", "1", "already at 2"),
        ("h1 H-1", "-1", "already at 1"),
        ("L50%,1", "50%", "percentage"),
        ("h50%", "50%", "no segment before"),
        ("h1e999", "1e999", "too large"),
        ("h1 (h1e90%)[2]", "1e90%", "too large"),
        ("h1 (h1", "(", "never closed"),
        ("(h1|[2]", "|", "expected `)`"),
        ("(h1) h1", "h", "a count or a list"),
        ("h1)[2]", ")", "closes no repeat"),
        ("h{1 + 2", "{", "never closed"),
        ("h{1 2}", "2", "expected `}`"),
        ("h{1 *}", "}", "expected a number"),
        ("h{it}", "it", "unknown name"),
        ("(h1)[it]", "it", "unknown name"),
        ("(h{index})[2]", "index", "unknown name"),
        ("h{__import__}", "_", "expected a number"),
        ("h{pow(2)}", "pow(2)", "takes 2 arguments"),
        ("h{random(2)}", "random(2)", "no arguments, or two"),
        ("h{1 + 1/0}", "/", "division by zero"),
        ("h{sqrt(-4)}", "sqrt", "`sqrt(-4)` has no real result"),
        ("h{exp(999)}", "exp", "too large"),
        ("(h1)[5 / 2 ]", "5 / 2", "whole number"),
        ("(h1 h1)[500001]", "(h1 h1)[500001]", "1,000,000 commands"),
        ("()[1e300]", "()[1e300]", "1,000,000 passes"),
        ("((h1)[it])[9999]", "(h1)[it]", "1,000,000 passes"),
        ("(" + "1 " * 30 + ")[999999]", "(" + "1 " * 30 + ")[999999]", "numbers and operands"),
        ("(" * 5000, "(", "nested more than 100"),
        ("h{" + "abs(" * 5000, "(", "nested more than 100"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_errors_point_at_the_guilty_text(text, guilty, message):
    with pytest.raises(ScriptError) as caught:
        FCurve("# é\r\n" + text)
    error = caught.value
    assert message in error.message
    assert (error.line, text[error.column - 1 : error.end_column - 1]) == (2, guilty)


def test_the_limits_themselves_are_allowed():
    assert Expansion("(h1)[1000000]").work == 3_000_001
    assert efcurve("(" * 100 + "h1" + ")[1]" * 100) == "h1"
    assert efcurve("h{" + "(" * 99 + "1" + ")" * 99 + "}") == "h1"
