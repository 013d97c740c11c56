"""Works out a morph: gives a track to each atom that offsets cannot take from the one list to the other."""

from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from kinescript.scene import commands
from kinescript.scene.atoms import Atoms, Positions
from kinescript.scene.display_list import DisplayList
from kinescript.scene.morphing.carries import NO_FIT, Carry, Fit, anchored, box_to_box, escorts, levelled
from kinescript.scene.morphing.matching import pair_parts
from kinescript.scene.morphing.morph import Morph, fill_gaps
from kinescript.scene.morphing.partners import OUTLINED, Partners, Picture, differ, is_same
from kinescript.scene.morphing.structure import CANVAS, OPENERS
from kinescript.scene.morphing.tracks import (
    CROSS_IN,
    CROSS_OUT,
    EVENLY,
    LIFTED_OUT,
    NO_FADE,
    PIECE_IN,
    PIECE_OUT,
    TrackTable,
    enclosing,
)
from kinescript.scene.nesting import marked_scopes
from kinescript.scene.offsets import CommandOffsets, Indexer, difference
from kinescript.scene.parts import Part
from kinescript.scene.resources import GLYPH

MODIFIED = commands.HAS_GRADIENT | commands.DASHED
EM_DECIMALS = 4
"""Glyphs whose shifts agree to this many decimals of an em share a track, and so stay in one command."""


class Pairing(NamedTuple):
    offsets: CommandOffsets
    morph: Morph | None
    """This is None where the offsets do it all."""


def pair(before: DisplayList, after: DisplayList, indexer: Indexer) -> Pairing:
    """Return what makes `after` look like `before`."""
    plain, offsets = (indexer.index(before), indexer.index(after)), difference(before, after, indexer)
    everything = np.arange(len(before.commands))
    if plain[0] is plain[1] and not differ(before, everything, after, everything).any():
        return Pairing(offsets, None)
    with np.errstate(all="ignore"):
        old, new = Picture(before), Picture(after)
        partners = Partners(old, new, plain)
        morph = _Pairer(old, new, partners).morph()
    is_kept = commands.each_among(new.kinds, commands.MODIFIERS)
    is_kept[partners.of[:-2][partners.is_steady[:-2]]] = True
    keys = plain[1].keys[is_kept]
    values, numbers = (cells.only(np.isin(cells.keys, keys)) for cells in (offsets.values, offsets.numbers))
    return Pairing(replace(offsets, values=values, numbers=numbers), morph)


class _Pairer:
    def __init__(self, old: Picture, new: Picture, partners: Partners) -> None:
        self._old, self._new, self._partners = old, new, partners
        self._tracks = TrackTable(old, new, partners)
        self._exits = np.full(len(old.atoms), -1)
        self._entries, self._sources = np.full((2, len(new.atoms)), -1)
        self._old_is_done, self._new_is_done = (np.zeros(len(side.atoms), np.bool_) for side in (old, new))
        self._successors = np.where(partners.is_grouped, partners.of, -1)
        self._carries: dict[int, Carry | None] = {CANVAS: None}
        self._glyph_lists: dict[tuple[Picture, int], list[tuple[int, float, float]]] = {}

    def morph(self) -> Morph | None:
        old, new, partners = self._old, self._new, self._partners
        is_quiet = partners.is_steady & partners.is_grouped & ~partners.is_changed
        self._old_is_done |= is_quiet[old.atoms.owners]
        self._new_is_done |= np.isin(new.atoms.owners, partners.of[is_quiet])
        is_quiet[old.structure.trees[old.atoms.owners[~self._old_is_done]]] = False
        is_quiet[:-2] &= ~np.isin(partners.of[:-2], new.structure.trees[new.atoms.owners[~self._new_is_done]])
        paired = old.among(commands.SHAPES | OPENERS | commands.kind_set(commands.PARTS))
        for position in paired[(partners.of[paired] >= 0) & ~is_quiet[paired]].tolist():
            kind, partner = int(old.kinds[position]), int(partners.of[position])
            if commands.among(kind, OPENERS):
                self._pair_groups(position, partner)
            elif old.structure.trees[position] != CANVAS:
                continue
            elif kind == commands.TEXT and self._is_same_text(position, partner):
                self._join(old.atoms_of(position), new.atoms_of(partner), Carry(position, partner), can_blend=True)
            elif kind in (commands.TEXT, commands.PARTS):
                self._pair_trees(position, partner)
            else:
                self._pair_shapes(position, partner)
        self._fade_the_rest()
        return self._finished()

    def _pair_groups(self, old: int, new: int) -> None:
        if not self._partners.is_steady[old]:
            atom = self._new.atoms.first_at(new)
            self._entries[atom] = self._tracks.entry(new, Carry(old, new), NO_FADE, has_source=True)
            self._sources[atom] = self._old.atoms.first_at(old)

    def _is_same_text(self, old: int, new: int) -> bool:
        resources = self._old.scene.resource_at(old), self._new.scene.resource_at(new)
        return is_same(*resources) and self._keeps_modifiers(old, new)

    def _pair_trees(self, old: int, new: int) -> None:
        olds, news = self._old.atoms_of(old), self._new.atoms_of(new)
        centres = self._old.corners(old).mean(axis=1), self._new.corners(new).mean(axis=1)
        self._old_is_done[olds] = self._new_is_done[news] = False
        trees = _tree(self._old, old), _tree(self._new, new)
        old_carries, new_carries = {}, {}
        for a, b in pair_parts(*trees, *centres):
            source, target = int(self._old.atoms.owners[olds[a]]), int(self._new.atoms.owners[news[b]])
            is_glyph = self._old.kinds[source] == commands.TEXT
            if is_glyph and self._new.kinds[target] == commands.TEXT:
                old_carries[a] = new_carries[b] = self._pair_glyphs(source, target, int(olds[a]), int(news[b]))
            elif not is_glyph and self._new.kinds[target] != commands.TEXT:
                self._pair_shapes(source, target)
        anchor = anchored(self._old, old, self._new, new)
        level = cache(partial(levelled, self._old, self._new, anchor))
        carries, owners = escorts(trees[0], old_carries, level), self._old.atoms.owners[olds].tolist()
        for at in np.flatnonzero(~self._old_is_done[olds]).tolist():
            self._exits[olds[at]] = self._tracks.exit(owners[at], carries.get(at, anchor), PIECE_OUT)
        carries, owners = escorts(trees[1], new_carries, level), self._new.atoms.owners[news].tolist()
        for at in np.flatnonzero(~self._new_is_done[news]).tolist():
            self._entries[news[at]] = self._tracks.entry(owners[at], carries.get(at, anchor), PIECE_IN)
        self._old_is_done[olds] = self._new_is_done[news] = True

    def _pair_glyphs(self, old: int, new: int, source: int, target: int) -> Carry:
        a, b = self._old.atoms.ordinals[source], self._new.atoms.ordinals[target]
        (number, x, y), (new_number, new_x, new_y) = self._glyphs(self._old, old)[a], self._glyphs(self._new, new)[b]
        fit: Fit = 1.0, 1.0, round(x - new_x, EM_DECIMALS), round(y - new_y, EM_DECIMALS)
        if number != new_number:
            fit = box_to_box(self._old.boxes(old)[a], self._new.boxes(new)[b])
        # A gradient stays where it is, so a glyph that moves within one has to fade from the one paint to the other.
        flags = self._old.scene.commands["flags"][old] | self._new.scene.commands["flags"][new]
        keeps_paint = not flags & MODIFIED or (fit == NO_FIT and self._keeps_modifiers(old, new))
        self._join(source, target, carry := Carry(old, new, fit), number == new_number and keeps_paint)
        return carry

    def _glyphs(self, side: Picture, position: int) -> list[tuple[int, float, float]]:
        if (side, position) not in self._glyph_lists:
            self._glyph_lists[side, position] = np.frombuffer(side.scene.resource_at(position).glyphs, GLYPH).tolist()
        return self._glyph_lists[side, position]

    def _pair_shapes(self, old: int, new: int) -> None:
        first, second = self._old.scene.commands[old], self._new.scene.commands[new]
        kinds = int(first["kind"]), int(second["kind"])
        is_alike = kinds[0] == kinds[1] and not first["count"] and not second["count"]
        is_alike = is_alike and not differ(self._old.scene, np.array([old]), self._new.scene, np.array([new]))[0]
        can_reshape = all(commands.among(kind, OUTLINED) for kind in kinds)
        can_reshape = can_reshape and not (first["flags"] ^ second["flags"]) & (commands.STROKED | commands.EVEN_ODD)
        can_blend = (is_alike or can_reshape) and self._keeps_modifiers(old, new)
        can_blend = can_blend and self._partners.share_groups(old, new)
        carry = Carry(old, new)
        if not can_blend:
            carry = Carry(old, new, box_to_box(self._old.boxes(old)[0], self._new.boxes(new)[0]))
        if not can_blend or kinds[0] != commands.PATH:
            self._partners.is_steady[old] = False
        self._join(self._old.atoms.first_at(old), self._new.atoms.first_at(new), carry, can_blend, not is_alike)

    def _keeps_modifiers(self, old: int, new: int) -> bool:
        """Whether two shapes have no gradient or dashes, or else the same ones, which offsets then move."""
        first, second = self._old.scene.commands[old], self._new.scene.commands[new]
        is_same = first["identity"] == second["identity"] and first["flags"] == second["flags"]
        return bool(is_same or not (first["flags"] | second["flags"]) & MODIFIED)

    def _join(
        self, source: int | Positions, target: int | Positions, carry: Carry, can_blend: bool, reshapes: bool = False
    ) -> None:
        """Bring new atoms from old ones: as one thing if they can blend, or else as two that cross-fade."""
        self._old_is_done[source] = self._new_is_done[target] = True
        self._sources[target] = source
        if can_blend and self._partners.share_groups(carry.old, carry.new):
            self._entries[target] = self._tracks.entry(carry.new, carry, NO_FADE, True, reshapes)
            self._successors[carry.old] = carry.new
        else:
            self._entries[target] = self._tracks.entry(carry.new, carry, CROSS_IN, has_source=True)
            is_lifted = self._old.structure.names[carry.old] in self._partners.lifts
            self._exits[source] = self._tracks.exit(carry.old, carry, LIFTED_OUT if is_lifted else CROSS_OUT)

    def _fade_the_rest(self) -> None:
        old, new = self._old, self._new
        old_names = {
            int(self._partners.of[name]): name for name in old.among(commands.kind_set(commands.NAME)).tolist()
        }
        is_shape = commands.each_among(new.kinds[new.atoms.owners], commands.SHAPES)
        is_lone = np.isin(new.atoms.owners, self._partners.of, invert=True)
        for atoms, owner in _by_owner(new.atoms, np.flatnonzero(~self._new_is_done & is_lone)):
            name = int(new.structure.names[owner])
            carry = self._carry_of(CANVAS if name == CANVAS else old_names.get(name, CANVAS))
            if carry or is_shape[atoms[0]]:
                self._entries[atoms] = self._tracks.entry(owner, carry, EVENLY if is_shape[atoms[0]] else NO_FADE)

        is_shape = commands.each_among(old.kinds[old.atoms.owners], commands.SHAPES)
        for atoms, owner in _by_owner(old.atoms, np.flatnonzero(~self._old_is_done & is_shape)):
            self._exits[atoms] = self._tracks.exit(owner, self._carry_of(int(old.structure.names[owner])), EVENLY)
        for marker, end in marked_scopes(old.kinds, commands.TRANSITION):
            if old.scene.resource_at(marker).is_hidden:
                self._exits[old.atoms.first_at(marker) : old.atoms.first_at(end)] = -1
        for position in enclosing(old, old.atoms.owners[self._exits >= 0]).tolist():
            partner = int(self._partners.of[position])
            carry = self._carry_of(int(old.structure.names[position]))
            if partner >= 0:
                carry = Carry(position, partner, box_to_box(old.boxes(position)[0], new.boxes(partner)[0]))
            self._exits[old.atoms.first_at(position)] = self._tracks.exit(position, carry, NO_FADE)

    def _carry_of(self, name: int) -> Carry | None:
        """Return how the unpaired shapes under an old NAME travel with it, or None if they stay where they are."""
        if name not in self._carries:
            partner, self._carries[name] = int(self._partners.of[name]), None
            if partner >= 0 and not self._old_is_done[self._old.atoms_of(name)].any():
                self._carries[name] = anchored(self._old, name, self._new, partner, resizes=True)
            elif partner >= 0 and not self._partners.is_steady[name]:
                self._carries[name] = anchored(self._old, name, self._new, partner)
        return self._carries[name]

    def _finished(self) -> Morph | None:
        old, new, partners = self._old, self._new, self._partners
        _follow_neighbours(old, self._exits)
        _follow_neighbours(new, self._entries, self._sources)
        olds = np.unique(old.atoms.owners[np.r_[np.flatnonzero(self._exits >= 0), self._sources[self._sources >= 0]]])
        news = np.unique(new.atoms.owners[self._entries >= 0])
        if not len(olds) and not len(news):
            return None
        is_old, is_new = np.isin(old.atoms.owners, olds), np.isin(new.atoms.owners, news)
        return Morph(
            tracks=self._tracks.finished(),
            before=old.scene,
            structure=old.structure,
            old=Atoms(old.scene, olds),
            exits=self._exits[is_old],
            references=partners.references,
            is_steady=partners.is_steady,
            successors=np.append(new.structure.index.keys, 0)[self._successors],
            lifts={name - 1: int(new.structure.index.keys[scope]) for name, scope in partners.lifts.items()},
            new=Atoms(new.scene, news),
            keys=new.structure.index.keys[news],
            runs=[new.scene.resource_at(at) if new.kinds[at] == commands.TEXT else None for at in news.tolist()],
            entries=np.append(self._entries[is_new], -1),
            sources=np.append(np.append(np.cumsum(is_old) - 1, -1)[self._sources[is_new]], -1),
        )


def _tree(side: Picture, position: int) -> Part:
    resource = side.scene.resource_at(position)
    tree: Part = resource if side.kinds[position] == commands.PARTS else resource.parts()
    return tree


def _by_owner(atoms: Atoms, some: Positions) -> list[tuple[Positions, int]]:
    owners, starts = np.unique(atoms.owners[some], return_index=True)
    return list(zip(np.split(some, starts)[1:], owners.tolist(), strict=True))


def _follow_neighbours(side: Picture, *columns: Positions) -> None:
    """Give each blank glyph the track of the glyph before it, so that spaces do not split a run that moves as one."""
    owners = np.unique(side.atoms.owners[columns[0] >= 0])
    for position in owners[side.kinds[owners] == commands.TEXT].tolist():
        atoms = side.atoms_of(position)
        leaders = atoms[fill_gaps(~np.isnan(side.boxes(position)[:, 0]))]
        for column in columns:
            column[atoms] = column[leaders]
