"""Generates a package from a schema, imports it, and judges it as its user would."""

import importlib.util
import json
import sys
import uuid

from pydantic import TypeAdapter

from agent_events.codegen.job import Job
from agent_events.codegen.package import generate_package
from agent_events.codegen.refusal import Warnings
from tests.models.test_exactness import comparable

DRAFT_4 = "http://json-schema.org/draft-04/schema#"
DRAFT_6 = "http://json-schema.org/draft-06/schema#"
DRAFT_7 = "http://json-schema.org/draft-07/schema#"
DRAFT_2019 = "https://json-schema.org/draft/2019-09/schema"


class Generated:
    def __init__(self, folder, schema, *, root="Root", **options):
        file, name = folder / "root.schema.json", f"generated_{uuid.uuid4().hex}"
        if isinstance(schema, str):
            file = file.with_suffix(".yaml")
        file.write_text(schema if isinstance(schema, str) else json.dumps(schema), "utf-8")
        warnings = Warnings()
        self.package = generate_package(Job([str(file)], folder, root, **options), warnings)
        self.warnings, self.folder = warnings.messages, folder / name
        self.source = self.package.files["models.py"]
        self.package.write(self.folder)
        spec = importlib.util.spec_from_file_location(name, self.folder / "__init__.py")
        self.module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(self.module)
        self.root = root and TypeAdapter(self.module.Root)

    def accepts(self, document, root=None):
        """The verdict, which must be the same from text and from objects, and lose nothing."""
        root, verdicts = root or self.root, set()
        for read in (root.validate_python, lambda d: root.validate_json(json.dumps(d))):
            try:
                value = read(document)
            except ValueError:
                verdicts.add(False)
                continue
            verdicts.add(True)
            written = json.loads(root.dump_json(value, warnings="error"))
            assert comparable(written) == comparable(document), self.source
            assert root.validate_python(value) == value, self.source
        [verdict] = verdicts
        return verdict
