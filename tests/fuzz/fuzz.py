"""Fuzzes reading, analysis, comparison and output with atheris. `make fuzz` runs it for half an hour."""

import gzip
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1]))

with atheris.instrument_imports(include=["asmview"]):
    from support import SAVED, analysis_of, every_output, terminal_text, text_of

    from asmview import AsmviewError, api
    from asmview.sources.links import links_in

    # The first use of each imports the rest of asmview, which has to be instrumented too.
    OTHERS = [
        analysis_of(text_of(name))
        for name in ("xctraceasm-decimal-comma-few-samples.txt", "walk.huge-pages.txt")
    ]
    STACKS = analysis_of(text_of("recording-stacks.txt"))
    PRICES = api.load([str(SAVED / "prices.txt")])
    list(every_output(PRICES, PRICES))

FOLDER = tempfile.TemporaryDirectory()
REPORT = Path(FOLDER.name) / "report.txt"
REPORT.write_bytes((SAVED / "prices.txt").read_bytes())
FILES = {path.stem: gzip.decompress(path.read_bytes()) for path in sorted((SAVED / "prices.saved").iterdir())}


def try_text(data):
    text = data.decode(errors="replace")
    links_in(text)
    analysis = analysis_of(text)
    if any(profile.paths for profile in analysis.profiles):
        list(every_output(analysis, STACKS))
    elif analysis.runs:
        list(every_output(analysis, OTHERS[bool(analysis.counters)]))
    if len(analysis.runs) > 2:
        terminal_text(api.diff_runs([analysis]))


def try_saved_files(data):
    """The rest of the input replaces a piece of a real file, since random ones belong to no report."""
    source = atheris.FuzzedDataProvider(data)
    damaged = source.PickValueInList(list(FILES))
    start, length = source.ConsumeIntInRange(0, len(FILES[damaged])), source.ConsumeIntInRange(0, 200)
    for name, content in FILES.items():
        if name == damaged:
            content = content[:start] + source.ConsumeBytes(200) + content[start + length :]
        REPORT.with_name(name).write_bytes(content)
    terminal_text(api.load([str(REPORT)]), asm=True)


def try_input(data):
    with suppress(AsmviewError):
        (try_saved_files if data[:1] == b"\0" else try_text)(data)


if __name__ == "__main__":
    atheris.Setup(sys.argv, try_input)
    atheris.Fuzz()
