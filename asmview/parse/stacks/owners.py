"""Which benchmark stacks are of, by the names of JMH's threads and generated classes."""

import re

from asmview.model.stacks import Stacks

_WORKER = re.compile(r"(.+)-jmh-worker-[0-9]+")
_GENERATED = re.compile(r"(?:(.+\.)(?:jmh_)?generated\.)?(\w+)_jmhTest::.*")


def benchmarks_in(stacks: Stacks) -> set[str]:
    """Without the names of threads, a method is joined to its class by an underscore."""
    every = stacks.every_stack
    workers = (_WORKER.fullmatch(thread) for thread in {stack.thread for stack in every} if thread)
    if names := {found[1] for found in workers if found}:
        return names
    methods = {frame.method for stack in every for frame in stack.frames if "_jmhTest::" in frame.method}
    return {f"{found[1] or ''}{found[2]}" for found in map(_GENERATED.fullmatch, methods) if found}


def is_among(benchmark: str, names: set[str]) -> bool:
    """Either may lack its package. JMH's table may also cut a package to its first letter."""
    own = _spelled(re.sub(r"^(?:[a-z]\.)+", "", benchmark))
    return any(own.endswith(other) or other.endswith(own) for other in map(_spelled, names))


def _spelled(name: str) -> str:
    return "_" + re.sub(r"[.$]", "_", name)
