"""Stage 5: has datamodel-code-generator write the named definitions and format them."""
