"""Tests that an index is inside its array."""

from asmview.code.body import WORK
from asmview.compare.ledger import Ledger
from asmview.findings.facts import (
    Answers,
)
from asmview.findings.overhead import overhead


def find(ledger: Ledger) -> Answers:
    return overhead(
        ledger, "bounds checks", lambda op: op.effect.condition == "unsigned" and op.category in WORK
    )
