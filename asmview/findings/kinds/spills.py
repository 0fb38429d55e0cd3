"""Values that are kept on the stack for want of registers."""

from asmview.compare.ledger import Ledger
from asmview.findings.facts import (
    Answers,
)
from asmview.findings.overhead import overhead


def find(ledger: Ledger) -> Answers:
    return overhead(ledger, "spills", least=5)
