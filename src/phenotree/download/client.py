"""Polite downloads: few at a time from each host, with retries when and as the host asks."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from http.client import HTTPException, IncompleteRead, InvalidURL
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit

from phenotree.download.guard import Refused, guarded_opener

_PER_HOST, _TRIES = 2, 4
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 300
_SILENCE, _LONGEST_DOWNLOAD = 30, 600
_WORTH_RETRYING = (408, 425, 429, 500, 502, 503, 504)


@dataclass
class _Host:
    turns: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(_PER_HOST))
    not_before: float = 0


def _asked_wait(header: str | None) -> float | None:
    """Read Retry-After, which is seconds or a date."""
    try:
        return (
            float(int(header))
            if header and header.strip().isdecimal()
            else parsedate_to_datetime(header or "").timestamp() - time.time()
        )
    except (TypeError, ValueError):
        return None


class Client:
    def __init__(self, trusts: Callable[[str], bool], most_bytes: int) -> None:
        self._opener, self._most_bytes = guarded_opener(trusts), most_bytes
        self._hosts: defaultdict[str | None, _Host] = defaultdict(_Host)
        self._listing = threading.Lock()

    def _read(self, address: str) -> bytes:
        deadline, data = time.monotonic() + _LONGEST_DOWNLOAD, bytearray()
        with self._opener.open(quote(address, safe="%/:=&?~#+!$,;'@()*[]"), timeout=_SILENCE) as response:
            while (response.length or 0) + len(data) <= self._most_bytes:
                if not (more := response.read1(1 << 16)):
                    if response.length:
                        raise IncompleteRead(b"")
                    return bytes(data)
                if time.monotonic() > deadline:
                    raise Refused("too slow")
                data += more
        raise Refused("larger than --max-megabytes")

    def get(self, address: str) -> bytes:
        """Return the content, or raise ``Refused`` with the reason."""
        try:
            return self._get(address)
        except (ValueError, InvalidURL):
            raise Refused("not a web address") from None

    def _get(self, address: str) -> bytes:
        with self._listing:
            host = self._hosts[urlsplit(address).hostname]
        for attempt in range(_TRIES):
            with host.turns:
                if (wait := host.not_before - time.monotonic()) > _LONGEST_WAIT:
                    raise Refused("the host asks for a long pause; run again later")
                time.sleep(max(wait, 0))
                try:
                    return self._read(address)
                except InvalidURL:
                    raise
                except HTTPError as error:
                    reason, asked = f"HTTP {error.code}", _asked_wait(error.headers.get("Retry-After"))
                    error.close()
                    if error.code not in _WORTH_RETRYING:
                        raise Refused(reason) from None
                except (OSError, HTTPException) as error:
                    reason, asked = f"no answer: {getattr(error, 'reason', type(error).__name__)}", None
                if asked is not None:  # it holds for every request to that host
                    host.not_before = max(host.not_before, time.monotonic() + asked)
            if asked is None and attempt < _TRIES - 1:
                time.sleep(_FIRST_WAIT * 2**attempt)
        raise Refused(reason)
