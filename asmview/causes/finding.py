"""A finding: a rule's facts with their price. Its words are made last, and nothing reads them back."""

from functools import cached_property
from itertools import groupby
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from asmview.causes.edits import Edited
from asmview.causes.experiment import Experiment
from asmview.causes.facts import Evidence, Facts, Site, Words
from asmview.causes.samples import is_bound
from asmview.code.reasons import Reason
from asmview.compare.sides import Both, Side
from asmview.profile.advice import advice_from
from asmview.profile.results import Profile
from asmview.profile.statistics import Amount
from asmview.units import NANOSECONDS, duration, figure, listed, percent, sentences

Certainty = Literal["seen", "likely", "proved", "refuted"]
Unpriced = Literal["unmeasured", "noise", "no cause"]
_UNPRICED: dict[Unpriced | None, str] = {
    "noise": "; the difference in cost is inside the sampling error",
    "no cause": ", but this difference cannot be what that time is spent on",
}
_UNPRINTED = "lie where the same methods are not printed in full"
_REST = "That leaves out what the other findings take."
_WHOLE_PATH = 5  # methods, which fit two lines
_NEGLIGIBLE = 1e-4  # of the difference in cost
_OFFSET = 105  # percent of the gap. Up to this, a part over 100 is rounding.
_NOTABLE_TURN = 10  # points of a share


class Finding(Struct, frozen=True, dict=True):
    kind: str
    facts: Facts
    sources: tuple[str, ...]
    cost: float | None = None
    part: float | None = None
    minor: bool = False
    gap_words: str = "the gap"  # what `part` is a part of
    share: float | None = None  # of one run's samples
    experiment: Experiment | None = None
    is_rest: bool = False  # of code in which other findings have their part
    is_cause: bool = True  # Without an established gap it is only a difference.
    profiles: tuple[Profile, ...] = ()  # that advice has to fit: first the one with the cause
    edited: Edited = Edited()

    @cached_property
    def words(self) -> Words:
        return self.facts.words()

    @property
    def routine(self) -> str | None:
        return self.facts.routine

    @property
    def path(self) -> tuple[Site, ...]:
        return self.facts.path

    @property
    def own(self) -> Site | None:
        return self.facts.own_site

    @property
    def changed(self) -> tuple[str, ...]:
        return self.edited.methods

    @property
    def path_words(self) -> str | None:
        """A long path keeps its ends, and the line of own code with what that calls."""
        own = self.path.index(self.own) if self.own in self.path else 0
        kept = {0, own - 1, own, own + 1, len(self.path) - 1}
        words = [
            (f"{x.method}:{x.line}" if x.line else x.method)
            if at in kept or len(self.path) <= _WHOLE_PATH
            else "…"
            for at, x in enumerate(self.path)
        ]
        return " → ".join(word for word, _ in groupby(words)) if self.path[1:] else None

    @property
    def certainty(self) -> Certainty:
        return (self.experiment and self.experiment.verdict) or ("likely" if self.facts.likely else "seen")

    @cached_property
    def advice(self) -> str | None:
        """A cause that an experiment has refuted is none to act on."""
        if not self.is_cause or self.certainty == "refuted" or not self.profiles:
            return None
        return advice_from(self.words.advice, *self.profiles)

    @property
    def outcome(self) -> str | None:
        return self.experiment.outcome if self.experiment else None

    @property
    def next_steps(self) -> list[tuple[str, str]]:
        """Where to look, and what to do there, each with its label."""
        untried = self.experiment.words if self.experiment and not self.outcome else None
        if untried and self.command and (self.cost or self.share):
            untried += " asmview record --prove tries that for you."
        steps = (("Path", self.path_words), ("Advice", self.advice), ("Experiment", untried))
        return [(label, text) for label, text in steps if text]

    @property
    def command(self) -> str | None:
        """That of an experiment which has not settled the matter."""
        return self.experiment.command if self.experiment and not self.experiment.verdict else None

    @property
    def absent(self) -> Side | None:
        return self.facts.absent

    @property
    def reason(self) -> Reason | None:
        return self.facts.refusal.reason if self.facts.refusal else None

    @property
    def detail(self) -> str:
        return self.words.reason

    @property
    def message(self) -> str:
        return sentences(f"{self.words.headline}.", self.detail, "; ".join(self.words.commands))

    @property
    def evidence(self) -> list[Evidence]:
        ordered = sorted(self.words.evidence, key=lambda each: each.side or "")
        return [
            replace(
                x,
                side=x.side if len(self.sources) > 1 else None,
                source=x.source
                or (x.op and x.op.instruction.source)
                or self.sources[-1 if x.side is Side.B else 0],
            )
            for x in ordered
        ]


class RunFinding(Finding, frozen=True, kw_only=True):
    """One of a run alone."""

    time: float | None  # that of its share
    unprinted: float = 0.0  # the share that may hold more of it
    forks: tuple[int, int] = (1, 1)  # in how many it holds, and how many have samples

    @property
    def detail(self) -> str:
        time = f", or {duration(self.time)}/op" if self.time else ""
        price = f"{self.words.subject} has {percent(self.share or 0)} of the samples{time}."
        if is_bound(self.share or 0, self.unprinted):
            price = (
                f"{self.words.subject} has at least {percent(self.share or 0)} of the samples{time}, "
                f"since another {percent(self.unprinted)} {_UNPRINTED}."
            )
        if self.share is None:
            price = f"{self.words.subject} takes {duration(self.time or 0)}/op."
        forks = "This holds in {} of {} forks.".format(*self.forks) if self.forks[0] < self.forks[1] else ""
        site = f"At {self.facts.site}." if self.facts.site else ""
        return sentences(self.words.reason, price, _REST if self.is_rest else None, forks, site)


class PricedFinding(Finding, frozen=True, kw_only=True):
    amounts: Both[Amount]
    unpriced: Unpriced | None  # why it has no cost, if the scores are not the reason
    widened: bool  # to the code around the cause
    unprinted: Both[float] = Both(0.0, 0.0)  # the shares that may hold more of it
    split: Side | None = None  # the side that has several loops for the other's one
    unit: str
    forks: dict[Side, tuple[int, int]]  # on each side: in how many it holds, and how many can tell
    pairs: tuple[int, int] = (1, 1)  # of forks: how many have it, and over how many its figures are a mean

    @property
    def detail(self) -> str:
        some = [f"{k} of {n} forks of {side.letter}" for side, (k, n) in self.forks.items() if k < n]
        forks = f"This holds in {listed(some)}." if some else ""
        if self.pairs[0] < self.pairs[1] and self.unpriced != "unmeasured":
            lacking = f"{self.pairs[1] - self.pairs[0]} of {self.pairs[1]} pairs of forks"
            forks = sentences(forks, f"The figures are means, with zero for the {lacking} without it.")
        site = f"At {self.facts.site}." if self.facts.site else ""
        if not site and (own := self.facts.own_site) and own.line:
            site = f"Your code gets there at {own}."
        # What a cause would mean is left unsaid where it explains little or nothing. The JIT's reason is a
        # fact.
        has_reason = not self.minor and (self.is_cause or self.facts.refusal)
        return sentences(
            self.words.reason if has_reason else None,
            self._price(),
            self._limits(),
            forks,
            site,
            self.edited.words,
        )

    @property
    def summary(self) -> str:
        """The one line of a minor finding."""
        if self.part is None:
            return f"{self.words.headline}."
        size = "under 1%" if abs(self.part) < 1 else f"{abs(self.part):,.0f}%"
        part = f"{size} {'against' if self.part < 0 else 'of'} {self.gap_words}"
        return f"{self.words.headline} ({part}{', in the printed code' if any(self._bounds) else ''})."

    @property
    def _bounds(self) -> Both[bool]:
        """On each side, whether its figure is only the least that it can be."""
        most = max(each.share or 0 for each in self.amounts)
        return self.unprinted.map(lambda share: is_bound(most, share) and self.unpriced != "unmeasured")

    def _limits(self) -> str:
        limits = [_REST] if self.is_rest else []
        if self.split:
            limits.append(f"{self.split.letter} does this work in several loops, which are taken together.")
        if shares := [f"{percent(self.unprinted.of(x))} of {x.letter}'s" for x in Side if self._bounds.of(x)]:
            limits.append(f"Another {listed(shares)} samples {_UNPRINTED}.")
        return sentences(*limits)

    def _price(self) -> str:
        cost, part, (a, b) = self.cost, self.part, self.amounts.map(lambda each: each.share or 0)
        subject = "With the code around it, that" if self.widened else self.words.subject
        if self.unpriced == "unmeasured":
            return "What that costs is unknown without the samples of single instructions."
        least = self._bounds.map(lambda is_least: "at least " if is_least else "")
        if cost is None:
            why = _UNPRICED.get(self.unpriced, "")
            shares = f"{least.a}{percent(a)} of the samples in A and {least.b}{percent(b)} in B"
            return f"{subject} has {shares}{why}."
        # Beside the larger cost, one below its last digit is nothing.
        costs = (x.cost if x.cost and x.cost >= abs(cost) * _NEGLIGIBLE else 0 for x in self.amounts)
        before, after = (figure(each / NANOSECONDS[self.unit]) for each in costs)
        words = f"{duration(abs(cost), self.unit)}/op {'more' if cost > 0 else 'less'} in B"
        words += f"{' in the printed code' if any(least) else ''} ({least.a}{before} → {least.b}{after})"
        if part is not None and part < 0:
            words += f", which runs against {self.gap_words}"
        elif part is not None:
            words += (f", {part:,.0f}%" if part >= 1 else ", under 1%") + f" of {self.gap_words}"
            words += " (other costs offset it)" if part > _OFFSET else ""
        if (b - a) * cost < 0 and min(abs(b - a), 100 - max(a, b)) >= _NOTABLE_TURN:
            turn = "rises" if cost < 0 else "falls"
            words += f", although its share {turn} from {a:.0f}% to {b:.0f}%"
        return f"{subject} costs {words}."
