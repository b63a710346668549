"""Stage 3: finds the types that say the most about a schema, and the rules for what is left.

A type may accept more than its schema, never less, and writes back what it read. Each facet that
a type does not enforce in full becomes a rule, so that the two together are exact.
"""

from .module import lower

__all__ = ["lower"]
