"""Tests of an object's class."""

from asmview.code.sequences import loads_class
from asmview.compare.ledger import Ledger
from asmview.findings.facts import (
    Answers,
)
from asmview.findings.overhead import overhead


def find(ledger: Ledger) -> Answers:
    return overhead(ledger, "type checks", loads_class)
