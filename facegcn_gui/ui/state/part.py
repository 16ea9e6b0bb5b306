"""What the parts of the window's state are made from: typed fields that announce their changes."""

from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal

T = TypeVar("T")


class Batch(QObject):
    """Changes made inside `with batch:` cost one refresh of the window, when the outermost block ends."""

    ended = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._depth = 0

    def __enter__(self) -> None:
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            self.ended.emit()


class Part(QObject):
    """One part of the state. Only the part itself emits its signals."""

    changed = Signal()

    def __init__(self, batch: Batch) -> None:
        super().__init__(batch)
        self._batch = batch

    def _announce(self) -> None:
        with self._batch:  # Other parts may change in response, and the window is refreshed once for all of them.
            self.changed.emit()


class Field(Generic[T]):
    """An attribute of a `Part`. Assigning to it emits the part's `changed`."""

    def __init__(self, default: T) -> None:
        self._default = default

    def __set_name__(self, _: type, name: str) -> None:
        self._key = f"_field_{name}"

    def __get__(self, part: Part | None, _: type | None = None) -> T:
        return getattr(part, self._key, self._default)

    def __set__(self, part: Part, value: T) -> None:
        setattr(part, self._key, value)
        part._announce()
