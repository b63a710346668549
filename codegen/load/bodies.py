"""Finds the schemas of an API's requests, responses and messages, and names them."""

from collections.abc import Iterator
from typing import NamedTuple

from ..refusal import Location, RefusalError, Warnings
from ..schema import Json
from ..words import pascal_case
from .references import Library, Site

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_JSON_FORMATS = (
    "application/vnd.aai.asyncapi",
    "application/vnd.oai.openapi",
    "application/schema",
)
_MOST_REFERENCES_IN_A_ROW = 20


class Part(NamedTuple):
    """Any value in the files of an API."""

    file: Site
    path: tuple[str, ...]
    content: Json

    @property
    def location(self) -> Location:
        return self.file.location.at(*self.path)

    def at(self, *steps: str) -> "Part":
        """Its content is None if there is no such value."""
        content = self.content
        for step in steps:
            if isinstance(content, list):
                content = {str(index): member for index, member in enumerate(content)}
            content = content.get(step) if isinstance(content, dict) else None
        return Part(self.file, (*self.path, *steps), content)

    def members(self) -> Iterator[tuple[str, "Part"]]:
        content = self.content
        if isinstance(content, list):
            content = {str(index): member for index, member in enumerate(content)}
        for key, member in content.items() if isinstance(content, dict) else ():
            if not key.startswith("x-"):
                yield key, Part(self.file, (*self.path, key), member)


_Named = Iterator[tuple[str, Part]]


class Bodies:
    def __init__(self, library: Library, warnings: Warnings) -> None:
        self._library, self._warnings = library, warnings
        self._seen: set[Location] = set()

    def of(self, api: Part) -> _Named:
        """Components come first, so that a body which several operations share has its own name."""
        components = api.at("components")
        for name, request in self._each(components.at("requestBodies")):
            yield from self._content(_ending(name, "Request"), request)
        for holder in (components, api):  # Swagger has these at the top
            for name, response in self._each(holder.at("responses")):
                yield from self._content(_ending(name, "Response"), response)
        for name, message in self._each(components.at("messages")):
            yield from self._message(name, message)
        for holder in (api.at("paths"), api.at("webhooks"), components.at("pathItems")):
            for path, item in self._each(holder):
                yield from self._path_item(path, item)
        for holder in (api.at("channels"), components.at("channels")):
            for name, channel in self._each(holder):
                yield from self._channel(name, channel)

    def schema_in(self, part: Part, format_: Json = None) -> Part | None:
        """AsyncAPI may wrap a schema, to say that it is in another language, such as Avro."""
        if part.at("schemaFormat").content and part.at("schema").content is not None:
            format_, part = part.at("schemaFormat").content, part.at("schema")
        if format_ and not str(format_).startswith(_JSON_FORMATS):
            self._warnings.add(part.location, f"left out: {format_} is not JSON Schema")
            return None
        return part

    def _path_item(self, path: str, item: Part) -> _Named:
        operations = [(method, item.at(method)) for method in _METHODS]
        for method, written in (*operations, *item.at("additionalOperations").members()):
            if (operation := self._resolved(written)) is None:
                continue
            name = pascal_case(str(operation.at("operationId").content or f"{method} {path}"))
            parameters = [
                p for each in (item, operation) for _, p in self._each(each.at("parameters"))
            ]
            requests = [each for each in parameters if each.at("in").content == "body"]
            if body := self._resolved(operation.at("requestBody")):
                requests.append(body)
            for request in requests:
                yield from self._content(f"{name}Request", request)
            codes = [code for code, _ in operation.at("responses").members()]
            usual = next((code for code in codes if code.startswith("2")), None)
            for code, response in self._each(operation.at("responses")):
                suffix = "" if code == usual else pascal_case(code)
                yield from self._content(f"{name}Response{suffix}", response)
            for event, callback in self._each(operation.at("callbacks")):
                for _, inner in self._each(callback):
                    yield from self._path_item(event, inner)

    def _content(self, name: str, body: Part) -> _Named:
        """Media types with equal schemas, as for JSON and a form, give one type."""
        media = [each for _, each in self._each(body.at("content"))]
        found: list[Json] = []
        for schema in (each.at(key) for each in (body, *media) for key in ("schema", "itemSchema")):
            if isinstance(schema.content, dict) and schema.content not in found:
                found.append(schema.content)
                yield name, schema

    def _channel(self, name: str, channel: Part) -> _Named:
        for own_name, message in self._each(channel.at("messages")):
            yield from self._message(own_name, message)
        for action in ("publish", "subscribe"):  # as version 2 has them
            operation = channel.at(action)
            own_name = str(operation.at("operationId").content or f"{name} {action}")
            if sent := self._resolved(operation.at("message")):
                for each in (sent, *(one for _, one in self._each(sent.at("oneOf")))):
                    yield from self._message(str(each.at("name").content or own_name), each)

    def _message(self, name: str, message: Part) -> _Named:
        for key, format_ in (("payload", message.at("schemaFormat").content), ("headers", None)):
            if isinstance(message.at(key).content, dict) and (
                schema := self.schema_in(message.at(key), format_)
            ):
                yield _ending(name, key.capitalize()), schema

    def _each(self, holder: Part) -> _Named:
        if isinstance(holder.at("$ref").content, str):
            holder = self._resolved(holder) or holder.at("")
        for key, member in holder.members():
            if resolved := self._resolved(member):
                yield key, resolved

    def _resolved(self, part: Part) -> Part | None:
        """What a reference leads to. None if there is nothing, or it has been met before."""
        place = part.location
        try:
            for _ in range(_MOST_REFERENCES_IN_A_ROW):
                if not isinstance(reference := part.at("$ref").content, str):
                    break
                file, pointer = self._library.file_of(
                    part.file, reference, part.location.at("$ref")
                )
                steps = (s.replace("~1", "/").replace("~0", "~") for s in pointer.split("/")[1:])
                part = Part(file, (), self._library.written(file)).at(*steps)
                if part.content is None:
                    raise RefusalError(place.at("$ref"), f"{reference!r} points at nothing")
        except RefusalError as fault:
            self._warnings.add(place, f"left out: {fault}")
            return None
        if part.content is None or part.location in self._seen:
            return None
        self._seen.add(part.location)
        return part


def _ending(name: str, ending: str) -> str:
    return pascal_case(name).removesuffix(ending) + ending
