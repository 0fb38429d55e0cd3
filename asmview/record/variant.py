"""What one side runs."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Self

from asmview.errors import RecordError
from asmview.record.annotations import ForkOptions
from asmview.record.arguments import PATTERN, Arguments
from asmview.record.jar import ClassPath
from asmview.record.jvm import Jvm, compiler_with, find_jvm, home_and_flags
from asmview.record.tools import attempt, quoted


class Variant(NamedTuple):
    class_path: ClassPath
    jvm: Jvm
    flags: tuple[str, ...]

    @property
    def command(self) -> list[str]:
        """Starts JMH. The flags are for its forks."""
        return [str(self.jvm.java), *self.class_path.words]

    def with_flags(self, flags: Iterable[str]) -> Self:
        return self._replace(flags=(*self.flags, *flags))

    def with_compiler_of(self, forks: dict[str, ForkOptions]) -> Self:
        """With the compiler that the benchmarks' options choose, if they agree and the flags choose none."""
        jvm = self.jvm
        compilers = {name: compiler_with(jvm, fork.options) for name, fork in forks.items()}
        others = [name for name, compiler in compilers.items() if compiler != jvm.compiler]
        if others and compiler_with(jvm, self.flags) != compiler_with(jvm, ()):
            raise RecordError(
                f"the flags in --jvm choose {jvm.compiler}, but the VM options of {others[0]} choose "
                f"{compilers[others[0]]}. Change either, or leave that benchmark out with -e after the --."
            )
        chosen = set(compilers.values())
        return self._replace(jvm=jvm._replace(compiler=chosen.pop())) if len(chosen) == 1 else self

    def benchmarks(self, args: Arguments) -> dict[str, dict[str, str]]:
        """Those that JMH would run, each with the values of its parameters as JMH lists them."""
        listing = attempt([*self.command, *args.words, "-lp"])
        if not listing.ok or "Benchmarks:" not in listing.output:
            raise RecordError(
                f"JMH does not start: {listing.complaint}. "
                f"Check {self.class_path.name} and the arguments after --."
            )
        found: dict[str, dict[str, str]] = {}
        params: dict[str, str] = {}
        # An agent or a logging option can make the JVM print more below the list.
        for line in listing.output.partition("Benchmarks:")[2].splitlines():
            if re.fullmatch(r"[\w$]+(?:\.[\w$]+)+", line):
                params = found.setdefault(line, {})
            elif param := re.fullmatch(r' +param "(.+?)" = \{(.*)\}', line):
                params[param[1]] = param[2]
        if not found:
            patterns = " or ".join(args.values(PATTERN)) or "these arguments"
            raise RecordError(
                f"no benchmark matches {patterns} in {self.class_path.name}. "
                f"List them with: java {quoted(self.class_path.words)} -l"
            )
        return found


def variant_of(class_path: ClassPath, spec: str | None) -> Variant:
    """`spec` is "HOME [FLAGS]". Without a home, it is the java on PATH."""
    home, flags = home_and_flags(spec)
    jvm = find_jvm(home, flags)
    if jvm.release < class_path.release:
        raise RecordError(
            f"{class_path.name} is built for Java {class_path.release}, so {jvm.name} cannot run it. "
            f"Build it with --release {jvm.release}."
        )
    return Variant(class_path, jvm, flags)
