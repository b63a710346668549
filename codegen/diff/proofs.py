"""What jsonschema-rs can prove about two schemas. False means only that there is no proof."""

import jsonschema_rs
from jsonschema_rs import canonical

from ..schema import Schema
from ..validator import standalone


def covers(wider: Schema, narrower: Schema) -> bool:
    if repr(standalone(wider)) == repr(standalone(narrower)):  # `==` would take true for 1
        return True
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
