"""Runs async functions, all on one event loop, so that their connections outlive a call."""

from __future__ import annotations

import asyncio
import contextlib
from typing import Any

from .interrupts import Interrupts, raise_interrupt
from .results import MOST_GENERATED_ITEMS, too_many_items
from .turns import Turns

_loop = asyncio.new_event_loop()


def finish(pending: Any, interrupts: Interrupts, turns: Turns) -> Any:
    asyncio.set_event_loop(_loop)
    earlier_tasks = asyncio.all_tasks(_loop)
    awaitable = pending if hasattr(pending, "__await__") else _collect(pending)
    task = asyncio.ensure_future(awaitable, loop=_loop)

    def cancel() -> None:
        # Code that is busy, or blocks, would never reach the point where it is cancelled.
        busy = asyncio.current_task(_loop)
        if busy is not None and busy not in earlier_tasks:
            raise KeyboardInterrupt
        _loop.call_soon_threadsafe(task.cancel)

    interrupts.deliver = cancel
    try:
        return _loop.run_until_complete(task)
    finally:
        if not task.done():
            # An interrupt or an exit in a child task stopped the loop: let the rest clean up.
            task.cancel()
            with contextlib.suppress(BaseException):
                _loop.run_until_complete(task)
        interrupts.deliver = raise_interrupt
        turns.note_unfinished(asyncio.all_tasks(_loop))


async def _collect(items: Any) -> list[Any]:
    collected = []
    async for item in items:
        collected.append(item)
        if len(collected) > MOST_GENERATED_ITEMS:
            raise too_many_items()
    return collected
