"""A process that records for months keeps nothing of a block that has ended, however it ended."""

from contextvars import Context, copy_context

import pytest

from agent_events import AgentRecorder, flush, usage_context
from tests.memory import objects_left_behind
from tests.samples import make_model

BLOCKS = {
    "usage_context": lambda: usage_context(workspace_id="north"),
    "a span": lambda: AgentRecorder(agent_id="app").task("index"),
    "a call": lambda: make_model().call(),
}


def abandon_a_generator(make_block, _):
    def generator():
        with make_block():
            yield

    next(generator())


def leave_in_another_context(make_block, _):
    block = make_block().__enter__()
    copy_context().run(block.__exit__, None, None, None)


def overlap(make_block, open_blocks):
    open_blocks.append(make_block().__enter__())
    if len(open_blocks) > 1:
        open_blocks.pop(0).__exit__(None, None, None)


@pytest.mark.parametrize("block", BLOCKS)
@pytest.mark.parametrize("use", [abandon_a_generator, leave_in_another_context, overlap])
def test_a_block_that_has_ended_is_not_kept(block, use):
    context, open_blocks = Context(), []
    assert not objects_left_behind(lambda: context.run(use, BLOCKS[block], open_blocks))


def test_a_flushed_span_is_not_kept():
    context, agent = Context(), AgentRecorder(agent_id="app")

    def work():
        agent.task("index").begin()
        flush()

    assert not objects_left_behind(lambda: context.run(work))
