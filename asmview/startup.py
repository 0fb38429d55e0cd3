"""Definitions that cost little at import. A usual diff is nearly all start-up."""

import re
from dataclasses import dataclass, field, fields
from typing import Any, AnyStr, TypeVar, cast, dataclass_transform

T = TypeVar("T")


class _LazyPattern:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        method = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, method)  # From now on it is found without this detour.
        return method


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As re.compile, but only when it is first used. Most runs use under half of the patterns."""
    return cast("re.Pattern[AnyStr]", _LazyPattern(pattern, flags))


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[T]) -> type[T]:
    """As dataclass(frozen=True), which takes far longer, since it compiles these methods for each class."""
    cls.__doc__ = cls.__doc__ or cls.__name__
    for name, method in (("__eq__", _equals), ("__hash__", _hash), ("__repr__", _repr)):
        setattr(cls, name, method)
    return dataclass(frozen=True, eq=False, repr=False)(cls)


def _values(instance: Any) -> tuple[object, ...]:
    return tuple(getattr(instance, each.name) for each in fields(instance))


def _equals(instance: Any, other: Any) -> bool:
    return instance is other or (type(instance) is type(other) and _values(instance) == _values(other))


def _hash(instance: Any) -> int:
    return hash(_values(instance))


def _repr(instance: Any) -> str:
    values = ", ".join(f"{each.name}={getattr(instance, each.name)!r}" for each in fields(instance))
    return f"{type(instance).__name__}({values})"
