"""Words and blocks that several views share."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from asmview.compare.sides import Both, Side
from asmview.isa.syntax import Syntax, syntax_among
from asmview.model.log import Trial
from asmview.profile.breakdown import By
from asmview.profile.costs import time_of
from asmview.profile.flat import is_flat
from asmview.profile.measurement import Measurement
from asmview.render.document import Block, Cell, Elastic, Paragraph, Rank
from asmview.units import NANOSECONDS, counted, duration, figure, percent, sentences, time_unit

NO_SOURCE = "--source has no file for any of these classes."
NOISE = "A difference in parentheses is inside the sampling error."
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
SourceLine = Callable[[str, int | None], str | None]

WORTH_A_ROW = 0.5  # percent of the samples; below it, rows are many and mostly sampling error
SMALLEST_SHOWN = 0.05  # percent of the samples; less would print as 0.0
MOST_SOURCE_LINES = 25  # rows of a table by line, which fill a screen
MOST_NAMES = 8  # in a sentence, before the others are only counted


class ViewOptions(Struct, frozen=True):
    by: By | None = None
    routine: str | None = None
    asm: bool = False
    full: bool = False  # Nothing is folded in a listing.
    syntax: Syntax | None = None
    sources: tuple[SourceLine, ...] = ()  # one for all runs, or one for each
    selected: bool = False  # The user has picked benchmarks, so each is shown in full.
    page: bool = False  # Everything is shown, since a page can fold it away.
    excerpts: bool = False  # The lines around each piece of evidence are shown.
    details: bool = False

    @property
    def is_brief(self) -> bool:
        """Whether a benchmark has to fit one screen. It need not if the user has asked for more."""
        return not (self.details or self.page or self.asm or self.by or self.routine or self.sources)

    def source_of(self, run: int) -> SourceLine | None:
        """Runs are counted from 0."""
        return self.sources[run if len(self.sources) > 1 else 0] if self.sources else None

    def source_on(self, side: Side) -> SourceLine | None:
        return Both(self.source_of(0), self.source_of(1)).of(side)

    def in_syntax_of(self, measurements: Iterable[Measurement]) -> "ViewOptions":
        """Unless the user has chosen one, that of the first listing."""
        bodies = (body for each in measurements for fork in each.sampled for body in fork.bodies)
        return replace(
            self, syntax=self.syntax or syntax_among(x.instruction for body in bodies for x in body.ops)
        )

    def of_runs(self, positions: Iterable[int]) -> "ViewOptions":
        sources = (self.source_of(position - 1) for position in positions)
        return replace(self, sources=tuple(filter(None, sources)))


def shared_class(benchmarks: Iterable[str | None]) -> str:
    """The class that all of these are in, with its dot, so that a table need not repeat it."""
    classes = {(benchmark or "").rpartition(".")[0] for benchmark in benchmarks}
    return f"{min(classes)}." if len(classes) == 1 and all(classes) else ""


def suite_title(count: int, holder: str) -> str:
    return counted(count, "benchmark") + (f" of {holder.split('.')[-2]}" if holder else "")


def varying_params(trials: Sequence[Trial]) -> list[str]:
    """A parameter with one value throughout tells no rows apart."""
    names = dict.fromkeys(name for trial in trials for name in trial.params)
    return [
        name for name in names if len({trial.params[name] for trial in trials if name in trial.params}) > 1
    ]


def params_cell(params: dict[str, str], names: list[str]) -> Cell:
    return Cell(" ".join(f"{name}={params[name]}" for name in names if name in params))


def jvm_of(trial: Trial) -> str:
    """JDK 17.0.18 of "JDK 17.0.18-internal, OpenJDK 64-Bit Server VM, …", and the VM where it is another."""
    version, *others = (trial.setup.jvm or "").split(", ")
    vendor = next((name for name in ("Zing", "OpenJ9") if any(name in part for part in others)), "")
    return f"{version.removesuffix('-internal')} {vendor}".strip()


def score_of(trial: Trial, unit: str | None = None, has_error: bool = True) -> str:
    score, time = trial.score, time_of(trial)
    if not score:
        return "failed" if trial.failure else "no score"
    scale, printed = 1.0, score.unit.replace("us", "µs")
    if score.approximate:  # JMH gives only the order of magnitude.
        return f"≈ {score.value:g} {printed}"
    if time and score.unit.endswith("/op"):
        unit = unit or time_unit(time.value)
        scale, printed = time.value / score.value / NANOSECONDS[unit], f"{unit}/op"
    error = score.error if has_error else None
    figures = with_error(score.value * scale, error and error * scale)
    if score.is_coarse:
        figures = " ± ".join(f"{each * scale:g}" for each in (score.value, error) if each is not None)
    return f"{figures} {printed}"


def time_beside(trial: Trial, unit: str | None = None) -> str:
    """The time per operation, where the score is a throughput."""
    time = time_of(trial)
    return (
        f"= {duration(time.value, unit)}/op"
        if time and trial.score and not trial.score.unit.endswith("/op")
        else ""
    )


def share_cell(share: float | None) -> Cell:
    return Cell("" if share is None else percent(share), value=share)


def bar_cell(share: float | None) -> Cell:
    return Cell("", value=share)


def error_cell(error: float | None) -> Cell:
    return Cell(f"±{error:.1f}" if error and error >= SMALLEST_SHOWN else "", "dim")


def cost_cell(cost: float | None, unit: str, signed: bool = False) -> Cell:
    if cost is None:
        return Cell("")
    amount = cost / NANOSECONDS[unit]
    text = (
        figure(amount, signed) if abs(amount) >= 0.1 or not amount else f"{amount:{'+' if signed else ''}.3f}"
    )
    return Cell(text.replace("-", "−"), value=cost)


def delta_cell(delta: float | None, within_noise: bool, unit: str) -> Cell:
    cell = cost_cell(delta, unit, signed=True)
    if not delta:
        return cell
    if within_noise:
        return replace(cell, text=f"({cell.text})", tone="dim")
    return replace(cell, tone="good" if delta < 0 else "bad")


def place_name(method: str, line: int | None) -> str:
    return f"{method}:{line}" if line else method


def line_cell(method: str, line: int | None) -> Cell:
    return Cell(place_name(method, line), selects=[("line", method, line)])


def name_cell(name: str, indent: int = 0) -> Cell:
    """For a row with a routine's own share, without what is inlined into it."""
    return Cell(name, selects=[("own", name)], indent=indent)


def notes(texts: Iterable[str], label: str = "note") -> list[Paragraph]:
    return [Paragraph(text, label, "dim") for text in texts]


def warning(message: str, label: str) -> Elastic:
    """Its first sentence says what is wrong, so a screen always has that."""
    first, whole = (Paragraph(text, label, "warning") for text in (_SENTENCE_END.split(message)[0], message))
    return Elastic("remedies", [whole], [(Rank.ALWAYS, [first]), (Rank.REMEDY, [whole])])


def optional_notes(paragraphs: Iterable[Paragraph]) -> list[Block]:
    """A screen has those that fit."""
    return [Elastic("notes", [each], [(Rank.REMEDY, [each])]) for each in paragraphs]


def unknown_callers(*sides: Measurement) -> Iterator[Paragraph]:
    """For a flat profile without call stacks."""
    if flat := [x for x in sides if not x.traced and is_flat(x.routines.values())]:
        count = max(sum(1 for x in side.routines.values() if x.share and not x.background) for side in flat)
        record = "" if any(side.trial.recording for side in flat) else "use asmview record, or "
        yield Paragraph(
            f"The time is spread over {count:,} routines, whose callers are unknown. To see which of your "
            f"lines they work for, {record}run JMH with -prof async:output=jfr or -prof jfr.",
            "flat profile",
        )


def aside(texts: Iterable[str], label: str = "") -> Iterator[Paragraph]:
    """A dim paragraph, unless all the sentences are empty."""
    if text := sentences(*texts):
        yield Paragraph(text, label, "dim")


def unread_blocks(measurements: Iterable[Measurement]) -> list[Paragraph]:
    """An overview only marks other problems, but these are about results that it lacks."""
    return [
        Paragraph(message, f"{code} in {each.trial.source}", "warning")
        for each in measurements
        for code, message in each.problems
        if each.trial.unread and code == "unread-lines"
    ]


def with_error(value: float, error: float | None) -> str:
    """Both with the same decimals: up to two more than usual, where the error needs them."""
    if error is None or "e" in figure(value):
        return figure(value) + ("" if error is None else f" ± {error:.2g}")
    usual = len(figure(value).partition(".")[2])
    decimals = next((count for count in (usual, usual + 1) if round(error, count)), usual + 2)
    return f"{value:,.{decimals}f} ± {error:,.{decimals}f}"
