"""A sink on standard output leaves the stream as it found it."""

import subprocess
import sys

PROGRAM = """
import sys
from agent_events import JsonlSink
from agent_events.testing import usage_event

stream = sys.stdout.buffer
first, second = JsonlSink(stream), JsonlSink(stream)
first.close()
first.close()
print("unfinished", end="")
second(usage_event())
second.close()
assert "write" not in vars(stream)
"""


def test_the_stream_is_watched_until_its_last_sink_closes():
    result = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert result.stderr == ""
    assert result.stdout.startswith('unfinished\n{"')
