"""The names that generated code may import, which no type of a schema can take."""

EXACT = "agent_events.exact"

_BY_MODULE = {
    "typing": "TYPE_CHECKING Annotated Literal TypeAlias",
    "pydantic": "Field StrictBool",
    "pydantic.alias_generators": "to_camel to_pascal",
    EXACT: "ClosedModel OpenModel Omittable OmittableOrNull Tagged TaggedUnion Rule Explain "
    "Defaulted from_json NoneOf OrUuid Recursive "
    "Integer Number WholeNumber FiniteNumber NotFloat ExactLiteral Date DateTime UtcDateTime "
    "JsonValue JsonObject NonObject Nothing Positional "
    "EMPTY_MAP Frozen FrozenJsonValue FrozenJsonObject FrozenNonObject",
}
MODULE_OF = {name: module for module, names in _BY_MODULE.items() for name in names.split()}

RESERVED = frozenset(
    {*MODULE_OF, "DEFINITIONS"}
    # datamodel-code-generator imports these by itself.
    | {"Any", "BaseModel", "ConfigDict", "Dict", "Mapping", "Optional", "Sequence", "Union"}
    | {"NotRequired", "Required", "TypeAliasType", "TypedDict"}
)
