"""Numbers in the spellings of the grammars' terminals."""

import re

LARGEST_NUMBER = 1e30  # No measurement comes near it, and products of such numbers stay finite.
_GROUPED = re.compile(r"(.*?)(?:[.,]([0-9]{1,2}|[0-9]{4,}))?")


def decimal(text: str) -> float:
    """A number with either decimal mark and no grouping, as JMH prints them."""
    value = float(text.rstrip("%").replace(",", "."))
    if not 0 <= value <= LARGEST_NUMBER:
        raise ValueError(text)
    return value


def amount(text: str) -> float:
    """A count of perf, in any locale. It never has three decimals, so 1.234 is a thousand and more."""
    parts = _GROUPED.fullmatch(text)
    assert parts  # Every part of the pattern is optional.
    return decimal(f"{_digits(parts[1])}.{parts[2] or 0}")


def seconds(text: str) -> float:
    """1.917, 1,917, 0m1.503s or 0:01.50. Here the last mark is always the decimal one."""
    *larger, last = re.split("[m:]", text.rstrip("s"))
    whole, fraction = re.split("[.,](?=[0-9]+$)", last if re.search("[.,]", last) else f"{last}.0")
    minutes = sum(decimal(part) * 60.0**place for place, part in enumerate(reversed(larger), 1))
    return minutes + decimal(f"{_digits(whole)}.{fraction}")


def integer(text: str) -> int:
    """An address or a constant: 0x10, 10h, -16, or ...9c as people shorten it."""
    try:
        return int(text, 0)
    except ValueError:
        digits = text.lower().lstrip("- ")
    if digits.startswith(("0x", ".")) or digits.endswith("h"):
        value = int(digits.rpartition(".")[2].rpartition("x")[2].rstrip("h"), 16)
    else:
        value = int(digits)
    return -value if text.startswith("-") else value


def _digits(text: str) -> str:
    return re.sub("[^0-9]", "", text)
