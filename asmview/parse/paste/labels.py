"""The label of a run, from the text above it."""

import re

_LONGEST_LABEL_CHARS = 60  # A longer line is a sentence, and fits no heading of a column.
_MARKED_UP_CHARS = 600  # with room for tags around it
_MOST_LABEL_WORDS = 6
_TAG = re.compile(r"</?\w++(?: [^<>]*+)?/?>")


def label_of(text: str) -> str | None:
    label = _TAG.sub("", text[:_MARKED_UP_CHARS]).strip("#*_/=-:$>`| \t")
    return (
        " ".join(label.split())
        if 0 < len(label) <= _LONGEST_LABEL_CHARS and re.search(r"\w", label)
        else None
    )


def short_label_of(text: str) -> str | None:
    """Above a table there is often the end of a paragraph, which names nothing."""
    label = label_of(text)
    return (
        label if label and (len(label.split()) <= _MOST_LABEL_WORDS or text.startswith(("#", "**"))) else None
    )


def is_title(text: str) -> bool:
    """Whether it is set off as one. Above a whole log, any other line is most likely a tool's output."""
    return text.startswith(("#", "**", "<summary", "<details")) or text.endswith(":") or len(text.split()) < 3
