"""One stack as a sample: the code that ran, what was inlined there, and its callers."""

from functools import lru_cache

from asmview.code.names import INTERPRETER, Symbol, java_name, native_symbol
from asmview.code.waits import WAIT_WORDS
from asmview.model.code import Frame
from asmview.model.log import Setup
from asmview.model.stacks import StackFrame, Stacks
from asmview.profile.results import Sample
from asmview.profile.stacks.roots import lacks_root
from asmview.profile.stacks.weights import Weighed

LOST = Frame("[unknown callers]", -1, None)


def top_compiler(setup: Setup, stacks: Stacks) -> str | None:
    """Whose "compiled" frames are. Flight Recorder calls C1's that too."""
    if stacks.sampler == "jfr" or not setup.jvm:
        return None
    options = setup.options or ""
    is_graal = "jvmci" in setup.jvm.lower() or "+UseJVMCICompiler" in options or "+UseGraalJIT" in options
    return "jvmci" if is_graal and "-UseJVMCICompiler" not in options else "c2"


def sample_of(weighed: Weighed, share: float, compiler: str | None) -> Sample:
    stack = weighed.stack
    taken = stack.frames[max(weighed.role.start, stack.has_lost_root) :]
    if weighed.wait:  # How the JVM and the kernel put a thread to sleep is of no interest.
        taken = tuple(frame for frame in taken if frame.is_java)
    path = ((LOST,) if lacks_root(stack) and not weighed.role.start else ()) + tuple(map(_frame, taken))
    if weighed.wait or not taken:
        owner = Symbol(f"[{WAIT_WORDS[weighed.wait]}]" if weighed.wait else "[unknown]", "unresolved")
        return Sample(share, owner, (owner.name,), callers=path, wait=weighed.wait, line=stack.line)
    leaf = taken[-1]
    if not leaf.is_java:
        owner = native_symbol(leaf.method, "kernel" if leaf.kind == "kernel" else "")
        # The benchmark's own thread runs it, whichever other threads do too.
        owner = Symbol(owner.name, owner.kind)
        return Sample(share, owner, (owner.name,), callers=path[:-1], line=stack.line)
    depth = next((at for at, frame in enumerate(reversed(taken), 1) if frame.kind != "inlined"), len(taken))
    frames, kind = path[-depth:], taken[-depth].kind
    owner = Symbol(frames[0].method, "java", {"c1": "c1", "compiled": compiler}.get(kind))
    if kind == "interpreted":
        owner = Symbol(frames[0].method, INTERPRETER.kind)
    names = tuple(frame.method for frame in frames)
    return Sample(share, owner, names, frames, path[:-depth], line=stack.line)


def allocation_of(weighed: Weighed, share: float) -> Sample:
    """Its owner is the class that is allocated."""
    path = tuple(_frame(frame) for frame in weighed.stack.frames[weighed.role.start :] if frame.is_java)
    owner = Symbol(java_name(weighed.stack.subject or "objects"), "unresolved")
    return Sample(share, owner, (owner.name,), callers=path, line=weighed.stack.line)


@lru_cache(maxsize=1 << 16)
def _frame(frame: StackFrame) -> Frame:
    name = java_name(frame.method) if frame.is_java else native_symbol(frame.method).name
    return Frame(name, -1, frame.line)
