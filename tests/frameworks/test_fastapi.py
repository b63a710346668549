import jsonschema_rs
import pytest
from fastapi import Depends, FastAPI
from fastapi.testclient import TestClient

from agent_events import AgentEvent, UsageEvent, dumps, parse, usage_context
from tests.samples import AGENT, UNKNOWN_USAGE, USAGE, is_schema_valid, schema
from tests.strategies import EDGE_VALUES, REMOVED, changed, places

pytestmark = pytest.mark.filterwarnings("error")
app = FastAPI()


@app.post("/usage")
def echo_usage(event: UsageEvent) -> UsageEvent:
    return event


@app.post("/agent")
def echo_agent(event: AgentEvent) -> AgentEvent:
    return event


client = TestClient(app)
ROUTES = [("/usage", USAGE), ("/usage", UNKNOWN_USAGE), ("/agent", AGENT | {"undeclared": 1})]


@pytest.mark.parametrize(("route", "document"), ROUTES)
def test_a_dumped_event_is_accepted_and_returned(route, document):
    headers = {"content-type": "application/json"}
    response = client.post(route, content=dumps(parse(document)), headers=headers)
    assert (response.status_code, response.json()) == (200, document)


@pytest.mark.parametrize(
    ("field", "value"),
    [("input_tokens", 5), ("turn_id", REMOVED), ("observed_at", "1779019200"), ("scope", "other")],
)
def test_a_broken_event_gets_422(field, value):
    response = client.post("/usage", json=changed(UNKNOWN_USAGE, [field], value))
    assert response.status_code == 422
    assert [detail["loc"][-1] for detail in response.json()["detail"]] == [field]


def test_openapi_shows_types_bounds_and_required_keys():
    confirmed = app.openapi()["components"]["schemas"]["ConfirmedUsageEvent"]
    assert set(confirmed["required"]) == set(schema("usage")["required"])
    assert (
        confirmed["properties"]["input_tokens"].items() >= schema("usage")["$defs"]["token"].items()
    )


@pytest.mark.parametrize(("route", "document"), ROUTES)
def test_the_openapi_body_gives_the_schemas_verdicts(route, document):
    openapi = app.openapi()
    body = openapi["paths"][route]["post"]["requestBody"]["content"]["application/json"]["schema"]
    published = jsonschema_rs.Draft202012Validator(
        body | {"components": openapi["components"]}, validate_formats=True
    )
    for path in places(document):
        for value in [REMOVED, *EDGE_VALUES]:
            probe = changed(document, path, value)
            assert published.is_valid(probe) == is_schema_valid(probe), (path, value)


def test_a_block_in_a_sync_dependency_stops_the_request_before_any_call(model, events):
    def bill_the_tenant():
        with usage_context(workspace_id="north"):
            yield

    app = FastAPI(dependencies=[Depends(bill_the_tenant)])
    app.get("/")(lambda: model.unknown().event_id)
    with pytest.raises(RuntimeError, match="async def"):
        TestClient(app).get("/")
    assert events == []
