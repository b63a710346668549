"""The one way in which generation stops."""


class RefusalError(Exception):
    """Something in a schema that the models could not enforce exactly."""

    def __init__(self, pointer: str, keyword: str, hint: str) -> None:
        super().__init__(f"#{pointer}: {keyword}: {hint}")
        self.pointer, self.keyword = pointer, keyword
