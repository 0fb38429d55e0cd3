"""The samples of one report, from the text of perf script that JMH saved."""

import re
from collections import Counter

from asmview.model.log import Report
from asmview.parse.jitlog.samples import Samples

#  2343.351069: cpu-clock:      7f8d28ef8718 [unknown] (/tmp/perf-4967.map)
# Symbols and paths can both hold parentheses. Like JMH, this takes the library from the last " (".
_SAMPLE = re.compile(
    rb"^ *+([0-9]{1,12}[.,][0-9]++): ++(\S+): ++([0-9a-f]{1,16})(?= )(?>[^\n]* \()([^\n]*)\)\r?$", re.M
)
_GENERATED = re.compile(r"perf-([0-9]++)\.map|anon|\[unknown\]|\[JIT\].*")


def samples_of(data: bytes, report: Report) -> Samples | None:
    """JMH counts the file's first line, and then all from the end of the warm-up to the report's number."""
    events = [column.event.partition(":")[0] for column in report.columns]
    counts: list[Counter[int]] = [Counter() for _ in events]
    taken, latest, start = [0] * len(events), {}, None
    modules: Counter[str] = Counter()
    places: dict[bytes, int | None] = {}
    names: dict[bytes, tuple[str, re.Match[str] | None]] = {}
    for stamp, event, printed, path in _SAMPLE.findall(data):
        seconds = float(stamp.replace(b",", b"."))
        if start is not None and seconds - start < (report.skipped or 0):
            continue
        start = seconds if start is None else start
        if event not in places:
            name = event.decode(errors="replace").partition(":")[0]
            places[event] = events.index(name) if name in events else None
        if (place := places[event]) is None or taken[place] >= report.columns[place].samples:
            continue
        if path not in names:
            module = path.decode(errors="replace").rpartition("/")[2].replace("(", "").replace(")", "")
            names[path] = module, _GENERATED.fullmatch(module)
        (module, is_generated), address = names[path], int(printed, 16)
        taken[place] += 1
        if place == 0:
            modules[module] += 1
        if is_generated:
            counts[place][address] += 1
            latest[address] = seconds - start
    processes = (int(found[1][:9]) for _, found in names.values() if found and found[1])
    totals = [float(max(count, 1)) for count in taken]
    if not any(taken[:1]):
        return None
    return Samples(counts, totals, taken[0], latest, modules, next(processes, None))
