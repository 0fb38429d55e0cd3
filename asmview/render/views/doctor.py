"""The document of `doctor`."""

from asmview.record.checks import Check
from asmview.render.document import (
    Block,
    Cell,
    Column,
    Command,
    Document,
    Heading,
    Paragraph,
    Section,
    Table,
    Tone,
)

_TONES: dict[str, Tone] = {"ok": "good", "limited": "warning", "missing": "bad"}
_VERDICTS = {"ok": "ready to record", "limited": "can record, with limits", "missing": "cannot record yet"}


def doctor_document(checks: list[Check]) -> Document:
    rows = [
        [Cell(check.status, _TONES[check.status]), Cell(check.name), Cell(check.found)] for check in checks
    ]
    blocks: list[Block] = [Table([Column(), Column(), Column()], rows)]
    gaps = [check for check in checks if check.status != "ok"]
    for check in gaps:
        blocks += [Heading(check.name), Paragraph(check.lost, "lost"), Command("mend", check.remedy)]
    lacks_java = any((check.name, check.status) == ("Java", "missing") for check in checks)
    worst = "missing" if lacks_java else "limited" if gaps else "ok"
    return Document(
        "doctor", [Section("This machine", _VERDICTS[worst], _TONES[worst], blocks=blocks)], set()
    )
