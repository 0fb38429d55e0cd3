"""The failures that a user can mend. Each message is one line: the input, the cause, the next step."""


class AsmviewError(Exception):
    """Base class. The command line prints the message and exits with status 2."""


class InputError(AsmviewError):
    """A source cannot be read, or does not hold what was asked for."""


class FetchError(AsmviewError):
    """A link cannot be fetched."""


class UsageError(AsmviewError):
    """The arguments do not fit together."""


class RecordError(AsmviewError):
    """JMH cannot be run, or failed."""
