"""Pipes that close, disks that are full, and files under two names."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from support import ROOT, SAMPLES

from asmview import cli

pytestmark = pytest.mark.skipif(os.name != "posix", reason="these are a POSIX shell's redirections")
PAIR = "diff samples/hotspot.txt samples/graal.txt"


def shell(line):
    return subprocess.run(
        ["sh", "-c", f'"$0" -m asmview {line}', sys.executable], cwd=ROOT, capture_output=True, text=True
    )


@pytest.mark.parametrize(("condition", "status"), [("slower", 0), ("inlining", 1)])
def test_closed_pipes_leave_the_status_to_the_gate(condition, status):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "asmview", *PAIR.split(), "--fail-on", condition]

    assert subprocess.run(command, cwd=ROOT, stdout=writer, stderr=writer).returncode == status
    os.close(writer)


@pytest.mark.parametrize(
    ("redirection", "cause"), [(">&-", "is closed"), (">/dev/full", "No space"), ("-o /dev/full", "No space")]
)
def test_output_that_cannot_be_written_is_status_2(redirection, cause):
    if "full" in redirection and not Path("/dev/full").exists():
        pytest.skip("needs /dev/full")

    done = shell(f"{PAIR} {redirection}")

    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert cause in done.stderr


def test_a_dash_is_standard_output():
    assert shell(f"{PAIR} -o -").stdout == shell(PAIR).stdout != ""


@pytest.mark.parametrize(
    "line",
    ["show {0}/a -o {0}/hard", "show {0}/soft -o {0}/a", "show - -o {0}/a <{0}/a", "show {0} -o {0}/a"],
)
def test_an_input_is_never_replaced(tmp_path, line):
    shutil.copy(SAMPLES / "hotspot.txt", tmp_path / "a")
    (tmp_path / "hard").hardlink_to(tmp_path / "a")
    (tmp_path / "soft").symlink_to(tmp_path / "a")

    assert shell(line.format(tmp_path)).returncode == 2
    assert (tmp_path / "a").read_bytes() == (SAMPLES / "hotspot.txt").read_bytes()


def test_a_file_gets_no_colours(asmview, tmp_path):
    asmview(*PAIR.split(), "-o", tmp_path / "out.txt", FORCE_COLOR="1")

    assert b"\x1b" not in (tmp_path / "out.txt").read_bytes()


@pytest.mark.parametrize("form", ["json", "html"])
@pytest.mark.parametrize(
    "command",
    ["diff samples/suite.hotspot21.txt samples/suite.graal17.txt", "show samples/stacks/one-sleep.txt"],
)
def test_the_hash_seed_changes_no_byte(asmview, command, form):
    words = [*command.split(), "--format", form]

    assert len({asmview(*words, PYTHONHASHSEED=seed).stdout for seed in "123"}) == 1


def test_a_saved_file_is_never_replaced(tmp_path):
    shutil.copy(SAMPLES / "hotspot.txt", tmp_path / "a.txt")
    (tmp_path / "a.saved").mkdir()
    (tmp_path / "a.saved/x.perf").write_text("samples")

    assert shell(f"show {tmp_path}/a.txt -o {tmp_path}/a.saved/x.perf").returncode == 2
    assert (tmp_path / "a.saved/x.perf").read_text() == "samples"


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (old := tmp_path / "out.json").write_text("old")
    line = f'ulimit -f 1; trap "" XFSZ; "$0" -B -m asmview {PAIR} -o {old}'

    done = subprocess.run(["sh", "-c", line, sys.executable], cwd=ROOT, capture_output=True, text=True)

    assert (done.returncode, old.read_text(), list(tmp_path.iterdir())) == (2, "old", [old])


@pytest.mark.parametrize(("error", "status"), [(ZeroDivisionError, 2), (KeyboardInterrupt, 130)])
def test_no_mishap_has_the_status_of_the_gate(monkeypatch, capsys, error, status):
    monkeypatch.setattr(sys, "argv", ["asmview", *PAIR.split()])
    monkeypatch.setattr("asmview.api.diff_sources", Mock(side_effect=error))
    monkeypatch.setattr("gc.disable", Mock())

    with pytest.raises(SystemExit) as end:
        cli.main()

    assert end.value.code == status
    assert "Traceback" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("a", "b", "word", "colour"), [("hotspot", "graal", "faster", 32), ("graal", "hotspot", "slower", 31)]
)
def test_faster_is_green_and_slower_is_red(asmview, a, b, word, colour):
    done = asmview("diff", f"samples/{a}.txt", f"samples/{b}.txt", FORCE_COLOR="1", NO_COLOR="", TERM="xterm")

    assert re.search(rf"\x1b\[1;{colour}mB is [^\x1b]*{word}", done.stdout)


def test_a_full_disk_is_no_tripped_gate_for_version():
    if not Path("/dev/full").exists():
        pytest.skip("no /dev/full")
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [sys.executable, "-m", "asmview", "--version"], stdout=full, stderr=subprocess.PIPE
        )

    assert done.returncode == 2
    assert b"cannot write the output" in done.stderr
