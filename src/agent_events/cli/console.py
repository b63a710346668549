"""The terminal that tables, trees and progress are drawn on."""

from rich.console import Console


class PlainConsole(Console):
    """Interprets no markup, and leaves a closed pipe to the caller."""

    def __init__(self, *, stderr: bool = False) -> None:
        super().__init__(stderr=stderr, markup=False, emoji=False, highlight=False)

    def on_broken_pipe(self) -> None:
        raise BrokenPipeError
