"""`jsonschema`, a validator that has no part in making models or in comparing schemas."""

from datetime import datetime

import jsonschema

FORMATS = jsonschema.FormatChecker(["date"])


@FORMATS.checks("date-time", raises=ValueError)
def is_date_time(value):
    return not isinstance(value, str) or datetime.fromisoformat(value.upper()).tzinfo


def outside_validator(schema):
    return jsonschema.validators.validator_for(schema)(schema, format_checker=FORMATS)
