"""What each stage makes of a few reports, in a form that can be reviewed. `make snapshots` rewrites them."""

import pytest
from support import ROOT, analysis_of, diff_of, keep_current, log_of, published, terminal_text, text_of

CASES = {
    "blend": ("hotspot.txt", "graal.txt"),
    "shapes": ("shapes.hotspot17.txt", "shapes.graal17.txt"),
    "hex-dump": ("vectors.hotspot21-nohsdis.txt", "vectors.graal17.txt"),
    "suite": ("suite.hotspot21.txt", "suite.graal17.txt"),
    "counters": ("walk.small-pages.txt", "walk.huge-pages.txt"),
}
FIRST = 4  # entries of each long list


def parsed(a, _b):
    log = log_of(a)
    for trial in (each for each in log.trials if each.benchmark):
        yield f"{trial.benchmark} {trial.params} {trial.mode} {trial.score.value} ± {trial.score.error}"
        for report in trial.reports:
            yield f"  line {report.line}: {report.columns[0].samples} samples, {len(report.regions)} rows"
            for listing in report.listings:
                yield f"    {listing.title.symbol}: {listing.share}%, {len(listing.instructions)} lines"
                for each in sorted(listing.instructions, key=lambda each: -(each.share or 0))[:2]:
                    yield f"      {each.line}: {each.share} {each.text} ({len(each.comment.frames)} frames)"
    for block in log.counters:
        yield from (f"{name} {count.value} ± {count.noise}" for name, count in block.events.items())


def brief(value):
    if isinstance(value, dict):
        return (
            "{" + ", ".join(f"{key}: {brief(each)}" for key, each in value.items() if each is not None) + "}"
        )
    if isinstance(value, list):
        return f"[{', '.join(map(brief, value))}]"
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def outlined(result):
    for part, entries in published(result).model_dump(mode="json").items():
        for entry in entries[:2] if isinstance(entries, list) else ():
            yield part
            for key, value in entry.items():
                if key not in ("listings", "regions") and value:
                    values = value[:FIRST] if isinstance(value, list) else [value]
                    yield from (f"  {key}: {brief(each)}" for each in values)


def analysed(a, _b):
    return outlined(analysis_of(a))


def compared(a, b):
    return outlined(diff_of(a, b))


def rendered(a, b):
    return (terminal_text(result, 80) for result in (analysis_of(a), diff_of(a, b)))


@pytest.mark.parametrize("stage", [parsed, analysed, compared, rendered])
@pytest.mark.parametrize("case", CASES)
def test_stage(case, stage):
    lines = stage(*map(text_of, CASES[case]))

    keep_current(ROOT / "tests" / "snapshots" / f"{case}.{stage.__name__}.txt", "\n".join(lines) + "\n")
