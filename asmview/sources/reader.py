"""A source to the documents in it. Only links that the user gave or pasted are followed."""

import math
import os
import re
import shlex
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from asmview.errors import InputError, UsageError
from asmview.parse.document import OutlinedText, open_document
from asmview.parse.jmh.drafts import TrialDraft
from asmview.parse.jmh.names import same_benchmark
from asmview.parse.jmh.unwanted import Named
from asmview.sources.folders import is_saved_file, is_stack_file, reports_in, saved_folder
from asmview.sources.links import Gist, Link, link_of, links_in
from asmview.sources.stacks import with_siblings
from asmview.sources.text import MOST_JVMS, Text, read_file, read_stdin
from asmview.text import printable

if TYPE_CHECKING:
    import httpx

    from asmview.sources.gists import Gists

_README = re.compile(r"[\W\d_]*readme.*", re.I)
MOST_LINKS = 8  # so that a pasted page does not set off a crawl
_STDIN = 0  # its file descriptor
_ROUNDING = 0.00051  # of a score, which a log prints with three decimals
FETCHED, NOTE = "Fetched", "note:"  # how the steps begin that are worth keeping
Progress = Callable[[str], None]


class Reader(ExitStack):
    def __init__(self, progress: Progress, wanted: Named, saved: Sequence[Path] = ()) -> None:
        super().__init__()
        self._progress, self._wanted, self._saved = progress, wanted, tuple(saved)
        self._fetched: dict[Gist | str, list[OutlinedText]] = {}
        self._stdin_is_read = False
        self._started: dict[str, Callable[[], Text]] = {}

    def read(self, sources: Sequence[str]) -> list[list[OutlinedText]]:
        """The documents of each source. A paste counts as one source for each link in it."""
        links = list(map(link_of, sources))
        _check_count(list(filter(None, links)))
        self._start_recordings([x for x, link in zip(sources, links, strict=True) if not link])
        groups = []
        for source, link in zip(sources, links, strict=True):
            if source == "-":
                groups += self._paste()
            else:
                groups.append(self._fetch(link) if link else self._local(source))
        return groups

    def _start_recordings(self, paths: list[str]) -> None:
        """Each .jfr file takes a JVM of its own, so they can be read at the same time."""
        if len(recordings := [path for path in paths if path.endswith(".jfr")]) > 1:
            from concurrent.futures import ThreadPoolExecutor

            pool = self.enter_context(ThreadPoolExecutor(MOST_JVMS))
            self._started = {path: pool.submit(read_file, path).result for path in recordings}

    def _local(self, source: str) -> list[OutlinedText]:
        if not os.path.isdir(source):  # noqa: PTH112
            text = self._started[source]() if source in self._started else read_file(source)
            return [self._beside(self._report(text), Path(source))]
        documents = []
        for path in reports_in(Path(source)):
            try:
                documents.append(self._beside(self._open(read_file(str(path))), path))
            except InputError as refusal:
                self._progress(f"{NOTE} skipped {refusal}")
        return self._reports_among(
            documents, printable(source), "Name a report, or the folder that holds it."
        )

    def _beside(self, document: OutlinedText, path: Path) -> OutlinedText:
        return replace(document, folders=(*self._saved, saved_folder(path), path.parent))

    def _paste(self) -> list[list[OutlinedText]]:
        if self._stdin_is_read:
            raise UsageError(
                "standard input can be read only once. To compare two runs in one paste: asmview diff -"
            )
        self._stdin_is_read = True
        text = read_stdin()
        document = self._open(text)
        links = links_in("\n".join(document.lines))
        # Talk about two gists often quotes a few lines of them. A log with its header is no such quotation.
        quotation = sum(link.on_github for link in links) > 1 and not any(
            trial.settings for trial in document.trials
        )
        if not links or not (document.empty or quotation):
            return [[replace(_not_empty(document), folders=self._saved)]]
        _check_count(links)
        return [self._fetch(link) for link in links]

    def _fetch(self, link: Link) -> list[OutlinedText]:
        if link.target not in self._fetched:
            self._progress(f"Fetching {_name(link)}")
            if isinstance(link.target, Gist):
                self._fetched[link.target] = self._gist(link.target)
            else:
                from asmview.sources.web import fetch_text

                self._fetched[link.target] = [
                    self._report(fetch_text(self._client, _name(link), link.target))
                ]
            self._progress(f"{FETCHED} {_name(link)}")
        return self._fetched[link.target]

    def _gist(self, gist: Gist) -> list[OutlinedText]:
        texts, refusals = self._gists.texts(gist)
        documents = [document for document in map(self._open, texts) if not document.empty]
        if refusals and not documents:
            raise refusals[0]
        for refusal in refusals:
            self._progress(f"{NOTE} skipped {refusal}")
        return self._reports_among(documents, f"gist {gist.id}", "Check the link.")

    def _reports_among(self, documents: list[OutlinedText], name: str, remedy: str) -> list[OutlinedText]:
        documents = [each for each in documents if not each.empty]
        if not documents:
            raise InputError(f"{name}: it holds no JMH log, perfasm report or perf stat output. {remedy}")
        readmes = [each for each in documents if _README.fullmatch(re.split(r"[/\\]", each.source)[-1])]
        if len(readmes) < len(documents):
            for each in readmes:
                self._progress(f"{NOTE} skipped {each.source}, since a README mostly quotes the reports.")
                documents.remove(each)
        return _without_repeats(with_siblings(documents))

    def _report(self, text: Text) -> OutlinedText:
        return _not_empty(self._open(text))

    def _open(self, text: Text) -> OutlinedText:
        self._progress(f"Reading {text.name}")
        return open_document(*text, self._wanted)

    @cached_property
    def _client(self) -> "httpx.Client":
        from asmview.sources.web import open_client  # httpx is slow to import, and files do not need it.

        return self.enter_context(open_client())

    @cached_property
    def _gists(self) -> "Gists":
        from asmview.sources.gists import Gists

        return Gists(self._client)


def is_input(file: Path, sources: Sequence[str], saved: Sequence[Path]) -> bool:
    """Whether these sources lead to a file: by any of its names, through a folder, or as a saved file."""
    paths = [Path(source) for source in sources if source != "-"]
    reports = [each for path in paths if os.path.isdir(path) for each in reports_in(path)]  # noqa: PTH112
    if any(_is_same(file, each) for each in paths) or ("-" in sources and _is_same(file, _STDIN)):
        return True
    with suppress(InputError, OSError):
        if any(_is_same(file, each) for each in reports):
            return is_stack_file(file) or not open_document(*read_file(str(file))).empty
        searched = [*saved, *(x for path in [*paths, *reports] for x in (path.parent, saved_folder(path)))]
        real = file.resolve()
        if is_stack_file(real):  # It lies in the folder of its benchmark, or has been taken out of that.
            return real.exists() and any(_is_same(x, each) for x in real.parents[:2] for each in searched)
        return is_saved_file(file) and any(_is_same(real.parent, each) for each in searched)
    return False


def _is_same(file: Path, other: Path | int) -> bool:
    try:
        return os.path.samestat(file.stat(), os.stat(other))  # noqa: PTH116
    except (OSError, ValueError):
        return False


def _without_repeats(documents: list[OutlinedText]) -> list[OutlinedText]:
    """Less the bare scores that a profiled log gives too, as the file of -rf does for its own run."""
    profiled = [trial for each in documents if each.profiled for trial in each.trials]

    def is_new(trial: TrialDraft) -> bool:
        return not any(_is_same_result(trial, other) for other in profiled)

    kept = (x if x.profiled else replace(x, trials=list(filter(is_new, x.trials))) for x in documents)
    return [each for each in kept if not each.empty]


def _is_same_result(one: TrialDraft, other: TrialDraft) -> bool:
    return (
        one.score is not None
        and other.score is not None
        and math.isclose(one.score.value, other.score.value, abs_tol=_ROUNDING)
        and same_benchmark(one.benchmark or "", other.benchmark or "")
    )


def _check_count(links: list[Link]) -> None:
    if len(links) > MOST_LINKS:
        raise InputError(
            f"there are {len(links)} links, and the limit is {MOST_LINKS}. Pass the ones you want."
        )


def _not_empty(document: OutlinedText) -> OutlinedText:
    if not document.empty:
        return document
    name, text = document.source, "\n".join(document.lines)
    if not text.strip():
        raise InputError(f"{name}: empty. Save JMH's output there, run with -prof perfasm.")
    if document.unread:
        line, why = document.unread[0]
        raise InputError(
            f"{name}: line {line} looks like a result, but {why}. Pass JMH's own table, with its heading."
        )
    if "# Benchmark:" in text or "# JMH version" in text:
        raise InputError(
            f"{name}: a JMH log that ends before its first result. Let the run finish, and save all of it."
        )
    if links := links_in(text)[:2]:
        command = shlex.join(["asmview", *(link.written for link in links)])
        raise InputError(
            f"{name}: links, but no report. Links inside a text are not followed; to fetch them: {command}"
        )
    raise InputError(
        f"{name}: no JMH log, perfasm report or perf stat output in it. Run JMH with -prof perfasm."
    )


def _name(link: Link) -> str:
    """A link without the password or the signed query that it may carry."""
    scheme, _, rest = link.written.partition("?")[0].partition("://")
    host, slash, path = rest.partition("/")
    return printable(f"{scheme}://{host.rpartition('@')[2]}{slash}{path}" if rest else scheme)
