"""Translates the run's tables and lists: props, slots, pending values, what has been reached, handlers and so on.

Slots that the loop itself reaches are read from arrays that are gathered on entry, one for each declaration.
Whatever it adds to a table or a list goes into a log, which `variant` applies once it has finished.
"""

import bisect
from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import NamedTuple

from kinescript.native import prelude
from kinescript.native.cells import Attribute, Length, Log, Pending, Prop, Stored, Written
from kinescript.native.failures import NEW_STATE, Unsupported
from kinescript.native.flow import Knowledge
from kinescript.native.inference import general, join
from kinescript.native.intrinsics import add_key, intrinsic
from kinescript.native.layouts import EMPTY, FLOAT, INT, Fixed, Opaque, Vector
from kinescript.native.remembering import Remembering
from kinescript.native.specials import Intrinsic, KeySet
from kinescript.native.terms import (
    FALSE,
    NONE,
    TRUE,
    Atom,
    Parts,
    Term,
    cannot,
    class_of,
    known,
    layout_of_term,
    slots_of,
)
from kinescript.runtime.number_offsets import Numbers
from kinescript.runtime.program import Site
from kinescript.runtime.run import CLOCK, Run
from kinescript.runtime.tally import Tally

LISTS = ("listeners", "alarms", "shown", "transitions")
TABLES = ("props", "pending", "slots", "reached", "timers", *LISTS)
TALLY_IS_FULL = "it counts too many identities"
UNREACHED, DECLARED, CREATED = range(1, 4)
"""Reasons for which an identity may come up only once."""


class NextValue(NamedTuple):
    """The variable that holds the pending value of a state which the loop has declared."""

    key: int
    """Of its declaration."""
    place: Hashable


class Tables(Remembering, ABC):
    def __init__(self, knowledge: Knowledge) -> None:
        super().__init__(knowledge)
        self.declared: dict[Term, NextValue] = {}
        """By the identity of each state and clock."""
        self._positions: dict[Term, Term] = {}

    @abstractmethod
    def place(self) -> Hashable:
        """Names the inlined call that is being translated, from one attempt to the next."""

    def table_has(self, table: str, key: Term) -> Term:
        if table == "slots":
            return self._find(key, self._declaration())
        if table != "reached":
            raise cannot(key)
        self._require_unique(key, UNREACHED)
        self.log(Log("unreached"), key)
        return FALSE

    def table_read(self, table: str, key: Term) -> Term:
        if table == "slots":
            return self._stored(key, self._declaration())
        if table == "pending" and key in self.declared:
            self._require_drawing()
            is_unwritten = self.input(Stored(self.declared[key].key, "unwritten"))
            self.code.guard(slots_of(is_unwritten)[0], "a state is reached twice")
            return self.variables[self.declared[key]]
        value = self.lookup(self.variables, self._cell(table, key)) or NONE
        if value == Fixed(...):
            raise Unsupported("it reads the next value of a state that is not kept")
        return value

    def table_write(self, table: str, key: Term, value: Term) -> None:
        if table == "timers":
            self.log(Log(table), Parts(tuple, [key, value]))
        elif table in ("slots", "pending") and key in self.declared:
            self._write_slot(table, key, self.declared[key].key, value)
            self.variables[self.declared[key]] = value
        else:
            self._require_drawing()
            self.variables[cell := self._cell(table, key)] = value
            if isinstance(cell, Pending):
                self.variables[Written(cell)] = TRUE

    def table_method(self, table: str, name: str) -> Term:
        if (table, name) == ("pending", "get"):
            return Intrinsic(lambda _, key, default: self.table_read(table, key))
        if (table, name) == ("reached", "add") or (table in LISTS and name == "append"):
            return Intrinsic(lambda _, item: self.log(Log(table), item))
        raise Unsupported("it keeps track of things that come and go")

    def table_length(self, table: str) -> Term:
        """That of a list is asked only after something has been added, by when its layout is known."""
        if table == "props":
            return self.input(Length(table))
        log = Log(table)
        added = self.code.op(f"udiv exact i64 {self.code.slots_taken(log)}, {len(self.knowledge.logs[log].slots)}")
        return self.binary("+", self.input(Length(table)), Atom(INT, added), wrapping=True)

    def log(self, log: Log, value: Term) -> Term:
        logs, own = self.knowledge.logs, general(layout_of_term(value), in_array=True)
        layout = join(logs.setdefault(log, own), own)
        self.must_retry |= layout != logs[log]
        logs[log], values = layout, slots_of(self.converted(value, layout))
        self.code.store(self.code.take(log, len(layout.slots)), layout.slots, values)
        return NONE

    def _cell(self, table: str, key: Term) -> Prop | Pending:
        if table == "props":
            return Prop(known(key))
        if table != "pending" or not isinstance(key, Atom) or key not in self.origins:
            raise cannot(key, "it writes a state that an earlier pass declared")
        return Pending(self.origins[key])

    def _declaration(self) -> int:
        assert isinstance(self.code.context, Site)
        return self.code.context.key

    def _find(self, identity: Term, key: int) -> Term:
        """Whether a slot is there. If it might not be, the code that makes it is translated too."""
        identities = self.input(Stored(key, "identities"))
        position = self._positions[identity] = self.call(
            Fixed(bisect.bisect_left), [identities, identity], {}, ("find", key)
        )
        is_there = self.choice(
            self.compare("<", position, self.length(identities)),
            lambda: self.compare("==", self.element(identities, position), identity),
            lambda: FALSE,
        )
        if self.knowledge.creates_states and self._is_drawing():
            return is_there
        self.code.guard(slots_of(is_there)[0], NEW_STATE)
        return TRUE

    def _stored(self, identity: Term, key: int) -> Term:
        value = self.element(self.input(Stored(key, "values")), self._positions[identity])
        if key != CLOCK.key and self._is_drawing():
            self._require_unique(identity, DECLARED)
        return self._declare(identity, key, value)

    def _declare(self, identity: Term, key: int, value: Term) -> Term:
        self.variables[self.declared.setdefault(identity, NextValue(key, self.place()))] = value
        return value

    def _write_slot(self, table: str, identity: Term, key: int, value: Term) -> None:
        self._require_drawing()
        # What is written now will be read by the next entry, which should not need other code.
        cell = Stored(key, "values")
        if not isinstance(stored := self.knowledge.layout(cell), Unsupported):
            written = Vector(general(layout_of_term(value), in_array=True))
            self.knowledge.inputs[cell] = wider = written if stored == EMPTY else join(stored, written)
            self.must_retry |= wider != stored
            if isinstance(wider, Vector) and "p" in wider.element.slots:  # Else its arrays would be packed again.
                value = self.converted(value, wider.element)
        self.log(Log(table, key), Parts(tuple, [identity, value]))

    def _require_unique(self, identity: Term, reason: int) -> None:
        add_key(self, KeySet(Fixed(reason)), identity)

    def _is_drawing(self) -> bool:
        return self.lookup(self.variables, Attribute("measuring")) == FALSE

    def _require_drawing(self) -> None:
        if not self._is_drawing():
            raise Unsupported("a drawable writes while it is measured")

    @intrinsic(Run.slot)
    def _slot(self, run: Term, identity: Term, site: Term) -> Term:
        key = known(site).key
        return self.choice(self._find(identity, key), lambda: self._stored(identity, key), lambda: NONE)

    @intrinsic(Run.replace_slot)
    def _replace_slot(self, run: Term, identity: Term, value: Term, site: Term) -> Term:
        self._write_slot("slots", identity, known(site).key, value)
        return NONE

    @intrinsic(Run.create_state)
    def _create_state(self, run: Term, identity: Term, value: Term, site: Term) -> Term:
        self._require_unique(identity, CREATED)
        self.log(Log("state_sites"), Parts(tuple, [identity, self.converted(site, Opaque(Site))]))
        self._replace_slot(run, identity, value, site)
        self._declare(identity, known(site).key, value)
        return NONE

    @intrinsic(Run.keep)
    def _keep(self, run: Term, resource: Term) -> Term:
        self.log(Log("resources"), Atom(INT, slots_of(self.converted(resource, Opaque(class_of(resource))))[0]))
        return self.binary("-", self.table_length("resources"), Fixed(1), wrapping=True)

    @intrinsic(Numbers.note)
    def _note(self, numbers: Term, key: Term, whole: Term, *values: Term) -> Term:
        keys: list[Term] = [Atom(INT, self.as_int(each)) for each in (key, whole)]
        return self.log(Log("notes"), Parts(tuple, [*keys, *(Atom(FLOAT, self.as_float(each)) for each in values)]))

    @intrinsic(Tally.grow)
    def _grow(self, tally: Term) -> Term:
        self.code.guard("false", TALLY_IS_FULL)
        return NONE

    @intrinsic(prelude.next_number)
    def _next_number(self) -> Term:
        self.knowledge.logs[Log("numbers")] = FLOAT
        before = self.binary(">>", self.input(Length("numbers")), Fixed(3))
        return self.binary("+", before, Atom(INT, self.code.slots_taken(Log("numbers"))), wrapping=True)

    @intrinsic(prelude.add_number)
    def _add_number(self, number: Term) -> Term:
        return self.log(Log("numbers"), Atom(FLOAT, self.as_float(number)))
