"""`keep_context` carries fields and spans to where a function or a generator runs."""

import asyncio
import gc
import inspect
import sys
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from threading import Barrier

import pytest

from agent_events import AgentRecorder, flush, keep_context, usage_context


def in_new_contexts(generator):
    """Read it as Starlette does, with each step in a new copy of the context."""
    while (item := copy_context().run(next, generator, None)) is not None:
        yield item


def test_a_function_runs_in_several_threads_at_once(model):
    together = Barrier(4, timeout=10)

    def call(_):
        together.wait()
        return model.unknown()

    with AgentRecorder(agent_id="app").task("Sort") as task, usage_context(workspace_id="north"):
        kept = keep_context(call)
    with ThreadPoolExecutor(4) as pool:
        found = {(e.workspace_id, e.parent_run_id) for e in pool.map(kept, range(4))}
    assert found == {("north", task.event_id)}


def test_a_block_in_a_generator_lasts_across_yields_and_does_not_reach_the_reader(model, warnings):
    def answer():
        with usage_context(scope="memory"):
            yield model.unknown()
            yield model.unknown()

    with usage_context(workspace_id="north"):
        kept = keep_context(answer())
    seen = [(e.workspace_id, e.scope, model.unknown().scope) for e in in_new_contexts(kept)]
    assert (seen, warnings()) == ([("north", "memory", "unattributed")] * 2, [])


def test_a_generator_still_takes_send_and_throw_and_returns():
    def echo():
        try:
            yield (yield "ready")
        except KeyError:
            return "caught"

    kept = keep_context(echo())
    assert (next(kept), kept.send("hello")) == ("ready", "hello")
    with pytest.raises(StopIteration, match="caught"):
        kept.throw(KeyError())


def test_every_kind_of_function_keeps_its_kind_and_its_context(model):
    async def coroutine():
        await asyncio.sleep(0)
        return model.unknown()

    def generator():
        yield model.unknown()

    async def async_generator():
        await asyncio.sleep(0)
        yield model.unknown()

    class Handler:
        async def __call__(self):
            return await coroutine()

    with usage_context(workspace_id="north"):
        kept = [*map(keep_context, (coroutine, Handler(), generator, async_generator))]
        returns_coroutine = keep_context(lambda: coroutine())

    async def run():
        awaited = [await function() for function in (kept[0], kept[1], returns_coroutine)]
        return [*awaited, *kept[2](), *[event async for event in kept[3]()]]

    assert [event.workspace_id for event in asyncio.run(run())] == ["north"] * 5
    tests = [inspect.iscoroutinefunction] * 2
    tests += [inspect.isgeneratorfunction, inspect.isasyncgenfunction]
    assert all(test(function) for test, function in zip(tests, kept, strict=True))


@pytest.mark.parametrize("ending", ["closed", "dropped", "left for the loop"])
def test_an_async_generator_cleans_up_in_its_context(model, events, caplog, ending):
    held = []

    async def answer():
        try:
            with usage_context(scope="memory"):
                yield
        finally:
            await asyncio.sleep(0)
            model.unknown()

    async def read():
        with usage_context(workspace_id="north"):
            held.append(keep_context(answer()))
        await anext(held[0])
        assert model.unknown().scope == "unattributed"
        if ending == "closed":
            await held[0].aclose()
        elif ending == "dropped":
            held.clear()
            gc.collect()
            await asyncio.sleep(0.01)

    asyncio.run(read())
    assert ([event.workspace_id for event in events], caplog.text) == (["library", "north"], "")


def test_what_is_kept_outlives_a_generator_that_was_abandoned(model):
    def prepare():
        with usage_context(workspace_id="north"):
            yield keep_context(model.unknown)

    steps = prepare()
    kept = next(steps)
    steps.close()
    assert kept().workspace_id == "north"


def test_a_kept_span_outlives_the_flush_that_closed_it(model):
    with AgentRecorder(agent_id="planner").task("plan") as task:
        kept = keep_context(model.unknown)
        flush()
    assert kept().parent_run_id == task.event_id


def test_the_event_loop_still_hears_of_other_async_generators():
    async def answer():
        yield

    async def read():
        hooks = sys.get_asyncgen_hooks()
        await anext(keep_context(answer()))
        assert hooks.firstiter
        assert sys.get_asyncgen_hooks() == hooks

    asyncio.run(read())


def test_anything_else_is_refused():
    with pytest.raises(TypeError, match="a function or a generator, not list"):
        keep_context([])
