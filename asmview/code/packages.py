"""Whose code a method is: the reader's own, the JDK's, JMH's, or a library's."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from asmview.code.names import is_harness, is_java_method, is_jdk

# A package that starts with one of these, or with a country's two letters, starts with a reversed domain.
_DOMAINS = frozenset({"com", "org", "net", "edu", "gov", "dev", "info", "biz", "xyz", "tech", "pro"})
# Unrelated projects lie below these.
_SHARED = (
    *("org.apache.commons", "org.apache", "org.eclipse", "org.jetbrains", "org.openjdk.jmh", "org.openjdk"),
    *("io.github", "com.github", "io.gitlab", "com.gitlab", "org.bitbucket", "net.sf", "net.sourceforge"),
    *("org.codehaus", "com.google", "com.googlecode", "uk.co", "uk.ac", "jp.co", "br.com", "au.com", "nz.co"),
)
_JMH = ("org.openjdk.jmh.runner.", "org.openjdk.jmh.util.", "org.openjdk.jmh.results.")


class OwnCode(Struct, frozen=True):
    """The code that the reader can change. Without prefixes it is not known, and is all outside the JDK."""

    prefixes: tuple[str, ...] = ()

    def holds(self, method: str) -> bool:
        return _is_under(self.prefixes, method)


@lru_cache(maxsize=1 << 14)
def _is_under(prefixes: tuple[str, ...], method: str) -> bool:
    if is_jmh(method):
        return False
    if not prefixes:
        return is_java_method(method) and not is_jdk(method)
    return any(
        method.startswith(each) and method[len(each) :][:1] in (".", "$", ":", "") for each in prefixes
    )


def own_code(benchmark: str | None, chosen: Sequence[str] = ()) -> OwnCode:
    """What the user has chosen, or else all that shares the root package of `pkg.Class.method`."""
    if chosen:
        return OwnCode(tuple(prefix.replace("/", ".").rstrip(".*") for prefix in chosen))
    root = root_package(benchmark or "")
    return OwnCode((root,) if root else ())


def root_package(benchmark: str) -> str:
    """Empty for a name that JMH's table has cut down to its class."""
    parts = benchmark.replace("::", ".").split(".")[:-2]
    package = parts[: next((place for place, part in enumerate(parts) if part[:1].isupper()), None)]
    if not package:
        return ""
    shared = next((each for each in _SHARED if f"{'.'.join(package)}.".startswith(f"{each}.")), None)
    if shared:
        return ".".join(package[: shared.count(".") + 2])
    is_domain = package[0] in _DOMAINS or len(package[0]) == len("uk")
    return ".".join(package[: 2 if is_domain else 1])


def is_jmh(method: str) -> bool:
    return is_harness(method) or method.startswith(_JMH) or ".jmh_generated." in method
