"""The fault replay's second source: papers outside arXiv, from an OpenAlex that fails."""

import asyncio
import re
from contextlib import suppress
from datetime import UTC, datetime

from storage.database import StorageError
from storage.upkeep import state
from tests.standins.openalex import profile, work

PEOPLE = [("Quilla Adamantine", "A1"), ("Fenbo Marenzo", "A2"), ("Oaktam Cymarsh", "A3")]
SUBJECTS = ["Moths", "Lichens", "Glaciers", "Pulsars", "Estuaries"]  # one for each round
# The share of requests that meets each fault.
REQUESTS = {
    "OpenAlex 5xx": (0.05, 503),
    "OpenAlex 504": (0.03, 504),
    "OpenAlex 429": (0.04, "throttle"),
    "OpenAlex reply garbled": (0.04, "garbled"),
    "OpenAlex reply cut off": (0.04, "cut"),
}
KILL = "SIGKILL while reading OpenAlex"
KILLED = 0.04
LIMITER = "rate limit of OpenAlex"  # its state, and the lease of the process that is asking
REST_SECONDS = 30  # after a poll that read everything, unless a round begins. Each start is costly
UNFINISHED = re.compile("was not read|Not all citations")  # neither fails `poll`


class Journals:
    """Each round, everyone has a journal paper and a preprint, and the last preprint is published.

    They are also cited by a preprint, and by the journal version of the last such preprint.
    The services read OpenAlex only twice an hour, so `byline poll` keeps running beside them.
    """

    def __init__(self, openalex, injector, database, processes):
        self._openalex, self._injector = openalex, injector
        self._database, self._processes = database, processes
        self._lists, self._cited = {}, set()
        self.faults_left = 0  # in this round. Each may cost a new process, so they are rationed
        self._published = asyncio.Event()
        openalex.add(*(profile(id, name) for name, id in PEOPLE))
        openalex.add(
            *(work(n, "Known before", [one], date=_today()) for n, one in enumerate(PEOPLE, 1))
        )

    async def follow(self, lab, address, random, with_citations):
        self._lists[address] = random.sample(PEOPLE, 2)
        for name, id in self._lists[address]:
            await lab.ask(f"follow https://openalex.org/{id}", address)
            if with_citations:
                self._cited.add(address)
                await lab.ask(f"citations {name}", address)
        await lab.ask("settings --sources all", address)

    def publish(self, round, faults):
        """Returns the (destination, DOI) pairs that are owed."""
        owed, self.faults_left = [], faults
        for place, person in enumerate(PEOPLE):
            first = 100 * (round + 1) + 10 * place
            title = f"{SUBJECTS[round]} after {person[0]}"
            records = [
                work(first, f"A survey: {title}", [person], date=_today()),
                work(first + 1, title, [person], date=_today(), venue="bioRxiv"),
                work(first + 2, f"Data on {title}", [person], date=_today(), type="dataset"),
            ]
            citing = {"authors": ["Reed Outsider"], "date": _today(), "cites": [place + 1]}
            records.append(work(first + 4, f"Against {title}", **citing, venue="bioRxiv"))
            told = [first, first + 1]
            if round:
                earlier = f"{SUBJECTS[round - 1]} after {person[0]}".upper()
                records.append(work(first + 3, earlier, [person], date=_today()))
                records.append(work(first + 5, f"Against {earlier}", **citing))  # no news
                told.append(first - 100 + 1)  # the published line links to the preprint
            self._openalex.add(*records)
            takers = [address for address, people in self._lists.items() if person in people]
            owed += [(address, f"10.1234/w{number}") for address in takers for number in told]
            owed += [(one, f"10.1234/w{first + 4}") for one in takers if one in self._cited]
        self._published.set()
        return owed

    async def keep_polling(self):
        self._openalex.fail_by = self._fault
        while True:
            self._published.clear()
            with suppress(StorageError):
                await self._database.write(self._hasten)
            polling = await self._processes.start(
                "poll", BYLINE_SOURCES="openalex", **self._openalex.env
            )
            status = await polling.status(timeout=None)
            if not status and not UNFINISHED.search(polling.output):
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._published.wait(), REST_SECONDS)
            await asyncio.sleep(1)

    def _hasten(self, tx):
        """In place of waiting out the pause after a failure, and for the next day's credits."""
        for key in (LIMITER, "openalex.account"):
            state.put(tx, key, None)
        self._openalex.spend(-self._openalex.used)

    def _fault(self):
        if not self.faults_left:
            return None
        chosen = self._injector.draw(
            {KILL: KILLED} | {k: share for k, (share, _) in REQUESTS.items()}
        )
        self.faults_left -= bool(chosen)
        if chosen == KILL:
            self._injector.counts[KILL] -= 1  # only a kill that finds its process is counted
            self._injector.kill(KILL, self._injector.holder(LIMITER))
            return None
        return chosen and REQUESTS[chosen][1]


def _today():
    return datetime.now(UTC).date()
