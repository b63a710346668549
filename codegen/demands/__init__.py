"""Reasons about what a schema demands of a value. Lowering, `diff` and `sdk` all build on it.

A facet is one constraint, such as `minLength: 1`. A case is all the facets that one value must meet.
"""
