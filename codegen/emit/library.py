"""Runs datamodel-code-generator."""

import json
import warnings
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from datamodel_code_generator import DataModelType, LiteralType, PythonVersion
from datamodel_code_generator.imports import Import
from datamodel_code_generator.model import get_data_model_types
from datamodel_code_generator.parser.jsonschema import JsonSchemaParser

from ..schema import Json

_TEMPLATES = Path(__file__).with_name("templates")


def write_module(
    definitions: Mapping[str, Json],
    template_data: Mapping[str, Json],
    *,
    output: DataModelType = DataModelType.PydanticV2BaseModel,
    imports: Mapping[str, str],
    base_classes: Mapping[str, str] | None = None,
    is_frozen: bool = False,
    has_forward_references: bool = False,
) -> str:
    """`imports` has the module of each name that the templates may use."""
    types = get_data_model_types(output, PythonVersion.PY_311, use_type_alias=True)
    with warnings.catch_warnings(action="ignore"):
        # The parser, unlike `generate`, can leave out the calls that build every model on import.
        parser = JsonSchemaParser(
            json.dumps({"$defs": definitions}),
            data_model_type=types.data_model,
            data_model_root_type=types.root_model,
            data_model_field_type=types.field_model,
            data_type_manager_type=types.data_type_manager,
            dump_resolve_reference_action=None,
            target_python_version=PythonVersion.PY_311,
            custom_template_dir=_TEMPLATES,
            extra_template_data=defaultdict(dict, _by_pointer(template_data)),
            base_class_map=dict(base_classes or {}),
            formatters=[],
            skip_root_model=True,
            custom_class_name_generator=str,  # they are named already
            class_name="DEFINITIONS",  # or the skipped root would take the name `Model`
            enum_field_as_literal=LiteralType.All,
            keep_self_referencing_array_items=True,
            use_type_alias=True,
            use_standard_collections=True,
            use_union_operator=True,
            use_generic_container_types=is_frozen,
            use_tuple_for_fixed_items=True,
            use_x_python_import_for_every_ref=True,
        )
        parser.imports.append(
            [Import(from_=module, import_=name) for name, module in imports.items()]
        )
        return str(parser.parse(format_=False, disable_future_imports=not has_forward_references))


def _by_pointer(by_name: Mapping[str, Json]) -> dict[str, Json]:
    """By name, the library would not find the entry of a class that is called `Model`."""
    return {f"#/$defs/{name}": entry for name, entry in by_name.items()}
