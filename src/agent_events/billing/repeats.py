"""Remembers which ids have been seen, in memory that does not grow with the log."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

_DIGEST_BYTES = 12  # two of a billion ids share a digest with a chance of 1 in 10**11
_CHECKSUM_BYTES = 4
_ENTRY_BYTES = _DIGEST_BYTES + _CHECKSUM_BYTES
MOST_IN_MEMORY = 2_500_000
_new_hasher = blake2b(digest_size=_DIGEST_BYTES).copy  # copying one is faster than making one


def entry(identifier: str, checksum: int = 0) -> bytes:
    """The digest of an id, then a checksum of what it stands for. It is the same in any process."""
    hasher = _new_hasher()
    hasher.update(identifier.encode())
    return hasher.digest() + checksum.to_bytes(_CHECKSUM_BYTES)


class SeenIds:
    """A set of entries. They are packed into buckets, since a `set` takes six times the memory.

    When the buckets are full, DuckDB takes their entries to disk. From then on, `recall` must be
    given each entry before `add` is. Without DuckDB, everything stays in memory.
    """

    def __init__(self) -> None:
        self._buckets = defaultdict[int, bytearray](bytearray)
        self._count = 0
        self._database: Any = None
        self._resources = ExitStack()

    @property
    def is_on_disk(self) -> bool:
        return self._database is not None

    def add(self, new: bytes) -> bytes | None:
        """Return the earlier entry of the same id, or else keep this one."""
        bucket = self._buckets[new[0] << 6 | new[1] >> 2]  # the first 14 bits choose it
        if (start := bucket.find(new[:_DIGEST_BYTES])) >= 0:
            return bytes(bucket[start : start + _ENTRY_BYTES])
        bucket += new
        self._count += 1
        return None

    def make_room(self) -> None:
        if self._count < MOST_IN_MEMORY or not find_spec("duckdb"):
            return
        if self._database is None:
            self._open_database()
        self._database.execute(
            f"INSERT INTO seen {_ENTRIES}", [self._saved(self._buckets.values())]
        )
        self._buckets.clear()
        self._count = 0

    def recall(self, entries: Iterable[bytes]) -> None:
        """Bring the earlier entries of these ids back from the disk, in one pass over it."""
        query = f"SELECT seen.entry FROM seen SEMI JOIN ({_ENTRIES}) AS wanted USING (start)"
        for (text,) in self._database.execute(query, [self._saved(entries)]).fetchall():
            self.add(bytes.fromhex(text))

    def _open_database(self) -> None:
        import duckdb

        self._folder = Path(self._resources.enter_context(tempfile.TemporaryDirectory()))
        limits: dict[str, Any] = {"memory_limit": "100MB", "threads": 1}
        self._database = self._resources.enter_context(
            duckdb.connect(self._folder / "ids.duckdb", config=limits)
        )
        self._database.execute("SET enable_progress_bar = false")
        self._database.execute("CREATE TABLE seen (start UBIGINT, entry VARCHAR)")

    def _saved(self, runs: Iterable[bytes | bytearray]) -> str:
        """DuckDB reads a file many times faster than it takes Python's values."""
        path = self._folder / "entries.txt"
        with path.open("w", encoding="ascii") as file:
            file.writelines(run.hex("\n", _ENTRY_BYTES) + "\n" for run in runs)
        return str(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()


_ENTRIES = """
    SELECT ('0x' || entry[:16])::UBIGINT AS start, entry
    FROM read_csv(?, columns = {entry: 'VARCHAR'}, header = false, auto_detect = false, buffer_size = 4000000)
"""
