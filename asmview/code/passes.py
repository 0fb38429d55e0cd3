"""Describes the instructions of a body. Each pass returns new ops, and changes none."""

from typing import TypeVar

from msgspec.structs import replace

from asmview.code.body import Body
from asmview.code.categories import categorised
from asmview.code.flow import find_cycles
from asmview.code.idioms import with_idioms
from asmview.code.scopes import with_scopes

AnyBody = TypeVar("AnyBody", bound=Body)


def described(body: AnyBody) -> AnyBody:
    """Its calls have been named, which takes all the bodies of a report."""
    body = replace(body, ops=tuple(with_scopes(body)), cycles=find_cycles(body))
    body = body.with_ops(with_idioms(body)) if body.is_java else body
    return body.with_ops(categorised(body))
