"""Tells whose work the running code is, so that no caller gets another's output or figures.

A turn is an unbroken run of calls by one caller. A thread, an asyncio task or a job for a
`ThreadPoolExecutor` belongs to the turn of the code that started it, and is heard only during the
calls of that turn. Going by the caller instead would leak: a thread that has lived through another
caller's call may have been handed that caller's work.
"""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from asyncio import Task

# Each asyncio task has a copy of this. A new thread has no value, and goes by its attribute.
_turn: ContextVar[int] = ContextVar("turn")
_THREAD_ATTRIBUTE = "functray_turn"
_FIRST_TURN = 0
_NOBODY_YET = object()


class Turns:
    def __init__(self) -> None:
        # Between calls no thread is heard, as the host may be listening for the next call already.
        self.is_in_call = False
        self.on_new_turn: list[Callable[[], None]] = []
        self._current = _FIRST_TURN
        self._caller: object = _NOBODY_YET
        self._workers_own_threads = threading.enumerate()
        _turn.set(self._current)
        self._unfinished_tasks: dict[Task[Any], int] = {}
        start_thread = threading.Thread.start

        @functools.wraps(start_thread)
        def start(thread: threading.Thread) -> None:
            vars(thread).setdefault(_THREAD_ATTRIBUTE, _turn_of_running_code())
            start_thread(thread)

        threading.Thread.start = start  # type: ignore[method-assign, assignment]

    def give_to(self, caller: str | None) -> None:
        if caller != self._caller and self._caller is not _NOBODY_YET:
            self._current += 1
            _turn.set(self._current)
            for callback in self.on_new_turn:
                callback()
        self._caller = caller

    def is_heard(self) -> bool:
        """Whether what the running code prints or draws belongs in the running call's result."""
        return self.is_in_call and self.is_current()

    def is_current(self) -> bool:
        return _turn_of_running_code() == self._current

    def has_threads(self) -> bool:
        return threading.active_count() > len(self._workers_own_threads)

    def has_work_of_earlier_turns(self) -> bool:
        if self._unfinished_tasks and min(self._unfinished_tasks.values()) != self._current:
            return True
        return self.has_threads() and any(
            _turn_of(thread) != self._current
            for thread in threading.enumerate()
            if thread not in self._workers_own_threads
        )

    def note_unfinished(self, tasks: Iterable[Task[Any]]) -> None:
        known = self._unfinished_tasks
        # A task that is new may be the child of an old one.
        turn = min(known.values(), default=self._current)
        self._unfinished_tasks = {task: known.get(task, turn) for task in tasks}


def follow_thread_pools(module: Any) -> None:
    """Patches `concurrent.futures.thread`, so that a job has the turn of whoever submits it."""
    submit_job = module.ThreadPoolExecutor.submit

    @functools.wraps(submit_job)
    def submit(pool: Any, job: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        return submit_job(pool, _run_job, _turn_of_running_code(), job, *args, **kwargs)

    module.ThreadPoolExecutor.submit = submit


def _run_job(turn: int, job: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    # The turn stays set afterwards, for the job's callbacks.
    _turn.set(turn)
    return job(*args, **kwargs)


def _turn_of_running_code() -> int:
    turn = _turn.get(None)
    return _turn_of(threading.current_thread()) if turn is None else turn


def _turn_of(thread: threading.Thread) -> int:
    # A thread that native code has started could be anybody's, once there has been a second caller.
    turn: int = vars(thread).get(_THREAD_ATTRIBUTE, _FIRST_TURN)
    return turn
