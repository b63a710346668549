"""What jsonschema-rs can prove about two schemas. False means only that there is no proof."""

import jsonschema_rs
from jsonschema_rs import canonical

from ..schema import Schema
from ..validator import standalone


def are_identical(first: Schema, second: Schema) -> bool:
    """Whether they state the same constraints, also in all that they refer to."""
    return repr(standalone(first)) == repr(standalone(second))  # `==` would take true for 1


def covers(wider: Schema, narrower: Schema) -> bool:
    try:
        return _canonical(wider).covers(_canonical(narrower)) == canonical.Containment.YES
    except canonical.CanonicalizationError:
        return False


def are_disjoint(first: Schema, second: Schema) -> bool:
    both = Schema(first.location, lists={"allOf": [first, second]})
    try:
        return _canonical(both).satisfiability() == canonical.Satisfiability.NO
    except canonical.CanonicalizationError:
        return False


def _canonical(schema: Schema) -> jsonschema_rs.CanonicalSchema:
    return jsonschema_rs.canonicalize(standalone(schema), validate_formats=True, offline=True)
