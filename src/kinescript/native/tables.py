"""Translates the run's tables: props, states and their pending values, clocks, and what has been reached.

States and clocks that the loop itself declares are read from arrays that are gathered on entry, one for each
declaration. What the loop writes to them goes into logs, which are applied once it has finished.
"""

import bisect
from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import NamedTuple

from kinescript.native.cells import Attribute, Log, Pending, Prop, Stored, Written
from kinescript.native.flow import Flow
from kinescript.native.intrinsics import add_key
from kinescript.native.layouts import ERROR, Fixed, Unsupported
from kinescript.native.memory import FILLING
from kinescript.native.specials import (
    Intrinsic,
    KeySet,
)
from kinescript.native.terms import FALSE, NONE, TRUE, Atom, Term, cannot, known, layout_of_term
from kinescript.runtime.program import Site
from kinescript.runtime.run import CLOCK

TABLES = ("props", "pending", "slots", "reached")
KEEPS_MORE = "it keeps a timer, a follower or a scene"


class NextValue(NamedTuple):
    """The variable that holds the pending value of a state which the loop has declared."""

    key: int
    """Of its declaration."""
    place: Hashable


class Tables(Flow, ABC):
    declared: dict[Term, NextValue]
    """By the identity of each state and clock."""

    @abstractmethod
    def place(self) -> Hashable:
        """Names the inlined call that is being translated, from one attempt to the next."""

    @abstractmethod
    def call(self, callee: Term, arguments: list[Term], named: dict[str, Term], site: Hashable) -> Term: ...

    def table_has(self, table: str, key: Term) -> Term:
        if table == "slots":
            return TRUE  # If not, reading it bails.
        if table != "reached":
            raise cannot(key)
        self._require_unique(key, 1)
        self.log(Log("unreached"), key)
        return FALSE

    def table_read(self, table: str, key: Term) -> Term:
        if table == "slots":
            return self._declare(key)
        if table == "pending" and key in self.declared:
            self._require_drawing()
            self.code.guard(
                self.as_flag(self.input(Stored(self.declared[key].key, "unwritten"))), "a state is reached twice"
            )
            return self.variables[self.declared[key]]
        value = self.lookup(self.variables, self._cell(table, key)) or NONE
        if value == Fixed(...):
            raise Unsupported("it reads the next value of a state that is not kept")
        return value

    def table_write(self, table: str, key: Term, value: Term) -> None:
        if table in ("slots", "pending") and key in self.declared:
            self._require_drawing()
            if "p" in layout_of_term(value).slots:
                raise Unsupported("it writes arrays into the states that it declares")
            self.log(Log(table, self.declared[key].key), key)
            self.log(Log(table, self.declared[key].key, of_values=True), value)
            self.variables[self.declared[key]] = value
            return
        self.variables[cell := self._cell(table, key)] = value
        if isinstance(cell, Pending):
            self.variables[Written(cell)] = TRUE

    def table_method(self, table: str, name: str) -> Term:
        if (table, name) == ("pending", "get"):
            return Intrinsic(lambda _, key, default: self.table_read(table, key))
        if (table, name) == ("reached", "add"):
            return Intrinsic(lambda _, key: self.log(Log("reached"), key))
        raise Unsupported(KEEPS_MORE)

    def _cell(self, table: str, key: Term) -> Prop | Pending:
        if table == "props":
            return Prop(known(key))
        if table != "pending" or not isinstance(key, Atom) or key not in self.origins:
            raise cannot(key, "it writes a state that an earlier pass declared")
        return Pending(self.origins[key])

    def _declare(self, identity: Term) -> Term:
        site = self.code.context
        key = site.key if isinstance(site, Site) else CLOCK.key
        identities, values = (self.input(Stored(key, part)) for part in ("identities", "values"))
        after = self.call(Fixed(bisect.bisect_right), [identities, identity], {}, ("declare", key))
        position = self.binary("-", after, Fixed(1))
        is_there = self.compare("==", self.element(identities, position), identity)
        self.code.guard(self.as_flag(is_there), "it reaches a state for the first time")
        value = self.element(values, position)
        if key != CLOCK.key and self.lookup(self.variables, Attribute("measuring")) == FALSE:
            self._require_unique(identity, 2)
        if isinstance(identity, Atom):
            self.declared[identity] = NextValue(key, self.place())
            self.variables[self.declared[identity]] = value
        return value

    def _require_unique(self, identity: Term, purpose: int) -> None:
        add_key(self, KeySet(Fixed(purpose)), identity)

    def _require_drawing(self) -> None:
        if self.lookup(self.variables, Attribute("measuring")) != FALSE:
            raise Unsupported("a drawable writes while it is measured")

    def as_flag(self, term: Term) -> str:
        if not isinstance(term, Atom):
            raise Unsupported(ERROR)
        return term.value

    def log(self, log: Log, value: Term) -> Term:
        self.variables[log] = self.appended(self.lookup(self.variables, log) or NONE, value, FILLING)
        return NONE
