"""Bounds the disk space taken by what a stranger could send: unsigned requests, and copies of signed ones."""

import shutil
from collections import Counter
from functools import cached_property

from hookscope.model.request import Arrival, Request
from hookscope.model.source import INBOX
from hookscope.receiver.limits import Limits
from hookscope.receiver.probe import is_expected_probe
from hookscope.receiver.route import Route
from hookscope.store import counts as count_store
from hookscope.store.database import Log
from hookscope.vendors.signing.parse_header import ParsedSignature, parse_signature

_SPOOL_GROWTH = 8
"""A spool may pass its limit by one parcel, and a small row is charged several times its size."""


class Budget:
    """The room that is left for one batch. The inbox and each source have their own."""

    def __init__(self, log: Log, limits: Limits) -> None:
        self._log, self._limits = log, limits

    def admit_unsigned(self, route: Route, arrival: Arrival) -> bool:
        """Takes room for a request that did not verify. Returns False if there is none.

        A reserve is kept for what may be a real delivery under a secret that has not been added yet.
        """
        limits, request, size = self._limits, arrival.request, arrival.request.size()
        if self._take(self._unsigned, route, size, limits.unsigned_bytes, limits.spare_disk):
            return True
        if route.source is INBOX:
            return is_expected_probe(self._log.path.parent, request)
        if arrival.cut or size > limits.small_body or _signature(route, request) is None:
            return False
        room = limits.unsigned_bytes + limits.reserved_bytes
        return self._take(self._unsigned, route, size, room, limits.spare_disk // 2)

    def admit_copy(self, route: Route, request: Request) -> bool:
        """Takes room for a copy of a signed delivery. Returns False if there is none."""
        return self._take(
            self._copied, route, request.size(), self._limits.copy_bytes, self._limits.spare_disk
        )

    def could_admit_spool(self, route: Route) -> bool:
        """Returns whether there would be room if a full spool held only copies. The listener cannot tell."""
        size = self._limits.spooled_bytes * _SPOOL_GROWTH
        return self._fits(self._copied, route, size, self._limits.copy_bytes, self._limits.spare_disk)

    def _take(self, used: Counter[str], route: Route, size: int, room: int, spare_disk: int) -> bool:
        size += count_store.ROW_OVERHEAD
        if not self._fits(used, route, size, room, spare_disk):
            return False
        used[route.source.name] += size
        self._free_disk -= size
        return True

    def _fits(self, used: Counter[str], route: Route, size: int, room: int, spare_disk: int) -> bool:
        return used[route.source.name] + size <= room and self._free_disk - size >= spare_disk

    @cached_property
    def _unsigned(self) -> Counter[str]:
        return count_store.unsigned_bytes(self._log)

    @cached_property
    def _copied(self) -> Counter[str]:
        return count_store.copy_bytes(self._log)

    @cached_property
    def _free_disk(self) -> int:
        return shutil.disk_usage(self._log.path.parent).free


def _signature(route: Route, request: Request) -> ParsedSignature | None:
    return parse_signature(route.profile.signature, request) if route.profile else None
