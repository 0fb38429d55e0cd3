"""Fuzzes reading, analysis, comparison and output with atheris. `make fuzz` runs it for half an hour."""

import sys
from contextlib import suppress
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1]))

with atheris.instrument_imports(include=["asmview"]):
    from support import analysis_of, every_output, text_of

    from asmview import AsmviewError
    from asmview.sources.links import links_in

OTHERS = [
    analysis_of(text_of(name)) for name in ("xctraceasm-decimal-comma-few-samples.txt", "walk.huge-pages.txt")
]


def try_input(data):
    text = data.decode(errors="replace")
    links_in(text)
    with suppress(AsmviewError):
        analysis = analysis_of(text)
        if analysis.runs:
            list(every_output(analysis, OTHERS[bool(analysis.counters)]))


if __name__ == "__main__":
    atheris.Setup(sys.argv, try_input)
    atheris.Fuzz()
