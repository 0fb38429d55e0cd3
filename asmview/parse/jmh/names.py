"""The names of benchmarks and of their secondary results, in the forms that JMH prints."""

import re
from functools import lru_cache

# JMH marks a profiler's label with · or @, and a wrong encoding leaves something else.
_MARK = r"(?:Â?·|[@?\ufffd\u2500-\u259f]++)"
_SECONDARY = re.compile(rf":\W*+|:?{_MARK}")
_LEADING_MARK = re.compile(r"^(?:Â·|[^A-Za-z0-9_]+)")


@lru_cache(maxsize=1 << 10)
def split_label(name: str) -> tuple[str, str | None]:
    """A benchmark and the label of its secondary result. A label such as cycles:u keeps its colon."""
    benchmark, *label = _SECONDARY.split(name, maxsplit=1) if "::" not in name else [name]
    if not label:
        return name, None
    # Before JMH 1.37 a percentile repeats the method, or names the member of a group: put:put·p0.99
    own, method = _LEADING_MARK.sub("", label[0]), method_of(benchmark)
    if own.startswith(method) and (mark := re.compile(_MARK).match(own, len(method))):
        own = own[mark.end() :]
    return benchmark, re.sub(_MARK, ":", own)


def method_of(benchmark: str) -> str:
    return benchmark.rpartition(".")[2]


def same_benchmark(one: str, other: str) -> bool:
    """JMH's closing table and its old headings leave out the start of a name, or cut packages to a letter."""
    parts = zip(one.split(".")[::-1], other.split(".")[::-1], strict=False)
    return all(
        a == b or (place > 1 and a[:1] == b[:1] and 1 in (len(a), len(b)))
        for place, (a, b) in enumerate(parts)
    )
