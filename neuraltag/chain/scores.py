"""The scores of a chain that do not depend on the words."""

from typing import Any, Generic, NamedTuple, TypeVar

from numpy.typing import NDArray

Array = NDArray[Any]
Values = TypeVar("Values")


class Transitions(NamedTuple, Generic[Values]):
    """Arrays or tensors, with -inf for the moves that are forbidden."""

    between: Values  # [K from, K to]
    start: Values  # [K]
    end: Values  # [K]
