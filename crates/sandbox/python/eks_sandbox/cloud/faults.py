"""Making AWS refuse a call, or keep it waiting."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from .errors import AwsError


@dataclass(eq=False)
class Fault:
    account: str
    action: str
    """An operation's name, such as `CreateNodegroup`."""
    containing: str
    """Text that the request must contain."""
    hold: bool
    """Whether the call waits until the fault ends and then goes through, instead of being refused."""
    on_match: Callable[[], None]
    ended: threading.Event = field(default_factory=threading.Event)


class Faults:
    def __init__(self) -> None:
        self._active: list[Fault] = []

    @contextmanager
    def active(self, fault: Fault) -> Iterator[None]:
        self._active.append(fault)
        try:
            yield
        finally:
            self._active.remove(fault)
            fault.ended.set()

    def apply(self, account: str, action: str, text: str) -> None:
        for fault in list(self._active):
            if (fault.account, fault.action) == (account, action) and fault.containing in text:
                fault.on_match()
                if not fault.hold:
                    raise AwsError("AccessDenied", f"the caller is not authorized to perform {action}")
                fault.ended.wait()
