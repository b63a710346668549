"""What the SDK is measured against, built from the same schemas."""

import importlib
import subprocess
import sys
from datetime import datetime
from functools import reduce
from operator import or_
from typing import Annotated, Literal

import msgspec

from tests.samples import PROJECT, SCHEMA_FILES, schema


def stock_model(kind, folder):
    """datamodel-code-generator's own model, as `stock_<kind>`, without its slow root models."""
    options = {
        "--input": PROJECT / "schemas" / SCHEMA_FILES[kind],
        "--input-file-type": "jsonschema",
        "--output": folder / f"stock_{kind}.py",
        "--output-model-type": "pydantic_v2.BaseModel",
        "--class-name": "Event",
    }
    arguments = [f"{option}={value}" for option, value in options.items()]
    subprocess.run(
        [sys.executable, "-m", "datamodel_code_generator", "--collapse-root-models", *arguments],
        check=True,
        capture_output=True,
    )
    sys.path.append(str(folder))
    return importlib.import_module(f"stock_{kind}").Event


def msgspec_usage_struct():
    """A confirmed usage event with the schema's bounds, lengths and patterns."""
    root = schema("usage")
    properties = root["properties"] | root["allOf"][0]["then"]["properties"]

    def annotation(node):
        match node:
            case {"$ref": reference}:
                return annotation(root["$defs"][reference.rpartition("/")[2]])
            case {"anyOf": options}:
                return reduce(or_, map(annotation, options))
            case {"const": value}:
                return Literal[value]
            case {"enum": values}:
                return Literal[tuple(values)]
            case {"format": "date-time"}:
                return Annotated[datetime, msgspec.Meta(tz=True)]
            case {"minLength": shortest, "maxLength": longest, "pattern": pattern}:
                return Annotated[
                    str, msgspec.Meta(min_length=shortest, max_length=longest, pattern=pattern)
                ]
            case {"type": "integer"}:
                return Annotated[int, msgspec.Meta(ge=node["minimum"], le=node["maximum"])]
            case {"type": "object"}:
                return dict[
                    annotation(node["propertyNames"]), annotation(node["additionalProperties"])
                ]
        return None

    fields = [(name, annotation(node)) for name, node in properties.items()]
    return msgspec.defstruct("Usage", fields, forbid_unknown_fields=True)
