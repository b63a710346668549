"""Finds what a reference points at: in its own file, in another local one, or in the standard."""

import os
import posixpath
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import url2pathname

from .. import check
from ..drafts import DEFINITIONS, Draft, draft_named, metaschema, subschemas
from ..refusal import Location, RefusalError
from ..schema import Json
from .files import read_json

RECURSIVE_ANCHOR = ""
"""`$recursiveAnchor` of 2019-09 is a dynamic anchor without a name."""


@dataclass(eq=False)
class Resource:
    """A schema with an address of its own: a file, or a part of one that has an `$id`."""

    uri: str
    draft: Draft
    file: Path | None
    file_uri: str
    """The address of the whole file, from which those of its neighbours are reckoned."""
    anchors: dict[str, "Site"] = field(default_factory=dict)
    dynamic_anchors: dict[str, "Site"] = field(default_factory=dict)


@dataclass(eq=False)
class Site:
    """A schema as it is written."""

    location: Location
    content: Json
    resource: Resource


class Library:
    """The files that have been read, indexed by address."""

    def __init__(self) -> None:
        self.sites: dict[Location, Site] = {}
        self._by_uri: dict[str, Site] = {}
        self._by_file: dict[Path, Site] = {}

    @property
    def documents(self) -> dict[Path, Json]:
        return {file: site.content for file, site in self._by_file.items()}

    def open(self, file: Path, draft: Draft = Draft.V2020) -> Site:
        """`draft` holds if the file names none."""
        whole = file.resolve()
        if whole not in self._by_file:
            content = read_json(file)
            self._by_file[whole] = self._add(content, str(file), whole.as_uri(), draft, file)
        return self._by_file[whole]

    def resolve(self, site: Site, keyword: str) -> Site:
        reference, place = site.content[keyword], site.location.at(keyword)
        if not isinstance(reference, str):
            raise RefusalError(place, "a reference must be a string")
        address, _, fragment = reference.partition("#")
        uri = _joined(site.resource.uri, address, place)
        root = self._by_uri.get(uri) or self._fetch(uri, address, site.resource, place)
        fragment = unquote(fragment)
        if fragment.startswith("/"):
            target = self._follow(root, fragment)
        else:
            target = root.resource.anchors.get(fragment) if fragment else root
        if target is None:
            hint = f"{reference!r} points at nothing in {root.location.file}; check its spelling"
            raise RefusalError(place, hint)
        return target

    def _add(self, content: Json, name: str, uri: str, draft: Draft, file: Path | None) -> Site:
        site = self._index(content, Location(name), Resource(uri, draft, file, uri), is_new=True)
        self._by_uri[uri] = site
        return site

    def _index(self, content: Json, location: Location, resource: Resource, is_new: bool) -> Site:
        """`is_new` says that no metaschema has seen this content yet."""
        draft = resource.draft
        if isinstance(content, dict) and isinstance(content.get("$schema"), str):
            draft, is_new = _draft_of(content, location), True
        if is_new:
            check.against_metaschema(content, draft, location)
        site = self.sites[location] = Site(location, content, resource)
        if not isinstance(content, dict):
            return site

        identifier = "" if draft.hides_siblings(content) else content.get(draft.id_keyword, "")
        address, _, anchor = identifier.partition("#")
        if address or not location.path:
            uri = _joined(resource.uri, address, location.at(draft.id_keyword))
            file_uri = resource.file_uri if location.path else uri
            resource = site.resource = Resource(uri, draft, resource.file, file_uri)
            self._by_uri.setdefault(uri, site)
            if draft is Draft.V2019 and content.get("$recursiveAnchor"):
                resource.dynamic_anchors[RECURSIVE_ANCHOR] = site
        if draft >= Draft.V2019:
            anchor = content.get("$anchor", "")
        if anchor:
            resource.anchors.setdefault(anchor, site)
        if draft is Draft.V2020 and (anchor := content.get("$dynamicAnchor")):
            resource.anchors[anchor] = resource.dynamic_anchors[anchor] = site

        for steps, member in subschemas(content, resource.draft):
            self._index(member, location.at(*steps), resource, is_new=steps[0] in DEFINITIONS)
        return site

    def _follow(self, root: Site, pointer: str) -> Site | None:
        content, location, resource = root.content, root.location, root.resource
        for escaped in pointer.split("/")[1:]:
            step = escaped.replace("~1", "/").replace("~0", "~")
            if isinstance(content, list):
                content = {str(index): member for index, member in enumerate(content)}
            if not isinstance(content, dict) or step not in content:
                return None
            content, location = content[step], location.at(step)
            if location in self.sites:
                resource = self.sites[location].resource
        return self.sites.get(location) or self._index(content, location, resource, is_new=True)

    def _fetch(self, uri: str, address: str, origin: Resource, place: Location) -> Site:
        if (content := metaschema(uri)) is not None:
            return self._add(content, uri, uri, origin.draft, None)
        file = _local_file(uri, address, origin)
        if file and os.path.isfile(file):  # noqa: PTH113 (it takes any name without raising)
            self._by_uri[uri] = self.open(file, origin.draft)
        elif origin.file:
            self._open_neighbour_with_id(uri, origin.file.parent, origin.draft)
        if uri in self._by_uri:
            return self._by_uri[uri]
        if urlsplit(uri).scheme == "file" or not urlsplit(address).scheme:
            raise RefusalError(place, f"there is no file {str(file or address)!r}")
        hint = f"{uri!r} is not a local file, and the network is never used; "
        raise RefusalError(
            place, hint + "save it beside this schema, with that address as its `$id`"
        )

    def _open_neighbour_with_id(self, uri: str, folder: Path, draft: Draft) -> None:
        for file in sorted(filter(Path.is_file, folder.glob("*.json"))):
            content = None
            with suppress(RefusalError):  # most files in a folder are no concern of this schema's
                content = read_json(file)
            identifier = isinstance(content, dict) and content.get("$id", content.get("id"))
            if str(identifier).rstrip("#") == uri:
                self._by_uri[uri] = self.open(file, draft)
                return


def _draft_of(content: dict[str, Json], location: Location) -> Draft:
    if draft := draft_named(content["$schema"]):
        return draft
    known = ", ".join(draft.label for draft in Draft)
    raise RefusalError(location.at("$schema"), f"not a draft that is supported: use one of {known}")


def _joined(base: str, address: str, place: Location) -> str:
    try:
        urlsplit(address)
        return urljoin(base, address) if address else base
    except ValueError as error:
        raise RefusalError(place, f"not a valid address: {error}") from None


def _local_file(uri: str, address: str, origin: Resource) -> Path | None:
    """Where `uri` would be, if files lie on disk as their addresses do."""
    if origin.file is None:
        return None
    target, here = urlsplit(uri), urlsplit(origin.file_uri)
    if (target.scheme, target.netloc) == (here.scheme, here.netloc) and here.path.startswith("/"):
        relative = posixpath.relpath(target.path or "/", posixpath.dirname(here.path))
    elif not urlsplit(address).scheme and not address.startswith("/"):
        relative = address
    else:
        return None
    return Path(os.path.normpath(origin.file.parent / url2pathname(relative)))
