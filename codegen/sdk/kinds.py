"""Proves that the kinds and versions can be told apart, and writes the table of them."""

from collections.abc import Sequence
from itertools import combinations

from ..config import LINE_LENGTH
from ..demands.cases import Case, Cases
from ..demands.facets import CHOICES
from ..diff.proofs import are_disjoint
from ..emit import source as spelling
from ..refusal import RefusalError
from ..schema import Json, Kind
from .sources import Source

_VERSION_KEY = "schema_version"


def refuse_overlaps(sources: Sequence[Source]) -> None:
    """An event that two schemas accept could be read as the wrong one."""
    cases = Cases()
    for first, second in combinations(sources, 2):
        pairs = ((a, b) for a in _forms(cases, first) for b in _forms(cases, second))
        if all(cases.are_disjoint(a, b) for a, b in pairs):
            continue
        if not are_disjoint(first.loaded.root, second.loaded.root):
            remedy = (
                f"a required key with a constant of its own, such as `{_VERSION_KEY}`"
                if first.kind == second.kind
                else 'a required key with a constant of its own, and `"additionalProperties": false`'
            )
            hint = f"its events cannot be told from those of {first.file.name}; give it {remedy}"
            raise RefusalError(second.loaded.root.location.at("properties"), hint)


def table(sources: Sequence[Source]) -> dict[str, object]:
    """What the templates say of the kinds and versions."""
    cases = Cases()
    kinds = list(dict.fromkeys(source.kind for source in sources))
    rows = []
    for source in sources:
        siblings = [other for other in sources if other.kind == source.kind]
        others = [other for other in sources if other.kind != source.kind]
        keywords = {
            "kind_signature": _kind_signature(cases, source, others),
            "version_signature": _version_signature(cases, source, siblings),
            "is_current": source.is_current,
            **{name: by_path for name, by_path in vars(source.steps[-1]).items() if by_path},
        }
        lines = [
            f"{spelling.literal(source.kind)},",
            f"{source.version},",
            f"{_qualified(source)},",
        ]
        for name, value in keywords.items():
            lines += spelling.laid_out(f"{name}=", value, ",", LINE_LENGTH - 8)
        rows.append(lines)

    def of_kind(*wanted: str) -> list[str]:
        return [_qualified(source) for source in sources if source.kind in wanted]

    aliases = {
        "AnyUsageEvent": of_kind("usage"),
        "AnyAgentEvent": of_kind("agent"),
        "Event": ["AnyUsageEvent", "AnyAgentEvent", *of_kind(*kinds[2:])],
        "CurrentEvent": [_qualified(source) for source in sources if source.is_current],
    }
    return {
        "kinds": spelling.literal(kinds),
        "modules": [source.module for source in sources],
        "current": {source.kind: source.module for source in sources if source.is_current},
        "aliases": {name: _alias(name, members) for name, members in aliases.items()},
        "versions": rows,
    }


def _alias(name: str, members: list[str]) -> str:
    line = f"{name}: TypeAlias = {' | '.join(members)}"
    if len(line) <= LINE_LENGTH:
        return line
    return f"{name}: TypeAlias = (\n    " + "\n    | ".join(members) + "\n)"


def _qualified(source: Source) -> str:
    return f"{source.module}.{source.root}"


def _forms(cases: Cases, source: Source) -> list[Case]:
    """The root, or each of its variants."""
    root = cases.narrowed(cases.of(source.loaded.root), Kind.OBJECT)
    for choice in root.having(*CHOICES):
        return [cases.extended(root.without([choice]), [branch]) for branch in choice.branches]
    return [root]


def _required(cases: Cases, source: Source) -> dict[str, list[Json] | None]:
    """The keys that every event has, and their values where those are listed."""
    forms = _forms(cases, source)
    required: dict[str, list[Json] | None] = {}
    for key in forms[0].required_keys:
        if all(key in form.required_keys for form in forms):
            listings = [cases.listed(cases.member(form, key)) for form in forms]
            values = [value for listing in listings for value in listing or ()]
            is_listed = all(listings) and all(type(value) in (str, int) for value in values)
            required[key] = list(dict.fromkeys(values)) if is_listed else None
    return required


def _kind_signature(cases: Cases, source: Source, others: Sequence[Source]) -> dict[str, Json]:
    if source.settings.signature_key and source.settings.signature_key in _required(cases, source):
        return {source.settings.signature_key: None}
    theirs = [_required(cases, other) for other in others]
    own = sorted(_required(cases, source).items(), key=lambda item: item[1] is None)
    for key, values in own:
        listings = [required[key] for required in theirs if key in required]
        if key != _VERSION_KEY and all(
            values and other and not {*values} & {*other} for other in listings
        ):
            return {key: values if listings else None}
    return {}


def _version_signature(cases: Cases, source: Source, siblings: Sequence[Source]) -> dict[str, Json]:
    listings = [_required(cases, sibling) for sibling in siblings]
    own = _required(cases, source)
    for key in [_VERSION_KEY, *own] if len(siblings) > 1 else [_VERSION_KEY]:
        values = [value for listing in listings for value in listing.get(key) or ()]
        if own.get(key) and len(values) == len(set(values)):
            return {key: own[key]}
    return {}
