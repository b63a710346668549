import asyncio
import contextvars
import threading
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.pool import ThreadPool

import pytest
from pydantic import ValidationError

from agent_events import AgentRecorder, usage_context
from tests.samples import MODEL, make_recorder


def test_the_nearest_value_wins():
    recorder = make_recorder(thread_id="recorder", turn_id="recorder", source_agent="recorder")
    model = recorder.model(**MODEL, thread_id="model", turn_id="model")
    with usage_context(thread_id="outer", scope="main"), usage_context(thread_id="inner"):
        event = model.unknown()
        assert model.unknown(thread_id="call").thread_id == "call"
        assert model.unknown(thread_id=None).thread_id is None
    assert (event.thread_id, event.turn_id, event.source_agent) == ("inner", "model", "recorder")
    assert (event.scope, model.unknown().thread_id) == ("main", "model")


@pytest.mark.parametrize("fields", [{"scope": "other"}, {"event_id": "e"}, {"thread_id": ""}])
def test_a_bad_field_raises_at_once(fields):
    with pytest.raises(ValidationError, match=next(iter(fields))):
        usage_context(**fields)


def test_tasks_are_isolated(model):
    async def turn(name):
        async with usage_context(turn_id=name):
            await asyncio.sleep(0)
            return model.unknown().turn_id

    async def turns():
        return await asyncio.gather(*map(turn, "abc"))

    assert asyncio.run(turns()) == ["a", "b", "c"]


def test_threads_are_isolated(model):
    all_inside = threading.Barrier(3)

    def turn(name):
        with usage_context(turn_id=name):
            all_inside.wait(30)
            return model.unknown().turn_id

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(turn, "abc")) == ["a", "b", "c"]


POOLS = {
    "submit": (ThreadPoolExecutor, lambda pool, work: pool.submit(work, 0).result()),
    "map": (ThreadPoolExecutor, lambda pool, work: next(pool.map(work, [0]))),
    "apply": (ThreadPool, lambda pool, work: pool.apply(work, [0])),
    "starmap": (ThreadPool, lambda pool, work: pool.starmap(func=work, iterable=[[0]])[0]),
    "imap": (ThreadPool, lambda pool, work: next(pool.imap(work, [0]))),
}


@pytest.mark.parametrize("way", POOLS)
def test_a_pool_gets_the_fields_and_the_span_of_each_piece_of_work_and_nothing_else(model, way):
    (pool_class, run), other = POOLS[way], contextvars.ContextVar("other", default="unset")

    def work(_):
        event = model.unknown()
        return event.workspace_id, event.parent_run_id, other.get()

    with pool_class(1) as pool:
        assert run(pool, work) == ("library", None, "unset")
        other.set("set")
        for tenant in ("north", "south"):
            with usage_context(workspace_id=tenant), AgentRecorder(agent_id="a").task("t") as task:
                assert run(pool, work) == (tenant, task.event_id, "unset")
        assert run(pool, work) == ("library", None, "unset")


def test_a_block_that_never_reached_the_place_where_it_ends_raises():
    block = usage_context(workspace_id="north")
    contextvars.copy_context().run(block.__enter__)
    with pytest.raises(RuntimeError, match="did not apply"):
        block.__exit__(None, None, None)


def test_a_task_keeps_the_context_that_it_was_started_in(model):
    async def later():
        return model.unknown().scope

    async def start():
        with usage_context(scope="memory"):
            task = asyncio.create_task(later())
        return await task

    assert asyncio.run(start()) == "memory"


def test_a_call_keeps_the_context_that_it_started_in(model):
    with usage_context(scope="memory"):
        call = model.call().__enter__()
    with usage_context(scope="main", turn_id="later"):
        call.__exit__(None, None, None)
    assert (call.event.scope, call.event.turn_id) == ("memory", None)


def remembering():
    with usage_context(scope="memory"):
        yield


@pytest.mark.parametrize(
    "close",
    [
        lambda generator: generator.close(),
        list,
        lambda generator: contextvars.Context().run(generator.close),
        lambda generator: contextvars.copy_context().run(list, generator),
    ],
    ids=["closed", "exhausted", "closed elsewhere", "exhausted in a copy"],
)
def test_a_generators_context_applies_to_nothing_once_closed(model, close):
    generator = remembering()
    next(generator)
    with usage_context(turn_id="mine"):
        close(generator)
        inside = model.unknown()
    after = model.unknown()
    assert (inside.scope, inside.turn_id) == ("unattributed", "mine")
    assert (after.scope, after.turn_id) == ("unattributed", None)


def test_a_task_does_not_keep_the_context_of_an_abandoned_generator(model):
    generator = remembering()
    next(generator)
    task = contextvars.copy_context()
    generator.close()
    assert task.run(model.unknown).scope == "unattributed"


def test_a_block_that_ends_before_a_generator_applies_no_longer(model):
    generator = remembering()
    with usage_context(turn_id="mine"):
        next(generator)
    assert model.unknown().turn_id is None
    generator.close()
    assert model.unknown().scope == "unattributed"


def test_an_abandoned_async_generator_emits_its_event(model, events):
    async def stream():
        with usage_context(scope="memory"), model.call():
            yield

    async def abandon():
        async for _ in stream():
            break
        await asyncio.sleep(0.01)
        model.unknown()

    asyncio.run(abandon())
    assert [event.scope for event in events] == ["memory", "unattributed"]


@pytest.mark.parametrize("is_closed_first", [True, False])
def test_a_generator_takes_no_outer_context_from_a_task(model, is_closed_first):
    generator = remembering()
    with usage_context(thread_id="outer"):
        task = contextvars.copy_context()
        next(generator)
        if is_closed_first:
            generator.close()
    generator.close()
    assert (task.run(model.unknown).thread_id, model.unknown().thread_id) == ("outer", None)
