"""Finds the kind and version of an event, from the generated table."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import islice

from pydantic import ValidationError

from agent_events.exact import Model
from agent_events.exact.base import is_open
from agent_events.runtime.errors import InvalidEventError, from_pydantic, invalid
from agent_events.runtime.sdk import Sdk, Signature, Version, kind_of

_MANY_KEYS = 100


def of_kind(sdk: Sdk, event: Model, kind: str) -> Model:
    if not isinstance(event, sdk.classes_of(kind)):
        raise invalid(f"this is {_an_event(str(kind_of(event)))}, not {_an_event(kind)}")
    return event


def validate(sdk: Sdk, document: object) -> Model:
    """No two versions accept one document, so signatures decide only the speed and the message."""
    if not isinstance(document, Mapping):
        raise invalid("an event must be a JSON object")
    plain = document if type(document) is dict else dict(document)
    marked = [version for version in sdk.versions if _has(plain, version.kind_signature)]
    # An agent event may hold any undeclared key, another kind's signature too, so it comes first.
    marked.sort(key=lambda version: version.kind != "agent")
    of_its_kind = [version for version in marked if version.kind == marked[0].kind]
    meant = _version_meant(plain, of_its_kind)

    refusal = None
    if meant:
        sample = _without_surplus_keys(plain, meant)
        try:
            return _as_version(meant, sample)
        except ValidationError as error:
            refusal = from_pydantic(
                error, is_tagged=meant.is_tagged, unseen=len(plain) - len(sample)
            )
    for version in sdk.versions:  # a signature can mislead, and a kind may have none
        if version is not meant and (version in marked or not version.kind_signature):
            with suppress(ValidationError):
                return _as_version(version, plain)
    usage = sdk.versions_of("usage")
    if not marked and (wrapped := _wrapped(sdk, plain)):
        raise wrapped
    raise _newer(plain, of_its_kind or usage) or refusal or _unmarked(sdk, of_its_kind)


def _version_meant(document: Mapping[str, object], versions: list[Version]) -> Version | None:
    """Among the versions of one kind: that which the document names, or else one with no signature."""
    if len(versions) == 1:
        return versions[0]
    named = [version for version in versions if _has(document, version.version_signature)]
    unmarked = [version for version in versions if not version.version_signature]
    return next(iter(named + unmarked), None)


def _as_version(version: Version, document: dict[str, object]) -> Model:
    event: Model = version.model.__pydantic_validator__.validate_python(document)
    return event


def _without_surplus_keys(document: dict[str, object], version: Version) -> dict[str, object]:
    """A closed model would make an error of each undeclared key, and there may be a million."""
    if len(document) < _MANY_KEYS or any(map(is_open, version.classes)):
        return document
    declared = {key for model in version.classes for key in model.__layout__.wire_names.values()}
    return dict(islice(document.items(), len(declared) + _MANY_KEYS)) | {
        key: document[key] for key in declared if key in document
    }


def _has(document: Mapping[str, object], signature: Signature) -> bool:
    for key, values in signature.items():
        return key in document and (values is None or document[key] in values)
    return False


def _newer(document: Mapping[str, object], versions: list[Version]) -> InvalidEventError | None:
    for key in versions[-1].version_signature:
        given, known = document.get(key), [v for v in _known(versions, key) if isinstance(v, int)]
        if known and isinstance(given, int | float) and given >= max(known) + 1:
            reason = f"is newer than {max(known)}, the last that this release reads"
            return invalid(f"{reason}; upgrade agent-events", key)
    return None


def _wrapped(sdk: Sdk, document: Mapping[str, object]) -> InvalidEventError | None:
    for name, value in islice(document.items(), _MANY_KEYS):
        if (isinstance(value, dict) and any(key in value for key in sdk.signature_keys)) or (
            isinstance(value, str) and any(f'"{key}"' in value for key in sdk.signature_keys)
        ):
            return invalid(
                f"the event is wrapped in the key {name!r:.40}, as Docker and log collectors wrap"
                " each line; take it out of that key first"
            )
    return None


def _unmarked(sdk: Sdk, versions: list[Version]) -> InvalidEventError:
    """Why a document is of no kind, or, given its kind's versions, of none of them."""
    for key in versions[-1].version_signature if versions else ():
        known = " or ".join(map(repr, _known(versions, key)))
        return invalid(f"must be {known}, the versions that this release reads", key)
    (first, key), *others = {v.kind: key for v in sdk.versions for key in v.kind_signature}.items()
    likewise = ", and ".join(f"{other} is of {_an_event(kind)}" for kind, other in others)
    return invalid(f"is required of {_an_event(first)}, as {likewise}", key)


def _known(versions: list[Version], key: str) -> list[str | int]:
    return [value for version in versions for value in version.version_signature.get(key) or ()]


def _an_event(kind: str) -> str:
    return f"{'an' if kind[0] in 'aeio' else 'a'} {kind} event"
