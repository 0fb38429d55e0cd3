"""Finds and reads the files of call stacks that JMH's log names."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import webencodings

from asmview.errors import InputError
from asmview.model.stacks import Stacks
from asmview.parse.document import OutlinedText, Selector
from asmview.parse.jmh.drafts import TrialDraft
from asmview.parse.paste.clean import plain
from asmview.parse.stacks.blocks import stacks_blocks
from asmview.parse.stacks.owners import benchmarks_in, is_among
from asmview.parse.stacks.samples import event_in_name
from asmview.parse.stacks.summaries import summary_blocks
from asmview.sources.files import opened, own_name
from asmview.sources.text import JFR_MAGIC, MOST_BYTES, MOST_JVMS
from asmview.text import printable

TEXT_ENDING = ".txt"  # after the name of a .jfr file, for the text that stands in for it
_DRAWINGS = (".html", ".svg")
_JMH_RECORDING = re.compile(r"jfr-(?:cpu|itimer|ctimer|wall|alloc|lock|profile)\.jfr")


class _File(NamedTuple):
    trial: TrialDraft
    path: Path


def read_stack_files(documents: Sequence[OutlinedText], wanted: Selector) -> None:
    """Give each wanted trial the stacks of the files that it names, or the reason why it lacks them."""
    files = []
    for document in documents:
        for trial in (each for each in document.trials if wanted(each.benchmark, each.params)):
            files += [_File(trial, path) for path in _found(trial, document.folders)]
            trial.stack_files = []
    for (trial, path), text in zip(files, _texts(files), strict=True):
        try:
            if text is not None:
                trial.stacks += _stacks_in(printable(str(path)), text, trial.benchmark)
        except InputError as refusal:
            trial.stack_troubles.append(str(refusal))


def with_siblings(documents: list[OutlinedText]) -> list[OutlinedText]:
    """In a folder or gist, a file of stacks joins the log that names it, or the other files of its run."""
    kept, first_of_run = [], None
    trials = [trial for each in documents for trial in each.trials if trial.stack_files]
    for document in documents:
        alone, name = document.trials[0] if document.trials else None, own_name(document.source)
        if not alone or len(document.trials) > 1 or not alone.stacks or alone.benchmark:
            kept.append(document)
            continue
        naming = [
            x for x in trials if name in map(own_name, x.stack_files) and _fits(alone.stacks[0], x.benchmark)
        ]
        is_jmhs = name.count(".") == 1 and (event_in_name(name) or _JMH_RECORDING.fullmatch(name))
        if len(naming) == 1:
            (owner,) = naming
            owner.stack_files = [each for each in owner.stack_files if own_name(each) != name]
            if not (alone.stacks[0].sampler == "summary" and owner.stacks):
                owner.stacks += alone.stacks
        elif is_jmhs and first_of_run:
            first_of_run.stacks += alone.stacks
        else:
            kept.append(document)
            first_of_run = alone if is_jmhs else first_of_run
    return kept


def _found(trial: TrialDraft, folders: Sequence[Path]) -> Iterator[Path]:
    """The files to read. Those that are missing are added to the trial's troubles."""
    names = [name for name in dict.fromkeys(trial.stack_files) if not name.endswith(_DRAWINGS)]
    if trial.stack_files and not names and not trial.stacks:
        trial.stack_troubles.append(
            "async-profiler drew its call stacks, and asmview cannot read a drawing. "
            "Run JMH with -prof async:output=jfr."
        )
    for name in names:
        if name.endswith(".txt") and any(each.sampler == "summary" for each in trial.stacks):
            continue  # The log holds the same text.
        folder, file = _parts(name)[-2:]
        if path := _find(name, folders, is_only_one=not trial.params):
            yield path
        else:
            remedy = (
                "Put that folder beside the report, or name the one that holds it with --saved."
                if folders
                else "Save the report and that folder side by side, and pass the report."
            )
            trial.stack_troubles.append(
                f"{printable(f'{folder}/{file}')} is missing, so the callers are unknown. {remedy}"
            )


def _parts(name: str) -> list[str]:
    return ["", "", *re.split(r"[/\\]", name)]


def _find(name: str, folders: Sequence[Path], is_only_one: bool) -> Path | None:
    """A report can name any path, so only the names of the file and of its benchmark's folder count.

    Outside that folder, nothing tells the files of a benchmark's parameter values apart.
    """
    above, folder, file = _parts(name)[-3:]
    # Each side of a diff may have its own --saved, with the same names in it.
    folders = sorted(folders, key=lambda each: each.name != above)
    is_plain = folder.strip(". ") and not Path(folder).drive
    places = [each / folder for each in folders if is_plain]
    places += [each for each in folders if is_only_one or each.name == folder]
    texts = (TEXT_ENDING, f"{TEXT_ENDING}.gz") if file.endswith(".jfr") else ()
    paths = (place / f"{own_name(file)}{ending}" for place in places for ending in (*texts, "", ".gz"))
    try:
        return next((path for path in paths if path.is_file()), None)
    except OSError:  # such as a name that is too long
        return None


def _texts(files: list[_File]) -> Iterator[str | None]:
    if sum(".jfr" in file.path.name for file in files) < 2:
        yield from map(_text, files)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(MOST_JVMS) as pool:
        yield from pool.map(_text, files)


def _text(file: _File) -> str | None:
    """None for a file that cannot be read. The reason is added to its trial's troubles."""
    with opened(file.path, MOST_BYTES, file.trial.stack_troubles) as content:
        if not content:
            return None
        data = content.read()
    if not data.startswith(JFR_MAGIC):
        return str(webencodings.decode(data, "utf-8")[0])
    from asmview.sources.jfr import recording_text

    try:
        return recording_text(printable(str(file.path)), data)
    except InputError as refusal:
        file.trial.stack_troubles.append(str(refusal))
        return None


def _stacks_in(name: str, text: str, benchmark: str | None) -> list[Stacks]:
    lines = plain(text).split("\n")
    found = [block.stacks for block in stacks_blocks(name, lines) or summary_blocks(name, lines)]
    if not any(each.every_stack for each in found):
        raise InputError(
            f"{name} holds no call stacks. Copy the whole file, or run the benchmark for longer."
        )
    if len(found) > 1:
        raise InputError(f"{name} is not used, because other text stands among its stacks. Pass it alone.")
    if not _fits(found[0], benchmark):
        raise InputError(
            f"{name} is not used, because its stacks are of {min(benchmarks_in(found[0]))}. "
            "Every benchmark's file has the same name, so keep each in the folder that JMH made for it."
        )
    return found


def _fits(stacks: Stacks, benchmark: str | None) -> bool:
    names = benchmarks_in(stacks)
    return not benchmark or not names or is_among(benchmark, names)
