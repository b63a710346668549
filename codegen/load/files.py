"""Reads one file of JSON or YAML, within the limits."""

import json
import math
import re
from collections import Counter
from pathlib import Path

from ..config import MAX_DEPTH, MAX_FILE_BYTES
from ..refusal import Location, RefusalError
from ..schema import Json
from .yaml import parse_yaml

YAML_SUFFIXES = (".yaml", ".yml")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep; move the inner parts to `$defs`"


class _Repeats(dict[str, Json]):
    """An object in which `key` stood twice."""

    key: str


def read_document(path: Path) -> Json:
    location = Location(str(path))
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise RefusalError(location, f"larger than {MAX_FILE_BYTES:,} bytes, the limit")
        if content.startswith(b"#%RAML"):
            raise RefusalError(location, "RAML is not supported; convert it to OpenAPI")
        if path.suffix.lower() in YAML_SUFFIXES:
            document = parse_yaml(content, location)
        else:
            document = json.loads(content, object_pairs_hook=_object)
    except OSError as error:
        raise RefusalError(location, f"cannot read the file: {error.strerror}") from None
    except UnicodeError as error:
        raise RefusalError(location, f"save the file as UTF-8: {error}") from None
    except ValueError as error:
        raise RefusalError(location, f"not valid JSON: {error}") from None
    except RecursionError:
        raise RefusalError(location, _TOO_DEEP) from None
    _refuse_what_json_lacks(document, location)
    return document


def _object(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    members = dict(pairs)
    if len(members) == len(pairs):
        return members
    repeats = _Repeats(members)
    [(repeats.key, _)] = Counter(key for key, _ in pairs).most_common(1)
    return repeats


def _refuse_what_json_lacks(value: Json, location: Location) -> None:
    if len(location.path) > MAX_DEPTH:
        raise RefusalError(location, _TOO_DEEP)
    match value:
        case _Repeats():
            raise RefusalError(location.at(value.key), "this key stands twice; remove one")
        case dict():
            for key, member in value.items():
                _refuse_what_json_lacks(key, location)
                _refuse_what_json_lacks(member, location.at(key))
        case list():
            for index, member in enumerate(value):
                _refuse_what_json_lacks(member, location.at(index))
        case float() if not math.isfinite(value):
            raise RefusalError(location, "not a finite number")
        case str() if not value.isascii() and _SURROGATE.search(value):
            raise RefusalError(location, "holds half of a surrogate pair, which is not text")
