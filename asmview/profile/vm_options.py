"""A run's VM options: which they are, how they may be shown, and which are safe to run again."""

import os
import re
from pathlib import Path

from asmview.model.log import Setup

HIDDEN = "***"

# JMH joins the options with spaces, and a value can hold spaces and dashes too.
_START = (
    r" +(?=-(?:[XD]\S|(?:java)?agent|verbose|[ed]s?a\b|(?:en|dis)able|server\b|client\b|d(?:32|64)\b"
    r"|cp\b|classpath\b|-(?:add-|enable-|patch-|module|illegal-|limit-|upgrade-|sun-misc-|finaliz|class-)))"
)
_OF_THE_PROFILER = (
    r"-XX:[+-]?(?:UnlockDiagnosticVMOptions|Log(?:Compilation|File)|TraceClassLoading|DebugNonSafepoints|Print(?:Assembly"
    r"|Interpreter|N\w*Methods|\w+Handlers|MethodHandleStubs|StubCode|Compilation|Inlining))|-Djmh\.perfasm\."
)
_PROPERTY = r"(?P<name>-D[^=\s]*|-XX:On\w*Error)[= ](?P<value>.*)"
_AGENT = r"(?P<name>-(?:javaagent|agentlib|agentpath):[^=]*=|-Xrun[^:]*:)(?P<value>.*)"
_NUMBER = r"-?[0-9]{1,12}(?:\.[0-9]{1,6})?[a-zA-Z]{0,2}"
_WORD = r"(?:[A-Z]?[a-z]{1,16}|[A-Z]{1,16})"
# Such as 512m, true, en_US or UTF-8. Mixed letters and digits are what passwords and keys look like.
_PLAIN = rf"{_NUMBER}|{_WORD}(?:[_-]{_WORD}){{0,2}}(?:-[0-9]{{1,2}})?|"
_SECRET = (
    r"(?i)pass|pwd|secret|token|key|cred|auth|private|cert|sign|session|cookie|salt|licen[cs]e|login|bearer|jwt"
    r"|(?<![a-z])(?:pw|pin|otp|psk|dsn)|(?:pw|(?-i:Pin))$|user(?:name)?$"
)
_HOME = (
    r"(?:(?:/[\w.-]+)*?/(?:home|Users)/[^/\s:;,=]+|(?<![\w.])(?:/var)?/root(?![^/\s:;,]))"
    r"|(?i:\b[a-z]:[\\/]+(?:Users|Documents and Settings)[\\/]+[^\\/;,=]+)"
)
_LOGIN = r"(?<=://)[^/\s]*@"
_HARMLESS = (
    rf"(?a)-XX:(?:[+-]\w+|(?!On)\w+={_NUMBER}|\w+(?:Mode|Heuristics)=[a-z]+"
    r"|CompileCommand=(?:inline|dontinline|exclude|compileonly),[\w.$:*/<>]+)"
    rf"|-X(?:m[nsx]|ss){_NUMBER}|-X(?:int|comp|batch)|--add-modules[= ][\w.,-]+|--enable-preview"
)


def options_of(setup: Setup) -> list[str]:
    """As they were given, and so not for showing. Those that the profiler adds are left out."""
    return [each for each in _split(setup) if not re.match(_OF_THE_PROFILER, each)]


def harmless_options(setup: Setup) -> list[str]:
    """Those that only switch or size something. Any other could run a program, or hold a secret."""
    own = [each for each in options_of(setup) if re.fullmatch(_HARMLESS, each)]
    unlock = "-XX:+UnlockDiagnosticVMOptions"  # The profiler adds it, and one of the others may need it.
    return [unlock, *own] if own and unlock in _split(setup) else own


def shown(option: str) -> str:
    """An option without its secrets and its home folders."""
    if found := re.fullmatch(_PROPERTY, option):
        option = f"{found['name']}={_value(found['name'], found['value'])}"
    elif found := re.fullmatch(_AGENT, option):
        option = found["name"] + _arguments(found["name"], found["value"])
    option = re.sub(_HOME, "~", re.sub(_LOGIN, f"{HIDDEN}@", option))
    home = Path(os.path.expanduser("~"))  # noqa: PTH111  Path's own fails for a user without a home.
    return re.sub(rf"{re.escape(str(home))}(?![\w.-])", "~", option) if home.name else option


def _split(setup: Setup) -> list[str]:
    options = re.split(_START, (setup.options or "").strip())
    return [each for each in dict.fromkeys(options) if each.startswith("-")]


def _value(name: str, value: str) -> str:
    return value if re.fullmatch(_PLAIN, value) and not re.search(_SECRET, name) else HIDDEN


def _arguments(agent: str, text: str) -> str:
    """Those of an agent, as far as the first that is hidden: a comma may as well be a part of that."""
    arguments = []
    for argument in text.split(","):
        name, equals, value = argument.partition("=")
        if equals and value and re.fullmatch(r"[a-zA-Z][a-zA-Z_.-]*", name):
            arguments.append(f"{name}={_value(name, value)}")
        else:
            arguments.append(_value(Path(agent).name, argument))
        if arguments[-1].endswith(HIDDEN):
            break
    return ",".join(arguments)
