"""The code that tells the GC of a stored or loaded reference."""

from asmview.compare.ledger import Ledger
from asmview.findings.facts import (
    Answers,
)
from asmview.findings.overhead import overhead


def find(ledger: Ledger) -> Answers:
    return overhead(ledger, "GC barriers")
