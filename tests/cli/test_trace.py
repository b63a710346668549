from tests.samples import AGENT, NOON, UNKNOWN_USAGE, USAGE


def step(event_id, parent=None, event_type="GENERAL", **data):
    event = {"eventId": event_id, "timestamp": NOON, "eventType": event_type, "agentId": "a"}
    return event | {"data": data} | ({"parentEventId": parent} if parent else {})


def test_spans_are_folded_with_durations_tokens_and_errors(run):
    error = {"name": "KeyError", "message": "gone"}
    llm = {"modelId": "large", "requestTokens": 4100, "responseTokens": 275, "latency": 1500}
    log = [
        step("task", None, "TASK_STARTED", taskInfo={"taskDescription": "Shelve"}),
        step("llm", "task", "LLM_REQUEST"),
        USAGE,
        step("llm-end", "llm", "LLM_RESPONSE", llmInfo=llm),
        step("tool", "task", "TOOL_STARTED", toolInfo={"toolName": "find"}),
        step("note", "tool"),
        step("tool-end", "tool", "TOOL_ERROR", toolInfo={"error": error}),
    ]
    result = run("trace", *log, log[0])
    assert result.out.splitlines() == [
        "task  Shelve  by a  2026-05-17 12:00:00+00:00  (no closing event)",
        "├─ llm  large  1.50 s  4,100 in, 275 out",
        "└─ tool  find  KeyError: gone",
        "   └─ GENERAL",
    ]
    assert "left out 1 repeat" in result.err


def test_orphans_and_cycles_are_shown(run):
    result = run("trace", step("1", "lost"), step("2", "3"), step("3", "2"), step("4", "4"))
    assert result.status == 0
    assert result.out.splitlines() == [
        "GENERAL  by a  2026-05-17 12:00:00+00:00  (orphan: no event lost)",
        "GENERAL  by a  2026-05-17 12:00:00+00:00  (parent cycle)",
        "└─ GENERAL",
        "GENERAL  by a  2026-05-17 12:00:00+00:00  (parent cycle)",
    ]


def test_a_long_chain_is_drawn_whole(run):
    chain = [step(str(n), str(n - 1)) for n in range(3000)]
    assert len(run("trace", *chain).out.splitlines()) == 3000


def test_a_session_its_start_and_the_tokens_of_its_task(run):
    task = AGENT | {"eventId": "t", "eventType": "TASK_STARTED", "data": {}}
    del task["parentEventId"]
    calls = [task | {"eventId": n, "eventType": "LLM_REQUEST", "parentEventId": "t"} for n in "ab"]
    usage = [USAGE | {"model_call_id": "a"}] * 2 + [
        UNKNOWN_USAGE | {"event_id": "2", "model_call_id": "b"}
    ]
    log = [task, *calls, *usage, task | {"eventId": "other", "sessionId": "other"}]
    root, *rest = run("trace --session session-9", *log).out.splitlines()
    assert (
        "total 4,100 in, 275 out, 1 call unknown  2026-05-17 12:00:00+00:00  session session-9"
        in root
    )
    assert len(rest) == 2
    assert run("trace --session lost", *log).status == 2
