"""JMH's saved files: finding them, checking them, and what is left where they are damaged."""

import gzip
import shutil
from pathlib import Path

import pytest
from support import SAVED

from asmview import AsmviewError, api, load
from asmview.parse.jitlog import blocks
from asmview.sources import files, saved

PERF, LOG = "advice.Prices.total-AverageTime.perf.gz", "advice.Prices.total-AverageTime.log.gz"


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(SAVED / "prices.saved", tmp_path / "run")
    shutil.copy(SAVED / "prices.txt", tmp_path / "run/report.txt")
    return tmp_path / "run"


def profile_in(path, **request):
    return api.load([str(path)], api.Request(**request)).profiles[-1]


def gains(profile):
    """Whether it has the shares of lines, and the JIT's decisions."""
    return sum(line.share for line in profile.lines) > 70, bool(profile.decisions)


def trouble(profile):
    return dict(profile.problems).get("saved-files", "")


def rewrite(path, change):
    path.write_bytes(gzip.compress(change(gzip.decompress(path.read_bytes()))))


@pytest.mark.parametrize("name", ["prices", "wrappers", "dispatch", "prices-graal"])
def test_no_sample_counts_twice_and_the_totals_are_those_of_jmh(name):
    (profile,) = load(SAVED / f"{name}.txt").profiles
    (report,) = api.load([str(SAVED / f"{name}.txt")]).profiles[0].trial.reports

    for row in (row for row in report.methods if row.compile_id and row.share > 1):
        (listing,) = (x for x in report.listings if x.title and x.title.compile_id == row.compile_id)
        assert sum(each.share or 0 for each in listing.instructions) == pytest.approx(row.share, abs=0.1)
    from_log = (listing for listing in profile.listings if listing.source.endswith(".gz"))
    addresses = [x.address for listing in from_log for x in listing.instructions if x.share]
    assert len(addresses) == len(set(addresses))
    assert 90 < sum(routine.share or 0 for routine in profile.routines) <= 100.1
    assert {"no-hsdis", "saved-files"}.isdisjoint(problem.code for problem in profile.problems)


def test_the_lines_of_a_listing_are_those_of_its_source():
    listing = load(SAVED / "prices-graal.txt").profiles[0].listings[0]
    lines = gzip.decompress(Path(listing.source).read_bytes()).decode().split("\n")

    assert all(f"{each.address:x}:" in lines[each.line - 1] for each in listing.instructions)


def test_the_files_may_be_plain_or_in_another_folder_and_a_folder_is_a_source(folder, tmp_path):
    for path in list(folder.glob("*.gz")):
        path.with_suffix("").write_bytes(gzip.decompress(path.read_bytes()))
        path.unlink()
    assert gains(profile_in(folder)) == (True, True)

    moved = shutil.move(folder / "report.txt", tmp_path)
    assert gains(profile_in(moved)) == (False, False)
    assert gains(profile_in(moved, saved=(folder,))) == (True, True)


def test_a_folder_without_a_report_says_so(folder):
    (folder / "report.txt").unlink()

    with pytest.raises(AsmviewError, match="it holds no JMH log"):
        load(folder)


def test_a_path_in_a_report_is_never_followed(folder, tmp_path):
    text = (folder / "report.txt").read_text()
    for path in (f"{folder}/", "../run/"):
        (tmp_path / "other").mkdir(exist_ok=True)
        (tmp_path / "other/report.txt").write_text(text.replace("prices.saved/", path))

        assert gains(profile_in(tmp_path / "other/report.txt")) == (False, False)


def test_a_report_from_a_url_gets_no_files(folder, elsewhere, monkeypatch):
    monkeypatch.chdir(folder)
    url = elsewhere.serve("/report.txt", (folder / "report.txt").read_text())

    assert gains(profile_in(url, saved=(folder,))) == (False, False)


@pytest.mark.parametrize(
    ("names", "left"), [((PERF, LOG), (False, False)), ((LOG,), (True, False)), ((PERF,), (False, True))]
)
def test_the_files_of_another_run_are_named_and_not_used(folder, names, left):
    for name in names:
        shutil.copy(SAVED / "prices-graal.saved" / name, folder)

    profile = profile_in(folder)

    assert gains(profile) == left
    assert all(name in trouble(profile) for name in names)


def test_the_files_go_to_the_fork_that_wrote_them(folder):
    own, other = ((SAVED / name).read_text() for name in ("prices.txt", "prices-graal.txt"))
    start, end = "PrintAssembly processed", "# Run complete"
    foreign = other[other.index(start) : other.index(end)]
    (folder / "report.txt").write_text(own.replace(end, foreign + end))

    assert [bool(each.decisions) for each in api.load([str(folder)]).profiles] == [True, False]


def test_a_log_past_the_limit_costs_only_itself(folder, monkeypatch):
    monkeypatch.setattr(saved, "MOST_LOG_BYTES", 2_000_000)
    rewrite(folder / LOG, lambda data: data + b" " * 3_000_000)

    profile = profile_in(folder)

    assert gains(profile) == (True, False)
    assert "past the limit of 2 MB" in trouble(profile)


def test_a_log_that_is_cut_before_its_tasks_keeps_its_listings(folder):
    rewrite(folder / LOG, lambda data: data[: data.index(b"<task ")])

    profile = profile_in(folder)

    assert gains(profile) == (True, False)
    assert "is cut short: it lacks the inlining decisions of" in trouble(profile)


def test_samples_that_are_cut_are_a_smaller_sample(folder):
    data = (folder / PERF).read_bytes()
    (folder / PERF).write_bytes(data[: len(data) // 3])

    profile = profile_in(folder)

    assert gains(profile) == (True, True)
    assert "is read only in part" in trouble(profile)
    assert "are estimated from those" in trouble(profile)


@pytest.mark.parametrize(
    "content", [b"", b"\x1f\x8b\x08 no gzip", gzip.compress(b"\0\xff<nmethod <task ", mtime=0)]
)
def test_files_of_rubbish_leave_the_report_as_it_is(folder, content):
    for name in (PERF, LOG):
        (folder / name).write_bytes(content)

    assert profile_in(folder).routines[0].name.startswith("advice.")


def test_a_stub_is_named_even_where_another_thread_printed_into_its_listing():
    routines = load(SAVED / "dispatch.txt").profiles[0].routines

    assert (routines[0].name, round(routines[0].share)) == ("itable", 54)


def total(profile):
    return sum(routine.share or 0 for routine in profile.routines)


@pytest.mark.parametrize("name", ["prices", "dispatch", "prices-graal"])
@pytest.mark.parametrize("kind", ["log", "perf"])
def test_wherever_a_file_is_cut_no_sample_counts_twice_and_the_loss_is_named(tmp_path, name, kind):
    shutil.copytree(SAVED / f"{name}.saved", tmp_path, dirs_exist_ok=True)
    shutil.copy(SAVED / f"{name}.txt", tmp_path)
    whole, path = profile_in(tmp_path), next(tmp_path.glob(f"*.{kind}.gz"))
    data = gzip.decompress(path.read_bytes())

    for part in (0, 0.001, 0.05, 0.2, 0.4, 0.6, 0.8, 0.9):
        path.write_bytes(gzip.compress(data[: int(part * len(data))], 1))
        profile = profile_in(tmp_path)

        assert total(profile) == pytest.approx(total(whole), abs=1)
        assert path.name in trouble(profile) or profile.decisions == whole.decisions


def test_code_that_a_cut_log_lacks_keeps_the_name_and_share_of_the_report(folder):
    rewrite(folder / LOG, lambda data: data[: data.index(b"<nmethod compile_id='670'")])

    profile = profile_in(folder)

    assert round(sum(each.share for each in profile.routines if each.name.startswith("advice."))) == 94
    assert total(profile) < 100
    assert "the code of Prices_total_jmhTest::total_avgt_jmhStub (47.7%" in trouble(profile)


def test_an_earlier_compilation_at_the_same_address_does_not_take_the_samples(folder):
    def cut(data):
        start = data.index(b"<nmethod compile_id='670'")
        header = data[start : data.index(b"\n", start) + 1]
        return data[:start] + header.replace(b"'670'", b"'600'").replace(b"total_avgt_jmhStub", b"flushed")

    rewrite(folder / LOG, cut)

    assert not any("flushed" in name for name in profile_in(folder).by_name)


@pytest.mark.parametrize("name", [PERF, LOG])
def test_a_file_that_is_missing_beside_the_other_is_named(folder, name):
    (folder / name).unlink()

    assert f"{name.removesuffix('.gz')} is not with the other saved file" in trouble(profile_in(folder))


def test_a_path_may_hold_parentheses(folder):
    rewrite(folder / PERF, lambda data: data.replace(b"libjvm.so)", b"jdk (1)/x(2)/libjvm.so)"))

    profile = profile_in(folder)

    assert (gains(profile), trouble(profile)) == ((True, True), "")


@pytest.mark.parametrize("is_packed", [True, False])
def test_a_log_that_is_not_held_gives_the_same_whatever_its_blocks(folder, monkeypatch, is_packed):
    def facts():
        (report,) = profile_in(folder).trial.reports
        code = [(x.address, x.line, x.share) for listing in report.listings for x in listing.instructions]
        return code, [(x.callee, x.line) for x in report.saved.decisions], report.saved.generated

    held = facts()
    monkeypatch.setattr(files, "_HELD_BYTES", 1000)
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 997)
    if not is_packed:
        (folder / LOG).with_suffix("").write_bytes(gzip.decompress((folder / LOG).read_bytes()))

    assert facts() == held


def test_a_plain_log_past_the_limit_is_refused_by_its_size(folder):
    with (folder / LOG).with_suffix("").open("wb") as file:
        file.truncate(saved.MOST_LOG_BYTES + 1)

    assert "past the limit of 1,000 MB" in trouble(profile_in(folder))
