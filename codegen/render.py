"""Has datamodel-code-generator write lowered definitions as source, and ruff format it."""

import json
import re
import subprocess
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import datamodel_code_generator as generator
from jinja2 import Template

from codegen import source
from codegen.definitions import Alias, Class, Field, Module, named
from codegen.document import Json
from codegen.settings import Target

_TEMPLATES = Path(__file__).with_name("templates")
_MODELS = "agent_events.models"
_RUNTIME_NAMES = {
    "typing": ["TYPE_CHECKING", "Annotated", "Literal", "Required", "TypeAlias"],
    "typing_extensions": ["TypedDict"],  # Pydantic cannot validate Python 3.11's own
    "collections.abc": ["Mapping", "Sequence"],
    "pydantic": ["StringConstraints"],
    f"{_MODELS}.base": ["ClosedModel", "OpenModel"],
    f"{_MODELS}.containers": [
        *("EMPTY_MAP", "Frozen", "FrozenJsonObject", "FrozenJsonValue", "JsonObject", "JsonValue")
    ],
    f"{_MODELS}.keys": ["Key", "OptionalKey"],
    f"{_MODELS}.rules": ["Explain", "Rule"],
    f"{_MODELS}.scalars": [
        *("DateTime", "ExactLiteral", "Integer", "Number", "UtcDateTime", "WholeNumber")
    ],
    f"{_MODELS}.unions": ["Tagged", "TaggedUnion"],
}
IMPORTED_NAMES = {name: module for module, names in _RUNTIME_NAMES.items() for name in names}


def render_models(module: Module, target: Target) -> str:
    # Aliases first, where nothing that they use forces another order.
    definitions = sorted(module.definitions.values(), key=lambda d: isinstance(d, Class))
    code = _generate(
        definitions, IMPORTED_NAMES, target, generator.DataModelType.PydanticV2BaseModel
    )
    if module.union:
        union = Template((_TEMPLATES / "union.jinja2").read_text(encoding="utf-8"))
        code += union.render(
            union=module.union, doc=source.docstring(module.union.description, " " * 8)
        )
    return _format(_header(f"The models of `{target.root}`.", target) + code)


def render_keywords(classes: list[Class], module: Module, target: Target) -> str:
    imported = IMPORTED_NAMES | dict.fromkeys(module.definitions, f"{_MODELS}.{target.module}")
    code = _generate(classes, imported, target, generator.DataModelType.TypingTypedDict)
    return _format(_header(f"The keywords of the builders of `{target.root}`.", target) + code)


def render_exports(modules: Mapping[str, Module]) -> str:
    lines = [
        '"""The public models.\n\nGenerated from schemas/ by `make generate`. Do not edit.\n"""\n'
    ]
    for name, module in modules.items():
        lines.append(f"from {_MODELS}.{name} import {', '.join(module.public_names)}")
    exported = sorted(name for module in modules.values() for name in module.public_names)
    return _format("\n".join([*lines, f"\n__all__ = {exported}\n"]))


def _header(summary: str, target: Target) -> str:
    origin = f"Generated from schemas/{target.schema_file} by `make generate`. Do not edit."
    imports = (f"from {module} import {name}\n" for name, module in IMPORTED_NAMES.items())
    return f'"""{summary}\n\n{origin}\n"""\n\n{"".join(imports)}'


def _generate(
    definitions: Iterable[Alias | Class],
    imported: Mapping[str, str],
    target: Target,
    output_type: generator.DataModelType,
) -> str:
    schemas: dict[str, Json] = {
        name: {"x-python-import": {"module": module, "name": name}}
        for name, module in imported.items()
    }
    template_data: defaultdict[str, Json] = defaultdict(dict)
    for definition in definitions:
        is_alias = isinstance(definition, Alias)
        doc = definition.description and source.docstring(
            definition.description, "" if is_alias else "    "
        )
        if isinstance(definition, Alias):
            schemas[definition.name] = definition.hint
            template_data[definition.name] = {"doc": doc, "markers": definition.markers}
        else:
            schemas[definition.name] = _class_schema(definition)
            template_data[definition.name] = {"doc": doc, **_class_data(definition)}

    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        code = generator.generate(
            json.dumps({"$defs": schemas}),
            input_file_type=generator.InputFileType.JsonSchema,
            output_model_type=output_type,
            target_python_version=generator.PythonVersion.PY_311,
            custom_template_dir=_TEMPLATES,
            extra_template_data=template_data,
            custom_file_header="\n",
            formatters=[],
            skip_root_model=True,
            strict_refs=True,
            disable_future_imports=True,
            enum_field_as_literal=generator.LiteralType.All,
            use_type_alias=True,
            use_x_python_import_for_every_ref=True,
            use_generic_container_types=target.frozen_throughout,
        )
    # The header has the imports that the templates need.
    body = re.sub(r"(?m)^from typing\w* import .*\n", "", str(code))
    return re.sub(r"\n{3,}", "\n\n", body)


def _class_schema(model: Class) -> Json:
    properties = {field.name: field.hint for field in model.fields}
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    return schema | ({"allOf": [named(model.parent.name)]} if model.parent else {})


def _class_data(model: Class) -> Json:
    rules = [source.rule(rule) for rule in model.rules]
    if rules and model.parent and model.parent.rules:
        rules.insert(0, f"*{model.parent.name}.__rules__")
    return {
        "parent": model.parent and model.parent.name,
        "is_closed": model.is_closed,
        "rules": rules,
        "declared": [
            {
                "name": field.name,
                "markers": _markers(field),
                "default": _constructor_default(field),
                "is_required": field.is_required,
                "doc": field.description and source.docstring(field.description, "    "),
            }
            for field in model.fields
        ],
    }


def _markers(field: Field) -> list[str]:
    markers = []
    if not field.is_required:
        nullable = {"nullable": True} if field.type.is_nullable else {}
        markers.append(source.call("OptionalKey", field.key, **nullable))
    elif field.key != field.name:
        markers.append(source.call("Key", field.key))
    return [*markers, source.call("Explain", field.explanation)] if field.explanation else markers


def _constructor_default(field: Field) -> str | None:
    if not field.is_required or field.type.is_nullable:
        return "None"
    return "EMPTY_MAP" if field.type.can_be_empty_map else field.type.constant


def _format(code: str) -> str:
    options = ["--quiet", "--isolated", "--line-length=100", "--target-version=py311"]
    tidy_imports = ["check", "--fix-only", "--select=F401,F811,I,RUF022"]
    tidy_imports += ["--config", "lint.isort.known-first-party=['agent_events']"]
    tidy_imports += ["--config", "lint.isort.split-on-trailing-comma=false"]
    for command in (tidy_imports, ["format"]):
        code = subprocess.run(
            [sys.executable, "-m", "ruff", *command, *options, "--no-cache", "-"],
            input=code,
            encoding="utf-8",
            capture_output=True,
            check=True,
        ).stdout
    return code
