import pytest

from asmview.sources.links import Gist, link_of, links_in

ID, SHA = "ab12" * 8, "c" * 40
RAW = f"https://gist.githubusercontent.com/ann/{ID}/raw/{SHA}/c2.txt"


@pytest.mark.parametrize(
    ("text", "target"),
    [
        (f"https://gist.github.com/ann/{ID}", Gist(ID)),
        (f"gist.github.com/{ID}/", Gist(ID)),
        (f"<https://gist.github.com/ann/{ID}>,", Gist(ID)),
        ("https://gist.github.com/1234", Gist("1234")),
        ("https://gist.github.com/42/1234", Gist("1234")),
        (f"https://gist.github.com/ann/{ID}/{SHA}", Gist(ID, SHA)),
        (f"https://gist.github.com/{ID}/{SHA}", Gist(ID, SHA)),
        (f"https://gist.github.com/ann/{ID}#file-c2_run-txt-L10-L20", Gist(ID, None, "#file-c2_run-txt")),
        (f"https://gist.github.com/ann/{ID}?permalink_comment_id=1#gistcomment-1", Gist(ID)),
        (f"https://gist.github.com/ann/{ID}/raw", Gist(ID)),
        (f"https://gist.github.com/ann/{ID}/raw/C2%20run.txt", Gist(ID, None, "C2 run.txt")),
        (f"https://gist.github.com/{ID}.git", Gist(ID)),
        (f"git@gist.github.com:{ID}.git", Gist(ID)),
        (RAW, RAW),
        ("https://github.com/o/r/blob/main/a/b.txt#L3", "https://github.com/o/r/raw/main/a/b.txt"),
        (f"https://gist.github.com.example.org/{ID}", f"https://gist.github.com.example.org/{ID}"),
    ],
)
def test_shapes(text, target):
    assert link_of(text).target == target


def test_a_path_is_no_link():
    assert link_of("reports/http.txt") is None


def test_a_message_gives_each_link_once_and_in_order():
    message = (
        "see (https://gist.github.com/a/22), vs [this](https://gist.github.com/11). Again: "
        "gist.github.com/22 https://example.org/bug"
    )

    assert [link.target for link in links_in(message)] == [Gist("22"), Gist("11")]
