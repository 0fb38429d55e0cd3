"""One cause in several places, each of which is too small to lead."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from asmview.causes.case import Case
from asmview.causes.facts import Answers, Facts, Found, Remedy, Words
from asmview.causes.samples import Widened, core_of, either
from asmview.compare.location import LEAST_PART
from asmview.units import counted, sentences

_MOST_CITED = 3  # of the further places


class Several(Facts, frozen=True):
    parts: list[Facts]  # the largest first

    def words(self) -> Words:
        first, *others = (each.words() for each in self.parts)
        cited = [x for each in others[:_MOST_CITED] for x in each.evidence if x.side is self.side]
        return replace(
            first,
            headline=f"{first.headline}, with the like in {counted(len(others), 'more place')}",
            evidence=[*first.evidence, *cited],
            subject="That",
            reason=sentences(first.reason, f"The cost is the sum over the {len(self.parts)} places."),
        )

    def remedies(self) -> Iterator[Remedy]:
        return self.parts[0].remedies()


def summed(find: Callable[[Case], Answers]) -> Callable[[Case], Answers]:
    """The same rule, whose trifles of one sort become one finding if that can lead."""

    def find_sums(case: Case) -> Answers:
        trifles: dict[type[Facts], list[Found]] = defaultdict(list)
        for answer in find(case):
            if isinstance(answer, Found) and 0 < _part(case, answer) < LEAST_PART:
                trifles[type(answer.facts)].append(answer)
            else:
                yield answer
        for group in trifles.values():
            whole = _joined(sorted(group, key=lambda each: -_part(case, each)))
            yield from [whole] if len(group) > 1 and _part(case, whole) >= LEAST_PART else group

    return find_sums


def _part(case: Case, found: Found) -> float:
    """Of the gap, or 0 where it explains none."""
    slower = case.from_slower
    if (
        not slower
        or not slower.own.gap
        or not slower.own.is_priced
        or found.facts.side is not slower.own.side
    ):
        return 0
    return slower.excess(found.samples) / slower.own.gap if found.explains and found.priced else 0


def _joined(group: list[Found]) -> Found:
    first, tests = group[0].facts, [each.samples for each in group]
    likely = any(each.facts.likely for each in group)
    facts = Several(
        first.side,
        first.routine,
        [x.facts for x in group],
        site=first.site,
        likely=likely,
        absent=first.absent,
    )
    test, core = either(*tests), either(*(each.core or core_of(each.samples) for each in group))
    return Found(
        facts, Widened(test, core) if any(isinstance(x, Widened) for x in tests) else test, core=core
    )
