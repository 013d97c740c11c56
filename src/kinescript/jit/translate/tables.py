"""Translates operations on the run's containers: props, slots, pending values, reached identities and handlers.

A prop, or a state that was declared outside the region, is a single location. The states that the region itself
declares are too many for that. Those of each declaration are passed in as two arrays, sorted identities and values, and
found by binary search. Whatever the region adds to a container goes into a write log (`marshal.logs`).

The code never reads its own logs. That is sound only if no identity comes up twice, so each is also added to the pool
of keys, which the variant checks for repeats before it commits.
"""

import bisect
from collections.abc import Callable, Hashable
from typing import NamedTuple

from kinescript.jit.errors import NEW_STATE, VISITS_ARE_FULL, Unsupported
from kinescript.jit.llvm.builder import KEYS
from kinescript.jit.marshal import run_fields
from kinescript.jit.marshal.locations import PendingState, PendingWritten, PropValue, StoredStates, TableLength
from kinescript.jit.marshal.logs import WriteLog
from kinescript.jit.marshal.run_fields import RunField
from kinescript.jit.translate.functions import CallStack
from kinescript.jit.translate.virtuals import Intrinsic, KeySet
from kinescript.jit.types.inference import generalise, join
from kinescript.jit.types.layouts import EMPTY, FLOAT, INT, ArrayLayout, Constant, HandleLayout
from kinescript.jit.types.values import (
    FALSE,
    NONE,
    TRUE,
    AbstractValue,
    Aggregate,
    Scalar,
    class_of,
    constant_value,
    slots_of,
    static_layout,
    unsupported,
)
from kinescript.runtime.identity import MULTIPLIER
from kinescript.runtime.program import Site
from kinescript.runtime.run import CLOCK

UNREACHED, DECLARED, CREATED = range(1, 4)
"""The salts of three sets of identities that must each be free of repeats."""


class NextValueKey(NamedTuple):
    """Names the variable that holds the pending value of a state which the region has declared."""

    key: int
    """The key of the state's declaration."""
    position: Hashable


class RunTables:
    def __init__(self, stack: CallStack, call: Callable[..., AbstractValue]) -> None:
        flow = stack.flow
        self.ir, self.math, self.memory, self.flow, self.spec = flow.ir, flow.math, flow.memory, flow, flow.spec
        self.stack, self._call = stack, call
        self.declared: dict[AbstractValue, NextValueKey] = {}
        """The variable for each state and clock, by the abstract value of its identity."""
        self._positions: dict[AbstractValue, AbstractValue] = {}
        """The index that the search for each identity gave."""

    def contains(self, table: RunField, key: AbstractValue) -> AbstractValue:
        """Translate `key in table`. An identity is assumed not to have been reached, and checked afterwards."""
        if table == run_fields.SLOTS:
            return self._find(key, self._declaration())
        if table != run_fields.REACHED:
            raise unsupported(key)
        self._require_unique(key, UNREACHED)
        self.log(WriteLog(table, is_assumption=True), key)
        return FALSE

    def read(self, table: RunField, key: AbstractValue) -> AbstractValue:
        if table == run_fields.SLOTS:
            return self._stored(key, self._declaration())
        if table == run_fields.PENDING and key in self.declared:
            self._require_drawing()
            is_unwritten = self.flow.inputs.load(StoredStates(self.declared[key].key, "unwritten"))
            self.ir.guard(slots_of(is_unwritten)[0], "a state is reached twice")
            return self.flow.variables[self.declared[key]]
        value = self.flow.get(self._location(table, key)) or NONE
        if value == Constant(...):
            raise Unsupported("it reads the next value of a state that is not kept")
        return value

    def write(self, table: RunField, key: AbstractValue, value: AbstractValue) -> None:
        if table == run_fields.TIMERS:
            self.log(WriteLog(table), Aggregate(tuple, [key, value]))
        elif table in (run_fields.SLOTS, run_fields.PENDING) and key in self.declared:
            self._write_slot(table, key, self.declared[key].key, value)
            self.flow.variables[self.declared[key]] = value
        else:
            self._require_drawing()
            self.flow.variables[location := self._location(table, key)] = value
            if isinstance(location, PendingState):
                self.flow.variables[PendingWritten(location)] = TRUE

    def method(self, table: RunField, name: str) -> AbstractValue:
        if (table, name) == (run_fields.PENDING, "get"):
            return Intrinsic(lambda _, key, default: self.read(table, key))
        if (table, name) == (run_fields.REACHED, "add") or (table in run_fields.LISTS and name == "append"):
            return Intrinsic(lambda _, item: self.log(WriteLog(table), item))
        raise Unsupported("it keeps track of things that come and go")

    def size(self, table: RunField) -> AbstractValue:
        """Translate `len(table)`. A list is asked only after an append, so the layout of its log is known."""
        if table == run_fields.PROPS:
            return self.flow.inputs.load(TableLength(table))
        log = WriteLog(table)
        added = self.ir.op(f"udiv exact i64 {self.ir.slots_taken(log)}, {len(self.spec.logs[log].slots)}")
        return self.math.binary("+", self.flow.inputs.load(TableLength(table)), Scalar(INT, added), wrapping=True)

    def log(self, log: WriteLog, value: AbstractValue) -> AbstractValue:
        """Append a value to a write log, and widen the log's layout to hold it."""
        logs, own = self.spec.logs, generalise(static_layout(value), in_array=True)
        layout = join(logs.setdefault(log, own), own)
        self.flow.must_retry |= layout != logs[log]
        logs[log], values = layout, slots_of(self.memory.convert(value, layout))
        self.ir.store(self.ir.take(log, len(layout.slots)), layout.slots, values)
        return NONE

    def _location(self, table: RunField, key: AbstractValue) -> PropValue | PendingState:
        if table == run_fields.PROPS:
            return PropValue(constant_value(key))
        if table != run_fields.PENDING or not isinstance(key, Scalar) or key not in self.flow.inputs.origins:
            raise unsupported(key, "it writes a state that an earlier pass declared")
        return PendingState(self.flow.inputs.origins[key])

    def _declaration(self) -> int:
        """Return the key of the `state` declaration that is being translated."""
        assert self.ir.site is not None
        return self.ir.site.key

    def _find(self, identity: AbstractValue, key: int) -> AbstractValue:
        """Search for a slot, and return whether it exists. A missing one bails out, unless states may be created."""
        identities = self.flow.inputs.load(StoredStates(key, "identities"))
        position = self._positions[identity] = self._call(
            Constant(bisect.bisect_left), [identities, identity], {}, ("find", key)
        )
        is_there = self.flow.conditional(
            self.math.compare("<", position, self.memory.length(identities)),
            lambda: self.math.compare("==", self.memory.element(identities, position), identity),
            lambda: FALSE,
        )
        if self.spec.creates_states and self._is_drawing():
            return is_there
        self.ir.guard(slots_of(is_there)[0], NEW_STATE)
        return TRUE

    def _stored(self, identity: AbstractValue, key: int) -> AbstractValue:
        """Load the value of a slot that `_find` has found."""
        value = self.memory.element(self.flow.inputs.load(StoredStates(key, "values")), self._positions[identity])
        if key != CLOCK.key and self._is_drawing():
            self._require_unique(identity, DECLARED)
        return self._declare(identity, key, value)

    def _declare(self, identity: AbstractValue, key: int, value: AbstractValue) -> AbstractValue:
        self.flow.variables[self.declared.setdefault(identity, NextValueKey(key, self.stack.position()))] = value
        return value

    def _write_slot(self, table: RunField, identity: AbstractValue, key: int, value: AbstractValue) -> None:
        self._require_drawing()
        # The next entry will read what is written now, so the input is widened to spare it another variant.
        location = StoredStates(key, "values")
        if not isinstance(stored := self.spec.layout(location), Unsupported):
            written = ArrayLayout(generalise(static_layout(value), in_array=True))
            self.spec.inputs[location] = wider = written if stored == EMPTY else join(stored, written)
            self.flow.must_retry |= wider != stored
            if isinstance(wider, ArrayLayout) and "p" in wider.element.slots:  # This saves repacking them.
                value = self.memory.convert(value, wider.element)
        self.log(WriteLog(table, key), Aggregate(tuple, [identity, value]))

    def _require_unique(self, identity: AbstractValue, reason: int) -> None:
        self.add_key(KeySet(Constant(reason)), identity)

    def new_key_set(self) -> KeySet:
        """Translate `set()`. The salt comes from the number of keys so far, so that each set has its own."""
        count = Scalar(INT, self.ir.slots_taken(KEYS))
        keys = KeySet(self.math.binary("*", count, Constant(MULTIPLIER), wrapping=True))
        self.add_key(keys, Constant(-1))  # This makes the next set's salt differ, even if this set stays empty.
        return keys

    def add_key(self, keys: KeySet, number: AbstractValue) -> AbstractValue:
        salted = self.math.as_int(self.math.binary("+", keys.salt, number, wrapping=True))
        self.ir.store(self.ir.take(KEYS, 1), "q", [salted])
        return NONE

    def _is_drawing(self) -> bool:
        return self.flow.get(run_fields.MEASURING) == FALSE

    def _require_drawing(self) -> None:
        if not self._is_drawing():
            raise Unsupported("a drawable writes while it is measured")

    def slot(self, identity: AbstractValue, site: AbstractValue) -> AbstractValue:
        key = constant_value(site).key
        return self.flow.conditional(self._find(identity, key), lambda: self._stored(identity, key), lambda: NONE)

    def replace_slot(self, identity: AbstractValue, value: AbstractValue, site: AbstractValue) -> AbstractValue:
        self._write_slot(run_fields.SLOTS, identity, constant_value(site).key, value)
        return NONE

    def create_state(self, identity: AbstractValue, value: AbstractValue, site: AbstractValue) -> AbstractValue:
        self._require_unique(identity, CREATED)
        handle = self.memory.convert(site, HandleLayout(Site))
        self.log(WriteLog(run_fields.STATE_SITES), Aggregate(tuple, [identity, handle]))
        self.replace_slot(identity, value, site)
        self._declare(identity, constant_value(site).key, value)
        return NONE

    def keep_resource(self, resource: AbstractValue) -> AbstractValue:
        (handle,) = slots_of(self.memory.convert(resource, HandleLayout(class_of(resource))))
        self.log(WriteLog(run_fields.RESOURCES), Scalar(INT, handle))
        return self.math.binary("-", self.size(run_fields.RESOURCES), Constant(1), wrapping=True)

    def log_number(self, key: AbstractValue, whole: AbstractValue, *values: AbstractValue) -> AbstractValue:
        parts: list[AbstractValue] = [Scalar(INT, self.math.as_int(each)) for each in (key, whole)]
        parts += [Scalar(FLOAT, self.math.as_float(each)) for each in values]
        return self.log(WriteLog(run_fields.NUMBER_LOG), Aggregate(tuple, parts))

    def grow_visit_counter(self) -> AbstractValue:
        """Bail out for a reason on which the variant grows the visit counter and runs the code again."""
        self.ir.guard("false", VISITS_ARE_FULL)
        return NONE

    def next_number(self) -> AbstractValue:
        self.spec.logs[WriteLog(run_fields.NUMBERS)] = FLOAT
        before = self.math.binary(">>", self.flow.inputs.load(TableLength(run_fields.NUMBERS)), Constant(3))
        return self.math.binary(
            "+", before, Scalar(INT, self.ir.slots_taken(WriteLog(run_fields.NUMBERS))), wrapping=True
        )

    def add_number(self, number: AbstractValue) -> AbstractValue:
        return self.log(WriteLog(run_fields.NUMBERS), Scalar(FLOAT, self.math.as_float(number)))
