import time
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from agent_events import TaskInfo


def test_threads_that_first_use_a_model_together_build_it_once():
    builds = []

    class Slow:
        def __get_pydantic_core_schema__(self, source, handler):
            builds.append(source)
            time.sleep(0.05)
            return handler(source)

    class Ranked(TaskInfo):
        rank: Annotated[int, Slow()]

    with ThreadPoolExecutor(4) as pool:
        ranks = list(pool.map(lambda rank: Ranked(rank=rank).rank, range(4)))
    assert (ranks, len(builds)) == ([0, 1, 2, 3], 1)
