import os
import sys
from importlib import import_module

import pytest
from hypothesis import HealthCheck, settings

from agent_events.runtime.recording import postponed
from agent_events.runtime.recording.flushing import unfinished
from tests.samples import make_model, schema

pytest_plugins = ["tests.server"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# No test may report to a tracing service, whatever the developer's environment says.
for prefix in ("LANGSMITH", "LANGCHAIN"):
    os.environ[f"{prefix}_TRACING"] = os.environ[f"{prefix}_TRACING_V2"] = "false"
os.environ |= {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",  # or importing it fetches a price list
    "LITELLM_MODE": "PRODUCTION",  # or it reads a .env file
    "MISTRAL_SDK_TELEMETRY": "false",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}
os.environ["NO_PROXY"] = os.environ["no_proxy"] = "127.0.0.1"


@pytest.fixture(autouse=True)
def no_call_stays_open():
    """Or a later test's `flush` would end it."""
    yield
    unfinished.clear()
    postponed.waiting.clear()


@pytest.fixture
def warnings(caplog):
    """A function that gives the messages which the SDK has logged."""
    return lambda: [each.getMessage() for each in caplog.records if each.name == "agent_events"]


@pytest.fixture
def events():
    return []


@pytest.fixture
def model(events):
    return make_model(events.append)


@pytest.fixture(scope="session")
def shop_application(tmp_path_factory):
    """Its usage events require a `cost_center`, and have one more scope and status."""
    from tests.codegen.sdk.application import Application

    usage = schema("usage")
    usage["properties"]["cost_center"] = {"type": "string", "minLength": 1}
    usage["properties"]["scope"]["enum"].append("nightly")
    usage["properties"]["usage_status"]["enum"].append("estimated")
    usage["required"].append("cost_center")
    application = Application(tmp_path_factory.mktemp("shop"), "shop_events", usage=usage)
    assert application.generate().returncode == 0
    return application


@pytest.fixture(scope="session")
def shop(shop_application):
    """That application's SDK, imported into this process."""
    sys.path.insert(0, str(shop_application.folder))
    return import_module("shop_events")
