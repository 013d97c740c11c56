"""Translates lookups in a record whose fields are known, by a name that is not.

A symbol is compared with each field of a small record. Otherwise the name's position comes from a memoised call, which
is a probe of a hash table, and indexes an array of the values.
"""

from kinescript.jit.errors import Unsupported
from kinescript.jit.translate.intrinsics import intrinsic
from kinescript.jit.translate.strings import is_uninterned
from kinescript.jit.translate.translator import Translator
from kinescript.jit.types.layouts import Constant
from kinescript.jit.types.values import AbstractValue, Aggregate, constant_value, expand
from kinescript.library.core import data


def is_record(value: AbstractValue) -> bool:
    return (
        type(value.value) is dict if isinstance(value, Constant) else isinstance(value, Aggregate) and value.cls is dict
    )


def has_field(tr: Translator, record: AbstractValue, name: AbstractValue) -> AbstractValue:
    if isinstance(small := expand(record), Aggregate) and not is_uninterned(name):
        return tr.memory.has_field(small, name)
    if isinstance(name, Constant):
        return Constant(name.value in constant_value(record))
    return tr.math.compare(">=", _position(tr, record, name), Constant(0))


def field(tr: Translator, record: AbstractValue, name: AbstractValue) -> AbstractValue:
    if isinstance(small := expand(record), Aggregate) and not is_uninterned(name):
        return tr.memory.element(small, name)
    if isinstance(name, Constant):
        return Constant(constant_value(record)[name.value])
    values = (
        Aggregate(list, record.parts) if isinstance(record, Aggregate) else Constant([*constant_value(record).values()])
    )
    return tr.memory.element(values, _position(tr, record, name))


def _position(tr: Translator, record: AbstractValue, name: AbstractValue) -> AbstractValue:
    names = record.keys if isinstance(record, Aggregate) else constant_value(record)
    positions = {each: position for position, each in enumerate(names)}
    return tr.memo.call_memoised(dict.get, [Constant(positions), name, Constant(-1)], int)


@intrinsic(data.data)
def _data(tr: Translator, run: AbstractValue, *arguments: AbstractValue) -> AbstractValue:
    """A file is read only once, so one that the script has read is a constant."""
    if not all(isinstance(each, Constant) for each in arguments):
        raise Unsupported("it reads a file by a changing name")
    path, *options = map(constant_value, arguments)
    if (content := tr.spec.live_run.host.loaded(path, data.reader_of(path, *options))) is None:
        raise Unsupported("it reads a file")
    return Constant(content)
