"""The file of -rf and -rff, for forks that ran in separate JMH processes."""

import csv
import io
import json
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from asmview.errors import RecordError
from asmview.profile.statistics import jmh_error
from asmview.record.arguments import Arguments

Json = dict[str, Any]
_FORMATS = ("json", "csv", "scsv", "text", "latex")
_COLUMNS = ("Benchmark", "Mode", "Threads", "Samples", "Score", "Score Error (99.9%)", "Unit")
_TEX = str.maketrans({sign: f"\\{sign}" for sign in "&%$#_{}"})


class ResultFile(NamedTuple):
    path: Path
    format: str

    def write(self, forks: Iterable[Json]) -> None:
        """`forks` are the entries of the JSON files that JMH wrote."""
        groups: dict[str, list[Json]] = defaultdict(list)
        for fork in forks:
            groups[repr([fork["benchmark"], fork["mode"], fork.get("params")])].append(fork)
        results = [_result(group) for group in groups.values()]
        try:
            self.path.write_text(_formatted(results, self.format), encoding="utf-8", newline="")
        except OSError as error:
            raise RecordError(f"cannot write {self.path}: {error.strerror}.") from None


def result_file_of(args: Arguments) -> ResultFile | None:
    formats, names = args.values("-rf"), args.values("-rff")
    kind = formats[0].lower() if formats else "csv"
    if kind not in _FORMATS:
        raise RecordError(f"-rf {formats[0]}: no such format. Use one of {', '.join(_FORMATS)}.")
    return ResultFile(Path(names[0] if names else f"jmh-result.{kind}"), kind) if formats or names else None


def _result(forks: Sequence[Json]) -> Json:
    secondary: dict[str, list[Json]] = defaultdict(list)
    for fork in forks:
        for label, metric in fork["secondaryMetrics"].items():
            secondary[label].append(metric)
    return forks[0] | {
        "forks": len(forks),
        "primaryMetric": _metric([fork["primaryMetric"] for fork in forks]),
        "secondaryMetrics": {label: _metric(own) for label, own in secondary.items()},
    }


def _metric(forks: Sequence[Json]) -> Json:
    key = "rawDataHistogram" if "rawDataHistogram" in forks[0] else "rawData"
    metric = forks[0] | {key: [each for fork in forks for each in fork[key]]}
    values, scores = _values(metric), [float(fork["score"]) for fork in forks]
    if len(forks) == 1 or not values or any(map(math.isnan, [*scores, *values])):
        return metric
    is_total = any(map(_is_total, forks))
    score, error = (sum(scores), None) if is_total else (fmean(scores), jmh_error(values))
    ordered = sorted(values)
    return metric | {
        "score": score,
        "scoreError": "NaN" if error is None else error,
        "scoreConfidence": ["NaN", "NaN"] if error is None else [score - error, score + error],
        "scorePercentiles": {rank: _percentile(ordered, float(rank)) for rank in metric["scorePercentiles"]},
    }


def _values(metric: Json) -> list[float]:
    """Those of all iterations, or in sample mode of all samples."""
    bins = (each for fork in metric.get("rawDataHistogram", ()) for iteration in fork for each in iteration)
    samples = [float(value) for value, count in bins for _ in range(count)]
    return samples or [float(value) for fork in metric.get("rawData", ()) for value in fork]


def _is_total(metric: Json) -> bool:
    """JMH adds some results up, such as the number of collections, and gives them an interval of no width."""
    return bool(metric["scoreError"] == "NaN" and metric["scoreConfidence"] == [metric["score"]] * 2) and (
        math.isclose(sum(_values(metric)), metric["score"])
    )


def _percentile(ordered: Sequence[float], percent: float) -> float:
    """As JMH estimates it: between the two values around the place percent × (n + 1)."""
    place = min(max(percent / 100 * (len(ordered) + 1) - 1, 0), len(ordered) - 1)
    below, above = ordered[math.floor(place)], ordered[math.ceil(place)]
    return below + (above - below) * (place % 1)


def _formatted(results: Sequence[Json], kind: str) -> str:
    if kind == "json":
        return json.dumps(results, indent=4) + "\n"
    params = sorted({name for result in results for name in result.get("params", ())})
    rows = [row for result in results for row in _rows(result, params)]
    if kind in ("csv", "scsv"):
        text = io.StringIO()
        writer = csv.writer(text, delimiter="," if kind == "csv" else ";")
        writer.writerows([[*_COLUMNS, *(f"Param: {name}" for name in params)], *rows])
        return text.getvalue()
    table = [["Benchmark", *(f"({name})" for name in params), "Mode", "Cnt", "Score", "", "Error", "Units"]]
    for name, mode, _threads, count, score, error, unit, *values in rows:
        margin = ["", ""] if error == "NaN" else ["±", error]
        table.append([name, *(value or "N/A" for value in values), mode, count, score, *margin, unit])
    return _latex(table) if kind == "latex" else _aligned(table)


def _rows(result: Json, params: Sequence[str]) -> Iterable[list[str]]:
    name, values = result["benchmark"], [result.get("params", {}).get(param, "") for param in params]
    secondary = {f"{name}:{label}": metric for label, metric in result["secondaryMetrics"].items()}
    for label, metric in ({name: result["primaryMetric"]} | secondary).items():
        figures = [x if isinstance(x, str) else f"{x:.6f}" for x in (metric["score"], metric["scoreError"])]
        counts = [str(result["threads"]), str(len(_values(metric)))]
        yield [label, result["mode"], *counts, *figures, metric["scoreUnit"], *values]


def _aligned(table: Sequence[list[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    return "".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) + "\n" for name, *cells in table
    )


def _latex(table: Sequence[list[str]]) -> str:
    rows = [" & ".join(cell.translate(_TEX).replace("±", r"$\pm$") for cell in row) + r" \\" for row in table]
    opening = r"\begin{tabular}{l" + "r" * (len(table[0]) - 1) + "}"
    return "\n".join([opening, rows[0], r"\hline", *rows[1:], r"\end{tabular}", ""])
