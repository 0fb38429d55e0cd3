"""What a thread waits for, as its stack shows it."""

import re
from functools import lru_cache
from typing import Literal

from asmview.model.stacks import Stack

# "pause" is one of the JVM, nearly always for a collection. "thread" is any wait for another thread's signal.
WaitKind = Literal["pause", "monitor", "lock", "sleep", "file", "socket", "thread", "native"]
WAIT_WORDS: dict[WaitKind, str] = {
    "monitor": "waits for a monitor",
    "lock": "waits for a lock",
    "sleep": "sleeps",
    "file": "waits for a file",
    "socket": "waits for the network",
    "thread": "waits for another thread",
    "native": "waits in native code",
}
LOCKING: tuple[WaitKind, ...] = ("monitor", "lock")

# The first kind that any frame at the top of the stack shows is the wait's.
_SIGNS: dict[WaitKind, str] = {
    "pause": r"SafepointSynchronize::block|VMThread::(?:execute|wait_\w+)|VM_\w+::doit_prologue|GCLocker::\w+"
    r"|ZPageAllocator::alloc_page_stall|ShenandoahControlThread::handle_alloc_failure|ShenandoahPacer::\w+",
    "sleep": r"java\.lang\.Thread::sleep\w*|JVM_Sleep\w*",
    "lock": r"java\.util\.concurrent\.locks\.\w+Lock(?:\$\w+)?::(?:\w*[lL]ock\w*|acquire(?:Read|Write))",
    "socket": r"sun\.nio\.ch\.(?:Net|EPoll|KQueue|WEPoll|SocketDispatcher|DatagramDispatcher)::\w+"
    r"|java\.net\.(?:\w*Socket\w*Impl|Socket(?:In|Out)putStream|Inet[46]AddressImpl)::\w+",
    "file": r"java\.io\.(?:File(?:In|Out)putStream|RandomAccessFile|FileDescriptor|\w+FileSystem)::\w+"
    r"|sun\.nio\.(?:ch\.\w*FileDispatcherImpl|fs\.\w+NativeDispatcher)::\w+|java\.nio\.Mapped\w+::force0",
    "thread": r"java\.lang\.Object::wait\w*|(?:jdk\.internal|sun)\.misc\.Unsafe::park",
    "monitor": r"_?complete_monitor_locking\w*|\w+::(?:complete_monitor_locking_C|monitorenter)"
    r"|ObjectMonitor::\w*[eE]nter\w*",
    "native": r"\w*(?:futex\w*wait|cond_(?:timed)?wait|cvwait|nanosleep|epoll_p?wait|kevent|sem_wait)\w*",
}
_RECORDED: dict[str | None, WaitKind] = {
    "sleep": "sleep",
    "monitor": "monitor",
    "file": "file",
    "socket": "socket",
    "BLOCKED": "monitor",
}
_STATES_OF_WAITING = ("WAITING", "TIMED_WAITING")


def wait_of(stack: Stack) -> WaitKind | None:
    """None for a thread that is in Java code, or in native code that shows no wait."""
    if recorded := _RECORDED.get(stack.wait or stack.state):
        return recorded
    is_waiting = bool(stack.wait) or stack.state in _STATES_OF_WAITING
    if not is_waiting and stack.frames[-1].kind in ("interpreted", "c1", "compiled", "inlined"):
        return None
    shown = set()
    for frame in reversed(stack.frames):
        if frame.is_java and not frame.method.startswith(("java.", "jdk.", "sun.")):
            break
        shown.add(_sign_in(frame.method))
    if shown.isdisjoint(("thread", "native")):  # Taking a free lock is no wait.
        shown.discard("lock")
    return next((kind for kind in _SIGNS if kind in shown), "thread" if is_waiting else None)


@lru_cache(maxsize=1 << 12)
def _sign_in(method: str) -> WaitKind | None:
    return next((kind for kind, pattern in _SIGNS.items() if re.fullmatch(pattern, method)), None)
