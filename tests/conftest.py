import os

import pytest
from hypothesis import HealthCheck, settings

from tests.samples import make_model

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
os.environ["NO_PROXY"] = os.environ["no_proxy"] = "127.0.0.1"


@pytest.fixture
def events():
    return []


@pytest.fixture
def model(events):
    return make_model(events.append)
