"""The classic mistakes, known by what own code calls and by where the time then goes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from asmview.code.packages import OwnCode
from asmview.model.code import Frame


class Classic(NamedTuple):
    call: str  # a pattern for the method that own code calls
    work: str  # and one for a frame at or below that, whose time the advice would save
    advice: str


class Mistake(NamedTuple):
    classic: Classic
    site: Frame  # of own code
    callee: str
    work: str


AVOID_EXCEPTIONS = "If this failure is expected, test for it first, or return a value that stands for it."
_FILE_BYTE = r"java\.io\.(?:FileInputStream::read0|RandomAccessFile::(?:read|write)0)|writeSingle"
_FILE_BYTES = r"java\.io\.File(?:In|Out)putStream::(?:read|write)(?:Bytes)?"
_LIST = r"java\.util\.(?:\w*List(?:\$SubList)?|Vector|Arrays\$ArrayList|concurrent\.CopyOnWriteArrayList)"
CLASSICS = (
    Classic(
        r"java\.lang\.String::(?:matches|replaceAll|replaceFirst|split\w*)"
        r"|java\.util\.regex\.Pattern::(?:matches|compile)|kotlin\.text\.Regex::<init>",
        r"java\.util\.regex\.Pattern::(?:compile|<init>)",
        "If the pattern is always the same, compile it once, into a static final field.",
    ),
    Classic(
        r"java\.time\.format\.DateTimeFormatter(?:::ofPattern|Builder::\w+)",
        r"java\.time\.format\.DateTimeFormatter(?:::ofPattern|Builder::\w+)",
        "Build the formatter once, into a static final field. Threads can share it.",
    ),
    Classic(
        r"java\.text\.\w+Format::(?:<init>|get\w*Instance)|java\.text\.MessageFormat::format",
        r"java\.text\.\w+Format::(?:<init>|get\w*Instance)",
        "Build the formatter once and keep it. Threads cannot share it, so give each its own.",
    ),
    Classic(
        r"com\.google\.gson\..*|com\.fasterxml\.jackson\..*|tools\.jackson\..*|com\.squareup\.moshi\..*",
        r"com\.google\.gson\.(?:Gson::<init>|internal\.bind\.ReflectiveTypeAdapterFactory::create)"
        r"|[\w.]+\.databind\.(?:ObjectMapper::<init>|[\w.]+::_createAndCache\w+)"
        r"|com\.squareup\.moshi\.ClassJsonAdapter\$\w*::create",
        "Build the mapper once, into a static final field. It keeps what it has learnt about each class.",
    ),
    Classic(
        r"(?:javax|jakarta)\.xml\.[\w.]+(?:Factory|Context)::new(?:Instance|Factory)",
        r".*::new(?:Instance|Factory)",
        "Look the factory up once, and keep it.",
    ),
    Classic(
        r"java\.lang\.String::format(?:ted)?|java\.io\.Print(?:Stream|Writer)::(?:printf|format)",
        r"java\.util\.Formatter::.*",
        "Join the text with + or a StringBuilder. A format string is parsed again on each call.",
    ),
    Classic(
        r"java\.lang\.(?:StringConcatHelper::\w+|String::concat)",
        r"arraycopy",
        "Each + copies the whole text. If a loop adds to one string, use a StringBuilder.",
    ),
    Classic(
        rf"{_LIST}::(?:contains|indexOf|lastIndexOf|removeAll|retainAll|containsAll)"
        r"|java\.util\.(?:Abstract(?:Collection|Set)::(?:containsAll|removeAll)|ImmutableCollections\$\w*List\w*::\w+)",
        r"java\.util\.[\w.$]*(?:List\w*|Vector)::(?:contains|indexOf\w*|lastIndexOf\w*)",
        "This searches the list from one end on each call. Keep the elements in a HashSet or a HashMap.",
    ),
    Classic(
        r".*",
        r"java\.util\.(?:HashMap|concurrent\.ConcurrentHashMap)\$Tree(?:Node|Bin)::(?:find\w*|putTreeVal)",
        "Many keys share a bucket of this map. Check that their hashCode tells them apart.",
    ),
    Classic(
        r"java\.util\.LinkedList::(?:get|set)",
        r"java\.util\.LinkedList::node",
        "A LinkedList walks to each index. Use an iterator, or an ArrayList.",
    ),
    Classic(
        r"java\.io\.(?:File(?:In|Out)putStream|RandomAccessFile|Data(?:In|Out)putStream)::(?:read|write)\w*",
        _FILE_BYTE,
        "Each byte is a system call. Use a BufferedInputStream or a BufferedOutputStream.",
    ),
    Classic(
        r"java\.io\.(?:File(?:In|Out)putStream|Data(?:In|Out)putStream|PrintStream)::(?:read|write|print)\w*",
        _FILE_BYTES,
        "Each call is a system call. If they are small, use a BufferedInputStream or a BufferedOutputStream.",
    ),
    Classic(
        r"java\.lang\.Class::(?:forName|get(?:Declared)?(?:Method|Field|Constructor)s?)",
        r"java\.lang\.Class::.*",
        "Look the class or its member up once, and keep the result.",
    ),
    Classic(
        r".*(?:Exception|Error|Throwable)::<init>",
        r"java\.lang\.Throwable::fillInStackTrace",
        AVOID_EXCEPTIONS,
    ),
)
_BUFFERED = re.compile(r"java\.io\.Buffered")  # Such I/O has followed the advice already.
# Of the time in question. With less, following the advice would change little.
_WORTH_MENDING = 0.3


def mistake_in(paths: Iterable[tuple[Sequence[Frame], float]], own: OwnCode, whole: float) -> Mistake | None:
    """The heaviest, if it is much of `whole`. The paths of the faster side weigh negative."""
    weights: dict[tuple[Classic, str], float] = defaultdict(float)
    sites: dict[Mistake, float] = defaultdict(float)
    for frames, weight in paths:
        if found := _mistake(frames, own):
            weights[found.classic, found.site.method] += weight
            sites[found] += max(weight, 0)
    worst = max(weights, key=weights.__getitem__, default=None)
    if not worst or weights[worst] < _WORTH_MENDING * whole:
        return None
    return max((each for each in sites if (each.classic, each.site.method) == worst), key=sites.__getitem__)


def _mistake(frames: Sequence[Frame], own: OwnCode) -> Mistake | None:
    """That of the innermost line of own code that makes one."""
    methods = [frame.method for frame in frames]
    if not any(map(_saved_by, methods)):
        return None
    for place in (at for at in reversed(range(1, len(frames))) if own.holds(methods[at - 1])):
        below = methods[place:]
        for classic in _made_by(below[0]):
            work = next((name for name in below if classic in _saved_by(name)), None)
            if work and not any(map(_BUFFERED.match, below)):
                return Mistake(classic, frames[place - 1], below[0], work)
    return None


@lru_cache(maxsize=1 << 14)
def _made_by(call: str) -> tuple[Classic, ...]:
    return tuple(classic for classic in CLASSICS if re.fullmatch(classic.call, call))


@lru_cache(maxsize=1 << 14)
def _saved_by(method: str) -> tuple[Classic, ...]:
    return tuple(classic for classic in CLASSICS if re.fullmatch(classic.work, method))
