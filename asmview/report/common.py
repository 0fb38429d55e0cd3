"""What the answers of `show` and `diff` have in common."""

from collections.abc import Hashable
from functools import cache
from typing import Annotated, Literal, Self, cast

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer

from asmview.causes.finding import Certainty
from asmview.model.log import Mode

Side = Annotated[Literal["a", "b"], BeforeValidator(str)]
Address = Annotated[int, PlainSerializer(lambda address: hex(address), return_type=str)]


class Model(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        from_attributes=True,
        defer_build=True,  # A command pays only for the models that it uses.
        serialize_by_alias=True,
        json_schema_serialization_defaults_required=True,
    )

    @classmethod
    def of(cls, *results: object, **given: object) -> Self:
        """Each field that is not given comes from the first result that has it."""
        found = {
            name: getattr(each, name)
            for each in results[::-1]
            for name in _offered(cls, cast(Hashable, type(each)))
            if name not in given
        }
        return cls(**found, **given)


@cache
def _offered(model: type[Model], result: Hashable) -> list[str]:
    return [name for name in model.model_fields if hasattr(result, name)]


class Answer(Model):
    schema_version: Literal[1] = Field(default=1, serialization_alias="schema")


class Score(Model):
    value: float
    error: float | None
    unit: str
    mode: Mode | None


class Evidence(Model):
    source: str
    line: int
    side: Side | None
    text: str


class Reason(Model):
    text: str = Field(description="the JIT's own words")
    bytes: int | None = Field(description="of the callee's bytecode")
    limit: int | None
    flag: str | None = Field(description="the JVM's name for that limit")


class Experiment(Model):
    side: Side | None = Field(description="the one to run again; null for one run")
    flags: tuple[str, ...]
    command: str | None = Field(description="for a POSIX shell")
    score: Score | None = Field(description="with the flags, once record --prove has run it")
    outcome: str | None


class Site(Model):
    method: str
    line: int | None


class Finding(Model):
    kind: str
    routine: str | None
    cost: float | None = Field(
        description="B − A in nanoseconds per operation; null where it is not established"
    )
    part: float | None = Field(description="percent of the gap between A and B")
    minor: bool = Field(description="whether it explains too little to lead")
    share: float | None = Field(description="percent of the samples, in a finding of one run")
    certainty: Certainty = Field(description="seen in the listings, inferred, or settled by an experiment")
    absent: Side | None = Field(description="the side that is said to lack the thing altogether")
    reason: Reason | None = Field(description="why the JIT did not inline")
    path: tuple[Site, ...] = Field(
        description="from the benchmark down to routine; empty without call stacks"
    )
    own: Site | None = Field(description="the last frame of your own code on that path")
    changed: tuple[str, ...] = Field(
        description="the methods on that path whose bytecode differs between the jars"
    )
    advice: str | None
    experiment: Experiment | None
    evidence: tuple[Evidence, ...]
    message: str


class Problem(Model):
    code: str
    message: str
