"""The label of a run, from the text above it."""

import re

_LONGEST = 60
_MOST_WORDS = 6
_TAG = re.compile(r"</?\w++(?: [^<>]*+)?/?>")


def label_of(text: str) -> str | None:
    label = _TAG.sub("", text[: 10 * _LONGEST]).strip("#*_/=-:$>`| \t")
    return " ".join(label.split()) if 0 < len(label) <= _LONGEST and re.search(r"\w", label) else None


def short_label_of(text: str) -> str | None:
    """Above a table there is often the end of a paragraph, which names nothing."""
    label = label_of(text)
    return label if label and (len(label.split()) <= _MOST_WORDS or text.startswith(("#", "**"))) else None


def is_title(text: str) -> bool:
    """Whether it is set off as one. Above a whole log, any other line is most likely a tool's output."""
    return text.startswith(("#", "**", "<summary", "<details")) or text.endswith(":") or len(text.split()) < 3
