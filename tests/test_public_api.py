"""A program written against a release keeps working: names may be added, never taken away."""

import importlib.metadata
import subprocess
import sys
from importlib import import_module
from inspect import Parameter, signature
from operator import attrgetter

import pytest

import agent_events
import agent_events.prices
import agent_events.tables
import agent_events.testing
import agent_events.totals

BINDINGS = {
    *("dumps", "loads", "parse", "to_dict", "Event", "JsonValue", "InvalidEventError"),
    *("AnyUsageEvent", "AnyAgentEvent"),
    *("JsonlSink", "read_events", "Sink"),
    *("UsageRecorder", "ModelRecorder", "Call", "usage_context", "UsageFields"),
    *("keep_context", "flush", "upgrade"),
    *("AgentRecorder", "TaskSpan", "ToolSpan", "LlmSpan"),
}
RELEASED_MODELS = {
    *("UsageEvent", "ConfirmedUsageEvent", "UnknownUsageEvent", "Scope"),
    *("AgentEvent", "AgentEventData", "Metadata", "EventType", "StrategyType", "Severity"),
    *("TaskInfo", "StrategyInfo", "PromptInfo", "ReasoningInfo", "ToolInfo", "LlmInfo"),
    *("ContextInfo", "MemoryInfo", "ReflectionInfo", "Metrics", "AlternativeTool"),
    *("ContextFactor", "ContextHistoryEntry", "DecisionMetrics", "MatchedPattern"),
    *("ToolHistoryEntry", "UserPreference"),
}
EXACT = """
ClosedModel Date DateTime EMPTY_MAP ExactLiteral Explain FiniteNumber Frozen FrozenJsonObject
FrozenJsonValue FrozenMap FrozenNonObject Integer JsonObject JsonValue Model NonObject NotFloat
Nothing Number Omittable OmittableOrNull OpenModel Positional Rule Tagged TaggedUnion UtcDateTime
WholeNumber Defaulted from_json NoneOf Recursive OrUuid
"""
RUNTIME = """
AgentSchema BaseAgentRecorder BaseCall BaseLlmSpan BaseModelRecorder BaseUsageRecorder Group
InvalidEventError JsonlSink LogPath LogSource OnInvalid Parent Rates Sdk Summary Table TaskSpan
ToolSpan Totals UsageContext UsageSchema Version deterministic dumps flush keep_context loads main
parse read_events read_table sample_agent_event sample_usage_event summarize to_dict upgrade
"""
RELEASED_PATHS = "containers.FrozenMap events.Event usage.UsageStatus agent.AgentEvent"
PARAMETERS = {
    "dumps": "event",
    "loads": "data *kind *model",
    "upgrade": "event",
    "parse": "mapping *kind",
    "to_dict": "event",
    "read_events": "path *on_invalid *kind *upgrade *model",
    "JsonlSink": "target *fsync",
    "JsonlSink.has_written": "self event",
    "JsonlSink.close": "self",
    "usage_context": "fields",
    "UsageRecorder": "*sink *on_error fields",
    "UsageRecorder.model": "self fields",
    "ModelRecorder.confirmed": "self fields",
    "ModelRecorder.unknown": "self fields",
    "ModelRecorder.record": "self response fields",
    "ModelRecorder.call": "self fields",
    "Call.observe": "self response",
    "AgentRecorder": "*sink *on_error *capture_tool_data *redact *mask_secrets fields",
    "AgentRecorder.emit": "self event_type *parent fields",
    "AgentRecorder.task": "self description *parent fields",
    "AgentRecorder.tool": "self name *arguments *parent fields",
    "AgentRecorder.llm": "self model *prompt_info *parent fields",
    "ToolSpan.set_result": "self value",
    "LlmSpan.observe": "self response",
    "langchain.UsageCallbackHandler": "recorder fields_from_metadata *max_open_runs *agent *infer_scope",
    "langchain.UsageCallbackHandler.flush": "self",
    "prices.cost": "event rates",
    "totals.summarize": "logs *by *since *until *where *top *cost *rates *on_invalid *on_conflict",
    "clients.instrument": "client recorder fields",
    "keep_context": "work",
    "flush": "",
    "tables.read_table": "log rates *on_invalid *on_conflict",
    "litellm.UsageLogger": "recorder",
    "pydantic_ai.UsageCapability": "recorder *agent",
    "openai_agents.UsageProcessor": "recorder *agent",
    "otel.OtelSpanSink": "tracer_provider meter_provider",
    "otel.OtelSink": "logger_provider",
}


def test_the_public_names_are_pinned():
    assert set(agent_events.__all__) >= RELEASED_MODELS | BINDINGS
    assert set(agent_events.runtime.__all__) == set(RUNTIME.split())
    assert all(getattr(agent_events.runtime, name) for name in RUNTIME.split())
    assert all(getattr(agent_events, name) for name in agent_events.__all__)
    assert set(dir(agent_events)) >= set(agent_events.__all__)
    assert not hasattr(agent_events, "UsageRecorders")
    assert set(agent_events.exact.__all__) == set(EXACT.split())
    assert agent_events.prices.__all__ == ["DATA_VERSION", "ModelRates", "Rates", "cost"]
    assert agent_events.totals.__all__ == ["Group", "Summary", "Totals", "summarize"]
    assert agent_events.tables.__all__ == ["read_table"]
    assert agent_events.testing.__all__ == [
        "agent_event",
        "deterministic",
        "unknown_usage_event",
        "usage_event",
    ]


ADAPTERS = {
    "clients": ["instrument"],
    "langchain": ["UsageCallbackHandler"],
    "litellm": ["UsageLogger"],
    "openai_agents": ["UsageProcessor"],
    "otel": ["OtelSink", "OtelSpanSink"],
    "pydantic_ai": ["UsageCapability"],
}


@pytest.mark.slow
@pytest.mark.parametrize("module", ADAPTERS)
def test_an_adapters_names_are_pinned(module):
    assert import_module(f"agent_events.{module}").__all__ == ADAPTERS[module]


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[pytest.mark.slow] * (n.split(".")[0] in ADAPTERS)) for n in PARAMETERS],
)
def test_the_parameters_are_pinned(name):
    if (module := name.split(".")[0]) in ADAPTERS:
        import_module(f"agent_events.{module}")
    parameters = signature(attrgetter(name)(agent_events)).parameters.values()
    spelt = ["*" * (p.kind is Parameter.KEYWORD_ONLY) + p.name for p in parameters]
    assert spelt == PARAMETERS[name].split()


@pytest.mark.parametrize("path", RELEASED_PATHS.split())
def test_released_import_paths_still_work(path):
    module, _, name = path.partition(".")
    assert getattr(import_module(f"agent_events.models.{module}"), name) is not None


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_no_optional_package_is_imported():
    modules = python("from agent_events import *; import sys; print(*sys.modules)").stdout.split()
    optional = {
        "rich",
        "langchain_core",
        "opentelemetry",
        "openai",
        "anthropic",
        "jsonschema_rs",
        "genai_prices",
    }
    assert "agent_events.runtime.recording" in modules
    assert not optional.intersection(modules)


def command(line):
    return f"from agent_events.cli import main; sys.exit(main({line.split()}))"


@pytest.mark.parametrize(
    ("extras", "packages", "use"),
    [
        ("cli", "rich", command("validate -")),
        ("prices", "genai_prices", command("summary - --cost")),
        ("cli,prices", "rich genai_prices", command("summary - --prices a")),
        ("codegen", "rich yamlcore", command("generate a --out b")),
        ("codegen", "rstr", command("diff a b")),
        ("langchain", "langchain_core", "import agent_events.langchain"),
        ("prices", "genai_prices", "import agent_events.prices"),
        ("tables", "pyarrow", command("export - --out a.csv")),
        ("tables", "pyarrow", "import agent_events.tables"),
        ("litellm", "litellm", "import agent_events.litellm"),
        ("pydantic-ai", "pydantic_ai", "import agent_events.pydantic_ai"),
        ("openai-agents", "agents", "import agent_events.openai_agents"),
        ("otel", "opentelemetry", "import agent_events.otel"),
    ],
)
def test_a_missing_extra_is_named(extras, packages, use):
    result = python(f"import sys; sys.modules |= dict.fromkeys({packages.split()}); {use}")
    assert result.returncode
    assert f"agent-events[{extras}]" in result.stderr.splitlines()[-1]


def test_the_version_needs_no_extra():
    version = importlib.metadata.version("agent-events")
    result = python(f"import sys; sys.modules['rich'] = None; {command('--version')}")
    assert (result.returncode, result.stdout) == (0, f"agent-events {version}\n")


def test_importing_builds_no_validator():
    built = "[n for n in a.__all__ if getattr(getattr(a, n), '__pydantic_complete__', False)]"
    assert python(f"import agent_events as a; print({built})").stdout == "[]\n"
