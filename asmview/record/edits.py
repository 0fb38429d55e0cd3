"""Finds the sampled methods whose bytecode differs between two class paths."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from asmview.compare.sides import Both
from asmview.model.edits import Method
from asmview.record.jar import ClassPath, class_files
from asmview.record.javap import Bytecode, methods_of, unnumbered


def edits_between(sides: Both[ClassPath], sampled: Collection[str], javap: Path) -> Both[list[Method]]:
    """Only the classes of the `sampled` methods are read, and only those that differ are disassembled."""
    holders = {name.partition("::")[0].partition("$")[0] for name in sampled}
    a, b = sides.map(lambda side: class_files(side, holders))
    differing = Both(*({x: own[x] for x in own if own[x] != other.get(x)} for own, other in ((a, b), (b, a))))
    methods = differing.map(lambda classes: methods_of(classes, javap))
    return Both(list(edits_of(*methods, sampled)), list(edits_of(methods.b, methods.a, sampled)))


def edits_of(
    own: Sequence[Bytecode], other: Sequence[Bytecode], sampled: Collection[str]
) -> Iterator[Method]:
    others: dict[tuple[str, str], list[Bytecode]] = defaultdict(list)
    for each in other:
        others[_key(each)].append(each)
    named: dict[str, list[Method]] = defaultdict(list)
    for each in (each for each in own if each.name in sampled):
        likes = others[_key(each)]
        is_changed = all(like.code != each.code for like in likes)
        size = min((like.size for like in likes), key=lambda size: abs(size - each.size), default=None)
        named[each.name].append(Method(each.name, each.lines, is_changed, each.size, size))
    for methods in named.values():
        yield from methods if any(each.is_changed for each in methods) else ()


def _key(method: Bytecode) -> tuple[str, str]:
    return unnumbered(method.name), unnumbered(method.descriptor)
