"""Sampled addresses of one process, whichever sampler took them."""

from collections import Counter

from msgspec import Struct

from asmview.model.log import Report
from asmview.parse.listing.cells import Cells


class Samples(Struct, frozen=True):
    counts: list[Counter[int]]  # for each event, by address
    totals: list[float]  # for each event, the count that stands for 100%
    taken: int  # of the first event
    latest: dict[int, float]  # for each address in generated code, its last sample's seconds after the start
    modules: Counter[str]  # of the first event
    process: int | None

    def cells(self, address: int | None) -> Cells:
        if address not in self.latest:
            return ()
        return tuple(
            100 * x[address] / total or None for x, total in zip(self.counts, self.totals, strict=True)
        )

    def is_cut(self, report: Report) -> bool:
        return self.taken < (report.samples or 0) - 1

    def share(self, count: float) -> float:
        return 100 * count / self.totals[0]
