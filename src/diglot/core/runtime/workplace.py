"""What one job may use: threads, memory, a temporary folder and, if it is given one, a cluster."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar

from diglot.core.errors import ClusterError, InputError, import_extra
from diglot.core.files import PathLike
from diglot.core.runtime.budget import memory_limit, size_text
from diglot.core.runtime.checkpoints import Checkpoint
from diglot.core.runtime.shards import map_shards
from diglot.core.runtime.stash import Stash
from diglot.core.runtime.threads import thread_count

if TYPE_CHECKING:
    from diglot.core.runtime.cluster import Cluster

Memory: TypeAlias = int | str | None
Scheduler: TypeAlias = Any  # an address, a Dask client, or None

Shard = TypeVar("Shard")
Result = TypeVar("Result")

RUNTIME_BYTES = 280_000_000  # Python, NumPy, Arrow and Numba, and the text that is being read

_THREAD_BYTES = 60_000_000  # the shards that a thread has in hand


class Workplace:
    """Nothing here changes a result. A job that may use a cluster or checkpoints runs in `with`."""

    def __init__(
        self,
        threads: int | None = None,
        memory: Memory = None,
        temp_dir: PathLike | None = None,
        scheduler: Scheduler = None,
    ) -> None:
        self.memory = memory_limit(memory)
        self.require(0, "diglot itself")
        self.threads = min(thread_count(threads), max(self.room // (2 * _THREAD_BYTES), 2))
        if temp_dir is not None and not Path(temp_dir).is_dir():
            raise InputError(f"{temp_dir}: no such folder for temporary files")
        self.temp_dir = None if temp_dir is None else Path(temp_dir).resolve()
        self.cluster: Cluster | None = None
        self._scheduler = scheduler
        self._checkpoints: list[Checkpoint] | None = None

    def __enter__(self) -> Self:
        if self._scheduler is not None:
            import_extra("distributed", "cluster")
            from diglot.core.runtime.cluster import Cluster

            self.cluster = Cluster(self._scheduler, self._folder)
        self._checkpoints = []
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if not isinstance(error, KeyboardInterrupt | ClusterError):
            for checkpoint in self._checkpoints or ():
                checkpoint.discard()
        self._checkpoints = None
        if self.cluster:
            self.cluster.close()
            self.cluster = None

    @property
    def room(self) -> int:
        """The memory that is left for data."""
        return self.memory - RUNTIME_BYTES

    def require(self, size: float, what: str, advice: str = "", at_most: float = 0) -> None:
        """Refuse data of this size if it does not fit. It may be on its way to `at_most`."""
        if size > self.room:
            raise InputError(
                f"{what} needs about {size_text(RUNTIME_BYTES + max(size, at_most))} of memory, "
                f"and the limit is {size_text(self.memory)}; raise --memory"
                + (advice and f", or {advice}")
            )

    def stash(self, share: float = 0) -> Stash:
        """One that keeps this share of the room in memory."""
        return Stash(share * self.room, self.temp_dir)

    def checkpoint(self, *identity: object) -> Checkpoint | None:
        """For the state of the work that `identity` describes in full."""
        if self._checkpoints is None:
            return None
        self._checkpoints.append(Checkpoint(self._folder, identity))
        return self._checkpoints[-1]

    def reduce(
        self,
        function: Callable[[Shard], Result],
        shards: Iterable[Shard],
        combine: Callable[[Iterable[Result]], Result],
    ) -> Result:
        """`combine(map(function, shards))`, on threads or as a tree on the cluster."""
        if not self.cluster:
            return combine(map_shards(function, shards, self.threads))
        tasks: Iterator[Any] = (self.cluster.submit(function, shard) for shard in shards)
        return self.cluster.reduce(combine, tasks)

    @property
    def _folder(self) -> Path:
        return self.temp_dir or Path(tempfile.gettempdir())
