import base64
import json
import socket

import pytest
from support import text_of

from asmview import AsmviewError, api, load
from asmview.sources import web

HOTSPOT, GRAAL = text_of("hotspot.txt"), text_of("graal.txt")


def compilers(analysis):
    return [profile.compiler for profile in analysis.profiles]


def test_two_links_are_compared(github, asmview):
    done = asmview(github.gist("1", a__txt=HOTSPOT), github.gist("2", b__txt=GRAAL))

    assert "drem (% on doubles) is called in A and inlined in B" in done.stdout
    assert done.stderr.count("Fetched https://gist.github.com/ann/") == 2


def test_a_gist_with_two_reports_is_compared_without_its_other_files(github):
    link = github.gist(
        "1", README__md=HOTSPOT, Blend__java=GRAAL, a__txt=HOTSPOT, b__txt=GRAAL, notes__txt="hello"
    )

    (comparison,) = api.show_or_diff([link], api.Request()).comparisons

    assert [each.source for each in comparison.findings[0].evidence] == ["gist:1/a.txt", "gist:1/b.txt"]


def test_a_fragment_picks_one_file(github):
    link = github.gist("1", C2_run__txt=HOTSPOT, graal__txt=GRAAL)

    assert compilers(api.load([f"{link}#file-graal-txt", f"{link}#file-c2_run-txt-L3"])) == ["jvmci", "c2"]
    assert len(github.requests) == 1
    with pytest.raises(AsmviewError, match=r"It has C2_run\.txt and graal\.txt"):
        load(f"{link}#file-other")


def test_a_revision_and_base64(github):
    link = github.gist(
        f"1/{'c' * 40}",
        a__txt={"encoding": "base64", "content": base64.b64encode(GRAAL.encode("utf-16")).decode()},
    )

    assert compilers(load(link)) == ["jvmci"]


def test_a_truncated_file_is_fetched_whole_and_without_the_token(github, elsewhere, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "second")
    monkeypatch.setenv("GH_TOKEN", "first")
    link = github.gist(
        "1", a__txt={"truncated": True, "content": "# JMH", "raw_url": elsewhere.serve("/raw", GRAAL)}
    )

    assert compilers(load(link)) == ["jvmci"]
    assert (github.requests, elsewhere.requests) == ([("/gists/1", "Bearer first")], [("/raw", None)])


def test_a_redirect_to_another_port_drops_the_token(github, elsewhere, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "secret")
    elsewhere.gist("1", a__txt=GRAAL)
    github.serve("/gists/1", status=302, location=f"{elsewhere.url}/gists/1")

    assert compilers(load("https://gist.github.com/1")) == ["jvmci"]
    assert elsewhere.requests == [("/gists/1", None)]


def test_a_plain_url_never_gets_the_token(github, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "secret")

    load(github.serve("/report.txt", GRAAL))

    assert github.requests == [("/report.txt", None)]


def test_a_chat_message_fetches_each_link_once_in_order(github, asmview):
    graal, hotspot = github.gist("2", b__txt=GRAAL), github.gist("1", a__txt=HOTSPOT)

    done = asmview(
        "--format", "json", stdin=f"ann: {graal} vs {hotspot}\nbob: > {graal}!\n{text_of('chat-excerpt.txt')}"
    )

    assert [path for path, _ in github.requests] == ["/gists/2", "/gists/1"]
    assert json.loads(done.stdout)["comparisons"][0]["score"]["speedup"] < 1


def test_links_in_a_file_or_a_fetched_text_are_not_followed(github, tmp_path):
    link = github.gist("1", a__txt=GRAAL)
    (tmp_path / "links.txt").write_text(f"see {link}")

    for source in (tmp_path / "links.txt", github.serve("/links.txt", f"see {link}")):
        with pytest.raises(AsmviewError, match=f"to fetch them: asmview {link}"):
            load(source)
    assert [path for path, _ in github.requests] == ["/links.txt"]


def test_too_many_links_are_refused_before_any_is_fetched(github, asmview):
    done = asmview(stdin=" ".join(f"{github.url}/{number}" for number in range(9)))

    assert (done.returncode, github.requests) == (2, [])
    assert "the limit is 8" in done.stderr


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"status": 404}, "not found"),
        ({"status": 401}, "refused the token in GH_TOKEN"),
        (
            {"status": 403, "x_ratelimit_remaining": 0, "x_ratelimit_reset": 4_000_000_000},
            r"rate limit .* resets at \d\d:\d\d.*GH_TOKEN",
        ),
        ({"status": 429, "retry_after": 30}, "Wait 30 seconds"),
        ({"status": 500}, "answered 500"),
        ({"body": '{"files": {', "content_length": 999}, "cut off"),
        ({"body": "<html>Sign in</html>"}, "web page"),
        ({"status": 302, "location": "/gists/1"}, "more than 5 redirects"),
        ({"status": 302, "location": "file:///report.txt"}, "not a valid"),
        ({"content_length": 10**9}, "limit of 100 MB"),
        (
            {"body": '{"files": {"a.txt": {"truncated": true, "size": 20000000}}}'},
            "git clone https://gist.github.com/1.git",
        ),
        ({"body": '{"files": {"a.txt": null, "B.java": {"content": "class B {}"}}}'}, "holds no JMH log"),
    ],
)
def test_each_failure_has_one_message_without_the_token(github, monkeypatch, reply, message):
    monkeypatch.setenv("GH_TOKEN", "secret")
    github.serve("/gists/1", **reply)

    with pytest.raises(AsmviewError, match=message) as failure:
        load("https://gist.github.com/1")
    assert "secret" not in str(failure.value)
    assert "\n" not in str(failure.value)


def test_a_page_where_text_was_expected(elsewhere):
    with pytest.raises(AsmviewError, match="web page, not text"):
        load(elsewhere.serve("/page", "<!DOCTYPE html><p>Report", content_type="text/html"))


def test_a_server_that_refuses_or_stalls(monkeypatch):
    monkeypatch.setattr(web, "STALL_SECONDS", 0.05)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{port.getsockname()[1]}/report"
        with pytest.raises(AsmviewError, match="cannot connect"):
            load(url)
        port.listen()
        with pytest.raises(AsmviewError, match="no answer"):
            load(url)


@pytest.mark.parametrize("status", [403, 429])
def test_the_secondary_limit_blames_neither_the_token_nor_the_hour(github, monkeypatch, status):
    monkeypatch.setenv("GH_TOKEN", "good")
    github.serve("/gists/1", status=status, x_ratelimit_remaining=4990, x_ratelimit_reset=2_000_000_000)

    with pytest.raises(AsmviewError, match="Wait a minute") as error:
        load("https://gist.github.com/1")
    assert not {"token", "TOKEN", "hour"} & set(str(error.value).replace("_", " ").split())


def test_a_token_without_access_is_not_taken_for_a_limit(github, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "narrow")
    github.serve("/gists/1", '{"message": "Not accessible by integration"}', 403, x_ratelimit_remaining=9)

    with pytest.raises(AsmviewError, match="refused the token in GITHUB_TOKEN"):
        load("https://gist.github.com/1")


def test_a_binary_or_huge_file_beside_a_report_is_skipped_with_a_note(github, asmview):
    huge = {"size": 50_000_000, "truncated": True, "raw_url": "http://127.0.0.1:1/unused"}

    done = asmview(github.gist("1", perf__data="PERF\0\0\0", heap__hprof=huge, a__txt=HOTSPOT))

    assert (done.returncode, done.stderr.count("note: skipped")) == (0, 2)
    assert "demo.Blend.fill" in done.stdout


@pytest.mark.parametrize(
    ("names", "ending"),
    [
        (("C++.txt", "C.txt"), "#file-c-txt"),
        (("C.txt", "C++.txt"), "/raw/C%2B%2B.txt"),
        (("до.txt", "после.txt"), "#file-%D0%BF%D0%BE%D1%81%D0%BB%D0%B5-txt"),
        (("до.txt", "после.txt"), "/raw/после.txt"),
    ],
)
def test_a_link_to_one_file_loads_that_file_alone(github, names, ending):
    link = github.gist("1", **dict(zip(names, (HOTSPOT, GRAAL), strict=True)))

    assert compilers(load(link + ending)) == ["jvmci"]


def test_a_link_that_fits_two_files_is_not_guessed(github):
    with pytest.raises(AsmviewError, match="have the same link"):
        load(github.gist("1", **{"до.txt": HOTSPOT, "после.txt": GRAAL}) + "#file-txt")


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("NO_PROXY", "127.0.0.1,[::1]"),
        ("no_proxy", "127.0.0.1,fd00::/8"),
        ("ALL_PROXY", "socks4://127.0.0.1:1"),
    ],
)
def test_a_proxy_setting_works_or_is_named(github, monkeypatch, asmview, variable, value):
    monkeypatch.setenv(variable, value)

    done = asmview(github.gist("1", a__txt=HOTSPOT))

    assert "demo.Blend.fill" in done.stdout or (done.returncode == 2 and variable.upper() in done.stderr)


def test_a_link_that_is_given_twice_is_read_whole_both_times(elsewhere):
    link = elsewhere.serve("/a.txt", HOTSPOT)

    (comparison,) = api.diff_sources([link, link], api.Request()).comparisons

    assert {each.delta for each in comparison.routines} <= {0, None}
    assert comparison.sides.b.clearest.bodies
