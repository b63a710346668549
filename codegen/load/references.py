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
from ..refusal import Location, RefusalError, Warnings
from ..schema import Json
from . import apis
from .apis import Api
from .files import YAML_SUFFIXES, read_document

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
    api: Api | None = None
    """Set in an API description, and in the files that it refers to."""
    anchors: dict[str, "Site"] = field(default_factory=dict)
    dynamic_anchors: dict[str, "Site"] = field(default_factory=dict)


@dataclass(eq=False)
class Site:
    """A schema as it is written."""

    location: Location
    content: Json
    resource: Resource
    faults: list[RefusalError] = field(default_factory=list)
    """Its invalid keywords, which `content` then lacks."""


class Library:
    """The files that have been read, indexed by address."""

    def __init__(self, warnings: Warnings, chosen_draft: Draft | None) -> None:
        """`chosen_draft` holds where a `$schema` is not one that is known."""
        self._chosen_draft = chosen_draft
        self.sites: dict[Location, Site] = {}
        self.documents: dict[Path, Json] = {}
        """Each file as it is written."""
        self.descriptions: list[Site] = []
        """The files that describe an API."""
        self._warnings = warnings
        self._written: dict[Location, Json] = {}
        self._by_uri: dict[str, Site] = {}
        self._by_file: dict[Path, Site] = {}

    def open(self, file: Path, draft: Draft, api: Api | None = None) -> Site:
        """`draft` and `api` hold if the file names none."""
        whole = file.resolve()
        if whole not in self._by_file:
            content = self.documents[whole] = read_document(file)
            location = Location(str(file))
            if own_api := apis.api_of(content, location):
                draft, api = own_api.draft, own_api
            elif isinstance(content, dict) and apis.is_own_dialect(content.get("$schema")):
                draft, api = Draft.V2020, apis.OPENAPI_3_1
            resource = Resource(whole.as_uri(), draft, file, whole.as_uri(), api)
            self._by_file[whole] = self._add(content, location, resource, is_schema=not own_api)
            if own_api:
                self.descriptions.append(self._by_file[whole])
        return self._by_file[whole]

    def resolve(self, site: Site, keyword: str) -> Site:
        reference, place = site.content[keyword], site.location.at(keyword)
        if not isinstance(reference, str):
            raise RefusalError(place, "a reference must be a string")
        return self.find(site, reference, place)

    def file_of(self, site: Site, reference: str, place: Location) -> tuple[Site, str]:
        """The resource that a reference leads into, and the fragment that is left."""
        address, _, fragment = reference.partition("#")
        uri = _joined(site.resource.uri, address, place)
        root = self._by_uri.get(uri) or self._fetch(uri, address, site.resource, place)
        return root, unquote(fragment)

    def written(self, root: Site) -> Json:
        """A whole file, as it is written."""
        return self._written.get(root.location, root.content)

    def find(self, site: Site, reference: str, place: Location) -> Site:
        root, fragment = self.file_of(site, reference, place)
        if fragment.startswith("/"):
            target = self.follow(root, fragment)
        else:
            target = root.resource.anchors.get(fragment) if fragment else root
        if target is None:
            hint = f"{reference!r} points at nothing in {root.location.file}; check its spelling"
            raise RefusalError(place, hint)
        return target

    def _add(
        self, content: Json, location: Location, resource: Resource, *, is_schema: bool = True
    ) -> Site:
        self._written[location] = content
        site = self._by_uri[resource.uri] = self._index_new(
            content if is_schema else {}, location, resource
        )
        return site

    def _index_new(self, content: Json, location: Location, resource: Resource) -> Site:
        if resource.api:
            content = apis.as_json_schema(content, resource.api, location, self._warnings)
        return self._index(content, location, resource, is_valid=False)

    def _index(self, content: Json, location: Location, resource: Resource, is_valid: bool) -> Site:
        """`is_valid` says that a metaschema has accepted this content, as a part of a larger one."""
        if location in self.sites:
            return self.sites[location]
        draft, faults = resource.draft, list[RefusalError]()
        if isinstance(content, dict) and isinstance(content.get("$schema"), str):
            is_valid = False
            if named := draft_named(content["$schema"]) or self._chosen_draft:
                draft = named
            else:
                content, faults = True, [_unknown_draft(location)]
        if not (is_valid := is_valid or check.is_valid(content, draft)):
            content, faults = check.without_faults(content, draft, location)
        site = self.sites[location] = Site(location, content, resource, faults)
        if not isinstance(content, dict):
            return site

        identifier = "" if draft.hides_siblings(content) else content.get(draft.id_keyword, "")
        address, _, anchor = identifier.partition("#")
        if address or not location.path:
            uri = _joined(resource.uri, address, location.at(draft.id_keyword))
            file_uri = resource.file_uri if location.path else uri
            resource = site.resource = Resource(uri, draft, resource.file, file_uri, resource.api)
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
            self._index(
                member, location.at(*steps), resource, is_valid and steps[0] not in DEFINITIONS
            )
        return site

    def follow(self, root: Site, pointer: str) -> Site | None:
        location, resource = root.location, root.resource
        content = self.written(root)
        for escaped in pointer.split("/")[1:]:
            step = escaped.replace("~1", "/").replace("~0", "~")
            if isinstance(content, list):
                content = {str(index): member for index, member in enumerate(content)}
            if not isinstance(content, dict) or step not in content:
                return None
            content, location = content[step], location.at(step)
            if location in self.sites:
                resource = self.sites[location].resource
        return self.sites.get(location) or self._index_new(content, location, resource)

    def _fetch(self, uri: str, address: str, origin: Resource, place: Location) -> Site:
        if (content := metaschema(uri)) is not None:
            return self._add(content, Location(uri), Resource(uri, origin.draft, None, uri))
        file = _local_file(uri, address, origin)
        if file and os.path.isfile(file):  # noqa: PTH113 (it takes any name without raising)
            self._by_uri[uri] = self.open(file, origin.draft, origin.api)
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
        named = (file for file in folder.glob("*") if file.suffix in (".json", *YAML_SUFFIXES))
        for file in sorted(filter(Path.is_file, named)):
            content = None
            with suppress(RefusalError):  # most files in a folder are no concern of this schema's
                content = read_document(file)
            identifier = isinstance(content, dict) and content.get("$id", content.get("id"))
            if str(identifier).rstrip("#") == uri:
                self._by_uri[uri] = self.open(file, draft)
                return


def _unknown_draft(location: Location) -> RefusalError:
    known = ", ".join(draft.label for draft in Draft)
    return RefusalError(
        location.at("$schema"),
        f"not a draft that is supported: use one of {known}, or pass --draft",
    )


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
