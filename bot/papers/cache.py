"""Other sources' answers, kept for a day in the database, where every process finds them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Generic, TypeVar

from pydantic import ConfigDict, TypeAdapter

from storage.database import Tx
from storage.upkeep import state

T = TypeVar("T")

FRESH_FOR = timedelta(days=1)  # the harvest brings what is newer than a cached search
CACHED_SEARCHES = "search."  # the start of every key; tidying deletes them daily
LAZILY = ConfigDict(defer_build=True)  # for a codec that most commands import and never use


@dataclass(frozen=True)
class Cache(Generic[T]):
    """Cached answers of one kind, by key."""

    kind: str
    codec: TypeAdapter[T]

    def get(self, tx: Tx, keys: Iterable[str], now: datetime) -> dict[str, T]:
        stored = {key: state.get(tx, self._state_key(key)) for key in keys}
        return {
            key: self.codec.validate_python(its["answer"])
            for key, its in stored.items()
            if its and now - datetime.fromisoformat(its["at"]) < FRESH_FOR
        }

    def put(self, tx: Tx, answers: Mapping[str, T], now: datetime) -> None:
        for key in sorted(answers):
            plain = self.codec.dump_python(answers[key], mode="json")
            state.put(tx, self._state_key(key), {"at": now.isoformat(), "answer": plain})

    def _state_key(self, key: str) -> str:
        return CACHED_SEARCHES + sha256(f"{self.kind} {key}".encode()).hexdigest()[:24]
