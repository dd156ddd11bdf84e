"""Slow jobs, one at a time, so that they crowd out neither typing nor memory."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Lane:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)

    async def run(
        self,
        job: Callable[_Arguments, _Result],
        *args: _Arguments.args,
        **kwargs: _Arguments.kwargs,
    ) -> _Result:
        return await asyncio.wrap_future(self._thread.submit(job, *args, **kwargs))
