"""Translates the reading and writing of attributes."""

from functools import partial
from inspect import getattr_static
from types import FunctionType

from kinescript.base.limits import Limits
from kinescript.jit.marshal import run_fields
from kinescript.jit.marshal.run_fields import RunField
from kinescript.jit.translate import intrinsics, records, stubs
from kinescript.jit.translate.calls import translate_call
from kinescript.jit.translate.flow import EMIT
from kinescript.jit.translate.translator import Translator
from kinescript.jit.translate.virtuals import RUN, BoundMethod, Intrinsic, KeySet, RunRef, TableRef, lift
from kinescript.jit.types import symbols
from kinescript.jit.types.layouts import SYMBOL, TAG, Constant
from kinescript.jit.types.values import (
    FALSE,
    NONE,
    AbstractValue,
    Aggregate,
    Poison,
    Scalar,
    TaggedUnion,
    expand,
    unsupported,
)
from kinescript.runtime.budget import Budget
from kinescript.runtime.program import BaselineEntry
from kinescript.runtime.run import Run


def get_attribute(tr: Translator, owner: AbstractValue, name: str) -> AbstractValue:
    """Translate `owner.name`. The JIT entry of an inner region is never hot, so that region is inlined."""
    if isinstance(owner, Constant) and isinstance(owner.value, Run):
        owner = RUN
    if name == "get" and (records.is_record(owner) or isinstance(owner, TaggedUnion)):
        return Intrinsic(partial(_get, owner))
    match owner:
        case Constant(value=BaselineEntry()):
            return FALSE if name == "is_hot" else Intrinsic(intrinsics.nothing)
        case Constant(value=dict()) if isinstance(record := expand(owner), Aggregate):
            return _record_method(tr, record, name)
        case Constant() if hasattr(owner.value, name):
            return Constant(getattr(owner.value, name))
        case RunRef():
            return _run_attribute(tr, owner, name)
        case TableRef():
            return tr.tables.method(owner.field, name)
        case KeySet() if name == "add":
            return Intrinsic(lambda _, number: tr.tables.add_key(owner, number))
        case TaggedUnion():
            return tr.flow.dispatch([owner], lambda option: get_attribute(tr, option, name))
        case Aggregate() if owner.cls is dict:
            return _record_method(tr, owner, name)
        case Aggregate() if owner.cls is not dict and name in owner.keys:
            return owner.parts[owner.keys.index(name)]
        case Aggregate():
            return _class_member(tr, owner, owner.cls, name)
        case Scalar() if owner.layout is TAG and name == "name":
            return Scalar(SYMBOL, tr.memory.symbol_columns(owner, symbols.NAME, "q")[0])
        case Scalar() if owner.layout is TAG and name == "payload":
            return Constant(())
    raise unsupported(owner)


def _get(owner: AbstractValue, tr: Translator, name: AbstractValue, default: AbstractValue = NONE) -> AbstractValue:
    """Translate `owner.get`. Rows whose fields are optional make a union, in which each set of fields is an option."""

    def of_record(record: AbstractValue, key: AbstractValue) -> AbstractValue:
        if not records.is_record(record):
            raise unsupported(record)
        value = partial(records.field, tr, record, key)
        return tr.flow.conditional(records.has_field(tr, record, key), value, lambda: default)

    return tr.flow.dispatch([owner, name], of_record)


def _record_method(tr: Translator, record: Aggregate, name: str) -> AbstractValue:
    """Return a method of a dict whose keys are known."""

    items = zip(map(Constant, record.keys), record.parts, strict=True)
    views: dict[str, AbstractValue] = {
        "keys": Constant(dict.fromkeys(record.keys).keys()),
        "values": Aggregate(tuple, record.parts),
        "items": Aggregate(tuple, [Aggregate(tuple, [key, part]) for key, part in items]),
    }
    if name not in views:
        raise unsupported(record)
    return Intrinsic(lambda _: views[name])


def _class_member(tr: Translator, owner: AbstractValue, cls: type, name: str) -> AbstractValue:
    member = getattr_static(cls, name, None)
    if isinstance(member, property):
        return translate_call(tr, Constant(member.fget), [owner], {}, name)
    if not isinstance(member, FunctionType):
        raise unsupported(owner)
    return BoundMethod(member, owner)


def _run_attribute(tr: Translator, component: RunRef, name: str) -> AbstractValue:
    """Translate an attribute of the run or of one of its components, as `marshal.run_fields` declares it."""
    if isinstance(getattr_static(component.cls, name, None), FunctionType | property):
        return _class_member(tr, component, component.cls, name)
    field = RunField(component.prefix + name)
    sampled = field.read(tr.spec.sample)
    match field:
        case run_fields.EMIT:
            return tr.flow.variables[EMIT]
        case run_fields.ACCELERATE:
            return BoundMethod(stubs.accelerate, component)
        case run_fields.HOST:
            return Poison("it reads a file or warns")
    if field in run_fields.FILM:
        return Poison("it holds a scene or a timeline")
    if isinstance(sampled, Run | Budget | Limits):
        return lift(sampled)
    if field in run_fields.COMPONENTS:
        return RunRef(f"{field.path}.", type(sampled))
    if field in run_fields.TABLES:
        return TableRef(field)
    if isinstance(sampled, list | dict | set | bytearray) and field not in run_fields.WRITABLE:
        return Poison("it uses a part of the run that the JIT does not know")
    return tr.flow.get(field) or NONE


def set_attribute(tr: Translator, owner: AbstractValue, name: str, value: AbstractValue) -> None:
    owner = lift(owner.value) if isinstance(owner, Constant) else owner
    field = RunField(owner.prefix + name) if isinstance(owner, RunRef) else None
    if field not in (*run_fields.WRITABLE, run_fields.EMIT):
        raise unsupported(owner, "it follows a curve that is a function of the script's")
    tr.flow.variables[EMIT if field == run_fields.EMIT else field] = value
