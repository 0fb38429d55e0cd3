"""One name for one routine, whichever JVM, profiler or JMH version printed it."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from asmview.code.catalogue import runtime_routine
from asmview.code.threads import GC, GC_PAUSES, background_kind
from asmview.model.code import Row

SymbolKind = Literal["java", "runtime", "native", "kernel", "interpreter", "gc", "unresolved", "untimed"]

_HIDDEN_CLASS = re.compile(
    r"(?:(?<=\$\$Lambda)\$[0-9]++)?(?:[/.+](?:0x[0-9a-f]++|[0-9]++))++(?=::)|(?<=\$\$Lambda)\$[0-9]++"
)
_ZING_TIER = re.compile(r"\[(?:Falcon|C[12]|nativewrapper)\]$")
_NAMELESS = re.compile(r"<unknown>|\[unknown\]|(?:0x)?[0-9a-f]{6,}|")
_TEMPLATE = re.compile(
    r"(\w++) ++[0-9]++ \1$|method entry point"
    r"|(?:\w+ )?(?:return|result|safepoint) entry|<stub: (?!StubRoutines)"
)
_DECORATION = re.compile(
    r"^(?:<stub: |StubRoutines::|Stub::|Stub<|RuntimeStub - )+|"
    r"(?:@@?(?:GLIBC\w*[\d.]*|plt)|\+0x[0-9a-f]+| 0x[0-9a-f]+)+$"
)
# From JDK 25 a stub's name tells who made it: before the name up to JDK 26, and after it from then on.
_STUB_MAKER = re.compile(
    r"(?:Stub Generator|(?:Shared|C[12]) Runtime) (\w+?)(?:_stub|_blob|_entry)?"
    r"|(\w+?)(?:_stub|_blob|_entry)? \((?:stub gen|(?:shared|C[12]) runtime)\)"
)
_STUB_GROUP = re.compile(r"StubRoutines \(.*|Stub Generator \w+_blob|\w+_blob \(stub gen\)")
_KERNEL = re.compile(r"kernel|\[kernel\.kallsyms\]|ntoskrnl\.exe|\[\w+\](?<!\[vdso\])(?<!\[unknown\])")
_HARNESS = re.compile(r"_jmhTest::|_jmhStub$|^org\.openjdk\.jmh\.infra\.")
_MANGLED_PART = re.compile(r"[0-9]{1,3}")


class Symbol(Struct, frozen=True, cache_hash=True):
    name: str
    kind: SymbolKind
    compiler: str | None = None
    background: str | None = None

    @property
    def is_low_tier(self) -> bool:
        return self.kind == "interpreter" or self.compiler == "c1"


UNKNOWN = Symbol("<unknown>", "unresolved")
NAMELESS_STUBS = (UNKNOWN.name, "[unknown] in JIT code")
INTERPRETER = Symbol("interpreter", "interpreter")
GC_PAUSE = Symbol(GC, "gc")
NAMELESS_JAVA = Symbol("<unnamed code>", "java")


def symbol_of(row: Row) -> Symbol:
    return _symbol(row.symbol, row.source, row.tier.compiler if row.tier else None)


@lru_cache(maxsize=1 << 14)
def _symbol(printed: str, source: str, compiler: str | None) -> Symbol:
    printed = printed.partition("; ")[0]  # The 2015 layout joins the owners of a region.
    if source == "interpreter" or (not source and _TEMPLATE.match(printed)):
        return INTERPRETER
    is_stub = printed.startswith(("StubRoutines::", "<stub: ", "Stub<"))
    if compiler or source == "Unknown" or (not source and "::" in printed and not is_stub):
        return Symbol(java_name(printed), "java", compiler)
    if _NAMELESS.fullmatch(printed):
        place = "JIT code" if source.endswith(".map") else "kernel" if is_kernel(source) else source
        # dtraceasm gives the address of generated code as its library.
        name = UNKNOWN.name if _NAMELESS.fullmatch(place) else f"[unknown] in {place}"
        return Symbol(name, "unresolved", background=background_kind("", source))
    return native_symbol(printed, source)


@lru_cache(maxsize=1 << 12)
def native_symbol(printed: str, source: str = "") -> Symbol:
    """A stub, a function of the JVM or of a library, or the target of a call."""
    name = plain_name(printed)
    if is_kernel(source):
        return Symbol(name, "kernel")
    if routine := runtime_routine(name.lstrip("_")):
        return Symbol(routine.name, "runtime")
    # A template's arguments may be all that tells a pause from a concurrent thread.
    if GC_PAUSES.search(printed):
        return GC_PAUSE
    return Symbol(name, "native", background=background_kind(name, source) or background_kind(printed, ""))


@lru_cache(maxsize=1 << 14)
def java_name(printed: str) -> str:
    return _HIDDEN_CLASS.sub("", _ZING_TIER.sub("", printed))


def plain_name(printed: str) -> str:
    """A native name without its mangling, return type, template arguments, signature or version."""
    name = _DECORATION.sub("", printed)
    if stub := _STUB_MAKER.fullmatch(name):
        return stub[1] or stub[2]
    if name.startswith(("_Z", "__Z")):
        return _demangled(name)
    if "(" not in name and "<" not in name:
        return name.rstrip(">")
    depth, kept = 0, []
    for char in name.replace("(anonymous namespace)", "anonymous"):
        if char == "(" and not depth:
            break
        depth += char == "<"
        kept.append("" if depth else char)
        depth -= char == ">" and depth > 0
    return "".join(kept).strip(" >").rpartition(" ")[2] or name


def is_stub_group(printed: str) -> bool:
    """Whether it names a blob of many stubs, such as "StubRoutines (final stubs)", and so no routine."""
    return _STUB_GROUP.fullmatch(printed) is not None


@lru_cache(maxsize=1 << 8)
def is_kernel(source: str) -> bool:
    return _KERNEL.fullmatch(source) is not None


@lru_cache(maxsize=1 << 12)
def is_harness(name: str) -> bool:
    return _HARNESS.search(name) is not None


def is_jdk(name: str) -> bool:
    return name.startswith(("java.", "javax.", "jdk.", "sun.", "com.sun."))


def is_vector_api(name: str) -> bool:
    return name.startswith(("jdk.incubator.vector.", "jdk.internal.vm.vector."))


def is_java_method(name: str) -> bool:
    """A function of the JVM has no package."""
    return "." in name.partition("::")[0] and "::" in name


def is_jmh_stub(name: str) -> bool:
    return name.endswith("_jmhStub")


def is_benchmark_method(name: str, benchmark: str | None) -> bool:
    """JMH joins a nested class and a method with dots, and its tables leave out the package."""
    return bool(benchmark) and f".{name.replace('::', '.').replace('$', '.')}".endswith(f".{benchmark}")


def method_part(name: str) -> str:
    return name.rpartition("::")[2]


def _demangled(name: str) -> str:
    """The qualified name in an Itanium symbol, as far as its first template argument."""
    position = len(name) - len(name.lstrip("_ZNKL"))
    parts = []
    while length := _MANGLED_PART.match(name, position):
        position = length.end() + int(length[0])
        parts.append(name[length.end() : position])
        if "N" not in name[:4]:
            break
    return "::".join(parts) or name
