"""What a trace shows of one agent event."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from rich.text import Text

from agent_events.cli.text import printable
from agent_events.runtime.shapes import AgentShape

_LONGEST_TEXT = 120
_SPAN_NAMES = {"TASK_STARTED": "task", "TOOL_STARTED": "tool", "LLM_REQUEST": "llm"}
_Value = TypeVar("_Value")


class Step(NamedTuple):
    event_type: str
    agent_id: str
    subject: str
    milliseconds: float | None
    tokens: str
    failure: str

    def label(self, closing: "Step | None", *, with_agent: bool) -> Text:
        end = closing or self
        label = Text(_SPAN_NAMES.get(self.event_type, self.event_type), "bold")
        details = [
            (end.subject or self.subject, ""),
            (f"by {self.agent_id}" if with_agent else "", "dim"),
            (_duration(end.milliseconds), "cyan"),
            (end.tokens or self.tokens, "green"),
            (end.failure, "red"),
        ]
        return Text("  ").join([label, *(Text(text, style) for text, style in details if text)])


def describe(event: AgentShape) -> Step:
    data = event.data
    task, tool, llm, metrics = data.task_info, data.tool_info, data.llm_info, data.metrics
    failure = _error_text(tool.error) if tool and tool.error else ""
    if event.event_type == "TOOL_ERROR" or (task and task.status == "failed"):
        failure = failure or "failed"
    subject = _first(
        tool.tool_name if tool else None,
        llm.model_id if llm else None,
        task.task_description if task and event.event_type != "ERROR" else None,
        data.reasoning_info.analysis if data.reasoning_info else None,
        data.strategy_info.current_strategy if data.strategy_info else None,
    )
    start, end = (tool.execution_start, tool.execution_end) if tool else (None, None)
    milliseconds = _first(
        llm.latency if llm else None,
        _first(metrics.tool_execution_time, metrics.response_time) if metrics else None,
        (end - start).total_seconds() * 1000 if start and end else None,
    )
    counts = (llm.request_tokens, llm.response_tokens) if llm else (None, None)
    if counts == (None, None):
        tokens = "tokens unknown" if event.event_type == "LLM_RESPONSE" else ""
    else:
        tokens = "{} in, {} out".format(*("?" if n is None else f"{n:,}" for n in counts))
    return Step(
        event.event_type,
        shortened(event.agent_id),
        shortened(subject or ""),
        milliseconds,
        tokens,
        shortened(failure),
    )


def shortened(text: str) -> str:
    return printable(text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}...")


def _first(*values: _Value | None) -> _Value | None:
    return next((value for value in values if value is not None), None)


def _error_text(error: Mapping[str, object]) -> str:
    return ": ".join(str(error[key]) for key in ("name", "message") if error.get(key)) or str(error)


def _duration(milliseconds: float | None) -> str:
    if milliseconds is None or abs(milliseconds) > 1e18:  # an integer can be too large for a float
        return ""
    return f"{milliseconds:.1f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:,.2f} s"
