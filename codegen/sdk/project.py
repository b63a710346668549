"""Makes every file of an SDK, and tries them before any is written."""

from itertools import chain
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from .. import output
from ..config import LINE_LENGTH
from ..emit import source as spelling
from ..emit.imports import import_line, in_order_of_export
from ..job import Job
from ..package import Package, formatted
from ..pipeline import TOO_DEEP_TO, Compiled, compile_schema, within_the_stack
from ..refusal import RefusalError, Warnings
from ..trial import try_out_sdk
from . import exports, kinds
from .fit import refuse_misfit
from .keywords import keyword_module
from .settings import BINDINGS, BOUND_NAMES, SETTINGS
from .sources import Source, find_sources, root_name
from .statuses import Builder, builders_of
from .upgrades import earlier_keys

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    undefined=StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
)
_TEMPLATES.globals |= {
    "imports": lambda module, names: import_line(module, names, LINE_LENGTH),
    "assignment": lambda target, value: spelling.assignment(target, value, LINE_LENGTH).rstrip(),
}


def generate_sdk(job: Job, warnings: Warnings) -> Package:
    """Writes nothing."""
    folder = Path(job.schemas[0])
    sources = find_sources(folder, job.current, warnings)
    kinds.refuse_overlaps(sources)
    files, public, has_rules, builders = {}, {}, False, list[Builder]()
    for source in sources:
        compiled = _compiled(source, warnings)
        models = compiled.code.note + formatted(compiled.code.models)
        parts = {source.module: ("The models of", models)}
        if definitions := compiled.code.rule_definitions:
            parts[f"{source.module}_definitions"] = ("The schemas of the rules of", definitions)
        if source.is_current:
            released = source.settings.names.values()
            public[source] = exports.public_names(compiled, source.root, released)
        if source.is_current and source.settings.keyword_sets:
            own = builders_of(compiled) if source.kind == "usage" else []
            sets = [*source.settings.keyword_sets, *(builder.keywords for builder in own)]
            keywords = keyword_module(compiled, sets, source)
            parts[f"{source.kind}_keywords"] = ("The keywords of the builders of", keywords)
            builders += own
        for name, (summary, code) in parts.items():
            origin = f"{job.origin}/{source.file.name}"
            files[f"{name}.py"] = output.headed(f"{summary} `{source.root}`.", origin, code)
        has_rules |= compiled.code.has_rules

    names_by_module = exports.by_module(public, job.exports, job.out / "__init__.py")
    values = kinds.table(sources) | {
        "names_by_module": names_by_module,
        "exported": in_order_of_export(chain(BOUND_NAMES, *names_by_module.values())),
        "builders": builders,
    }
    for name, summary in BINDINGS.items():
        code = _TEMPLATES.get_template(f"{name}.py.jinja2").render(values)
        files[f"{name}.py"] = output.headed(summary, f"{job.origin}/", code)
    try_out_sdk(files, folder)
    return Package("The SDK", files, has_rules, None, is_sdk=True)


def _compiled(source: Source, warnings: Warnings) -> Compiled:
    with within_the_stack(source.file, TOO_DEEP_TO("find their types")):
        compiled = compile_schema(
            source.loaded,
            source.settings.options(source.root, earlier_keys(source.steps)),
            warnings,
            definitions_module=f".{source.module}_definitions",
            reserved=_reserved_names(),
        )
    if not compiled.code.is_root_a_class:
        hint = 'an event must have `"type": "object"`, or be a `oneOf` of such with a constant tag'
        raise RefusalError(source.loaded.root.location.at("type"), hint)
    refuse_misfit(source, compiled)
    return compiled


def _reserved_names() -> set[str]:
    """Those that the package exports, whatever its schemas say."""
    reserved = {*BOUND_NAMES, "ConfirmedKeywords", "UnknownKeywords"}
    for kind, settings in SETTINGS.items():
        keyword_sets = (keyword_set.name for keyword_set in settings.keyword_sets)
        reserved |= {root_name(kind), *settings.names.values(), *keyword_sets}
    return reserved
