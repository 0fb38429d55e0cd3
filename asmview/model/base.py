"""What all models have in common."""

from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema, PlainSerializer
from pydantic_core import core_schema

T = TypeVar("T")

# A field that later stages need, but that is no part of the JSON and so no promise to users.
Internal = Annotated[
    T, GetPydanticSchema(lambda *_: core_schema.any_schema()), Field(exclude=True, repr=False)
]
Address = Annotated[int, PlainSerializer(hex, return_type=str)]


class Model(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        defer_build=True,  # A command pays only for the models that it uses.
        serialize_by_alias=True,
        json_schema_serialization_defaults_required=True,
    )
