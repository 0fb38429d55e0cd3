"""The description of a profile's hottest loop, with the samples on its slow instructions."""

from collections import defaultdict

from msgspec import Struct

from asmview.code.body import Op
from asmview.code.description import FEATURES
from asmview.code.names import is_harness
from asmview.code.trips import Dependence
from asmview.profile.heat import heat
from asmview.profile.results import Profile


class HottestLoop(Struct, frozen=True):
    method: str
    source_line: int | None
    share: float
    elements: int | None
    unit: str
    shortest: int | None
    longest: int | None
    counts: dict[str, int]  # on all the paths that run
    chain: int | None
    through: list[Dependence]
    slow: dict[str, float]
    methods: list[str]


def hottest_loop(profile: Profile) -> HottestLoop | None:
    if not profile.places:
        return None
    place = profile.places[0]
    description = place.description
    ops, chain = description.ops, description.chain
    slow: dict[str, list[Op]] = defaultdict(list)
    for op in (op for op in ops if op.effect.slow):
        slow[op.effect.op].append(op)
    shortest, longest = description.lengths or (None, None)
    return HottestLoop(
        *(
            place.method or "",
            place.line,
            place.share,
            description.elements,
            description.unit,
            shortest,
            longest,
        ),
        counts={name: len(description.having(name)) for name in FEATURES},
        chain=len(chain.steps) if chain else None,
        through=sorted({link for _, link in chain.links}) if chain else [],
        slow={name: heat(profile.with_skid(own)) for name, own in slow.items()},
        methods=sorted({name for op in ops for name in op.stack if not is_harness(name)}),
    )
