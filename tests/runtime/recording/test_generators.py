"""A block in a generator applies to the generator's calls and to the work that it hands over."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, contextmanager
from contextvars import Context, copy_context

import anyio
import pytest

from agent_events import AgentRecorder, keep_context, usage_context


@pytest.fixture
def payer(model):
    return lambda: model.unknown().workspace_id


@contextmanager
def billing(tenant):
    with usage_context(workspace_id=tenant):
        yield


@contextmanager
def on_a_stack(tenant):
    with ExitStack() as stack:
        stack.enter_context(billing(tenant))
        yield


def directly(tenant):
    return usage_context(workspace_id=tenant)


@pytest.mark.parametrize("block", [directly, billing, on_a_stack])
@pytest.mark.parametrize("step", [next, lambda steps: copy_context().run(next, steps)])
def test_generators_take_turns_and_leave_their_reader_alone(payer, block, step):
    def answers(tenant):
        with block(tenant):
            while True:
                yield payer()

    north, south = answers("north"), answers("south")
    seen = [who for _ in range(2) for who in (step(north), step(south), payer())]
    assert seen == ["north", "south", "library"] * 2


def test_the_nearest_block_wins_whichever_was_entered_first(payer):
    def helper():
        with billing("helper"):
            return payer()

    def inner():
        with billing("inner"):
            while True:
                yield payer(), helper()

    def outer(steps):
        with billing("outer"):
            yield payer(), *next(steps), kept()

    with billing("kept"):
        kept = keep_context(payer)
    next(steps := inner())
    with billing("reader"):
        assert next(outer(steps)) == ("outer", "inner", "helper", "kept")


def test_a_span_in_a_generator_is_not_its_readers_parent():
    agent = AgentRecorder(agent_id="app")

    def answer():
        with agent.task("answer") as task:
            yield task.event_id
            yield agent.emit("GENERAL").parent_event_id

    steps = answer()
    assert next(steps) == Context().run(next, steps)
    assert agent.emit("GENERAL").parent_event_id is None


def test_threads_get_the_block_of_whoever_starts_them(payer):
    def in_a_thread():
        found = []
        thread = threading.Thread(target=copy_context().run, args=[lambda: found.append(payer())])
        thread.start(), thread.join()
        return found[0]

    def pooled():
        return [pool.submit(*work).result() for work in ([payer], [copy_context().run, payer])]

    def answer():
        with billing("north"):
            yield in_a_thread()
            yield pooled()

    with ThreadPoolExecutor(1) as pool:
        steps = answer()
        assert (next(steps), pooled()) == ("north", ["library"] * 2)
        assert Context().run(next, steps) == ["north"] * 2


def test_an_async_generator_and_its_reader_each_hand_over_their_own(payer):
    async def soon():
        await asyncio.sleep(0)
        return payer()

    async def every_way():
        return {
            await soon(),
            await asyncio.create_task(soon()),
            await asyncio.create_task(soon(), context=copy_context()),
            await asyncio.to_thread(payer),
            await asyncio.get_running_loop().run_in_executor(None, payer),
            await anyio.to_thread.run_sync(payer),
        }

    async def answer():
        async with usage_context(workspace_id="north"):
            for _ in range(2):
                yield await every_way()

    async def read():
        return [(theirs, await every_way()) async for theirs in answer()]

    assert asyncio.run(read()) == [({"north"}, {"library"})] * 2


def test_tasks_keep_their_own_payer_whether_the_generator_runs_or_not(payer):
    async def when(signal):
        await signal.wait()
        return payer()

    async def answer(signal, readers):
        with billing("north"):
            yield asyncio.create_task(when(signal))
            signal.set()
            yield await readers[0]

    async def read():
        signal, readers = asyncio.Event(), []
        steps = answer(signal, readers)
        producer = await anext(steps)
        readers.append(asyncio.create_task(when(signal)))
        of_reader = await anext(steps)
        late = await anext(other := answer(after := asyncio.Event(), []))
        await other.aclose()
        after.set()
        return await producer, of_reader, await late

    assert asyncio.run(read()) == ("north", "library", "north")


def test_a_loops_own_task_factory_still_makes_the_tasks():
    class OwnTask(asyncio.Task): ...

    async def answer():
        with billing("north"):
            yield asyncio.create_task(asyncio.sleep(0))

    async def read():
        asyncio.get_running_loop().set_task_factory(lambda _, work, **more: OwnTask(work, **more))
        return [type(task) async for task in answer()]

    assert asyncio.run(read()) == [OwnTask]


def test_an_async_context_manager_reaches_its_body(payer):
    @asynccontextmanager
    async def tenant():
        async with usage_context(workspace_id="north"):
            yield

    async def run():
        async with tenant():
            return payer()

    assert asyncio.run(run()) == "north"


@pytest.fixture
def tenant_fixture():
    with billing("north"):
        yield


@pytest.mark.usefixtures("tenant_fixture")
def test_a_fixture_reaches_its_test(payer):
    assert payer() == "north"
