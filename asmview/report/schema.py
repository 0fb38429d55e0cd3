"""The JSON Schema of `--format json`. `make docs` writes it to docs/schema.json."""

import json

from pydantic import TypeAdapter

from asmview.report.diff import Diff
from asmview.report.show import Analysis


def schema() -> str:
    described = TypeAdapter(Analysis | Diff).json_schema(mode="serialization")
    heading = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "asmview show or diff"}
    return json.dumps(heading | described, indent=1, ensure_ascii=False) + "\n"
