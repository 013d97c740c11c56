"""Groups a formula's symbols into the tree by which a morph pairs them: sides, terms, factors and symbols.

MathML has a flat row where a reader sees `2(a+b)^2` as one term, so each row is parsed again by the usual precedence.
A part's key is its spelling, and so equal subexpressions pair whole, however they were written.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from kinescript.media.formulas.setting import RULE, SCRIPT, Node
from kinescript.media.formulas.structure import BRACKETED
from kinescript.scene.parts import Part

_RELATIONS = frozenset("=≠≈≡≅∼≃∝<>≤≥≪≫→←↔⇒⇐⇔⟶⟹⟺↦⇌∈⊂⊆≔,;\ue408\ue429\ue42d")
_SIGNS = frozenset("+−±∓∪∩∧∨⊕")
_OPENERS, _CLOSERS = frozenset("([{⟨⌊⌈"), frozenset(")]}⟩⌋⌉")


class _Item(NamedTuple):
    """A part in a row, with its text if it is one symbol."""

    part: Part
    text: str = ""
    is_script: bool = False


def pieces(root: Node, firsts: Sequence[int]) -> Part:
    """Return the tree of a formula. `firsts` has the first glyph of each mark, and then the number of glyphs."""
    row = _row(list(_items(root, "", firsts)))
    return row if any(part.unit == "line" for part in row.walk()) else Part("", row.atoms, (row,), "line")


def _items(node: Node, owner: str, firsts: Sequence[int]) -> Iterator[_Item]:
    """Yield what a node puts in its row. `owner` is the kind of the nearest fraction, root or the like round it."""
    atoms = range(firsts[node.start], firsts[node.end])
    if node.classes:
        inner = _row(list(_items(node._replace(classes=()), owner, firsts)))
        yield _Item(Part(f"class {' '.join(node.classes)}", atoms, (inner,)))
    elif node.kind == RULE:
        yield _Item(Part(f"{owner} rule", atoms, unit="letter"))
    elif node.symbol and node.kind != SCRIPT:
        yield _Item(Part(node.symbol, atoms, unit="letter"), node.text)
    elif node.kind not in BRACKETED:
        for child in node.children:
            yield from _items(child, owner, firsts)
    else:
        rows = [list(_items(child, node.kind, firsts)) for child in node.children]
        if node.kind == "msqrt":  # Its content is a row with no element of its own, between the sign and the bar.
            rows = [rows[0], [item for row in rows[1:-1] for item in row], rows[-1]]
        elif node.kind in ("mtd", "menclose"):
            rows = [[item for row in rows for item in row]]
        children = tuple(_row(row) for row in rows if row)
        key = f"{node.symbol or node.kind}({', '.join(child.key for child in children)})"
        is_line = node.kind in ("mtr", "mlabeledtr") and owner == "mtable"
        yield _Item(Part(key, atoms, children, "line" if is_line else None), is_script=node.kind == SCRIPT)


def _row(items: list[_Item]) -> Part:
    """Group a row's brackets, from the inside out, and then the row itself."""
    open_rows: list[list[_Item]] = [[]]
    for item in items:
        if item.text in _OPENERS:
            open_rows.append([item])
        elif item.text in _CLOSERS and len(open_rows) > 1:
            opener, *inside = open_rows.pop()
            content = [_sides(inside)] if inside else []
            open_rows[-1].append(_Item(_joined([opener.part, *content, item.part])))
        else:
            open_rows[-1].append(item)
    return _sides([item for row in open_rows for item in row])


def _sides(items: list[_Item]) -> Part:
    groups = groupby(items, lambda item: item.text in _RELATIONS)
    return _joined([_terms(list(group)) for _, group in groups])


def _terms(items: list[_Item]) -> Part:
    """A sign is grouped with the term after it, so the two travel together unless the sign changes."""
    terms: list[tuple[list[Part], list[list[Part]]]] = []
    for part, text, is_script in items:
        if text in _SIGNS or not terms:
            terms.append(([], []))
        sign, factors = terms[-1]
        if text in _SIGNS:
            sign.append(part)
        elif is_script and factors:
            factors[-1].append(part)
        else:
            factors.append([part])
    signed = [sign + [_joined([*map(_joined, factors)])] * bool(factors) for sign, factors in terms]
    return _joined([_as_word(_joined(term)) for term in signed])


def _as_word(part: Part) -> Part:
    return replace(part, unit="word") if part.children and not part.unit else part


def _joined(parts: list[Part]) -> Part:
    if len(parts) == 1:
        return parts[0]
    atoms = [atom for part in parts for atom in part.atoms]
    return Part(" ".join(part.key for part in parts), atoms, tuple(parts))
