"""Tests that a reference is not null."""

from asmview.code.body import WORK
from asmview.compare.ledger import Ledger
from asmview.findings.facts import (
    Answers,
)
from asmview.findings.overhead import overhead


def find(ledger: Ledger) -> Answers:
    return overhead(ledger, "null checks", lambda op: op.effect.zero_test and op.category in WORK)
