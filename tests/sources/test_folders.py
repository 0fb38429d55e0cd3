from support import text_of

from asmview import load


def test_scores_beside_a_profiled_log_are_read_unless_they_repeat_it(tmp_path):
    log = text_of("hotspot.txt")
    (tmp_path / "profiled.txt").write_text(log, encoding="utf-8")
    table = log[log.rindex("\nBenchmark ") :] + "Other.sum  avgt  5  10.000 ± 1.000  us/op\n"
    (tmp_path / "scores.txt").write_text(table, encoding="utf-8")

    assert [each.benchmark for each in load(tmp_path).profiles] == ["demo.Blend.fill", "Other.sum"]
