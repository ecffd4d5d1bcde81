"""Connections that reach only the public internet, unless the user says otherwise."""

import ipaddress
import socket
from collections.abc import Callable
from http.client import HTTPConnection, HTTPResponse, HTTPSConnection
from typing import Any
from urllib import request

from phenotree.version import __version__

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class Refused(Exception):
    """One address will not be fetched, and trying again would not help."""


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(parsed, ipaddress.IPv6Address):
        if parsed.ipv4_mapped or parsed in _NAT64 or int(parsed) < 2**32:
            return is_public(str(ipaddress.IPv4Address(int(parsed) % 2**32)))
        if parsed.is_site_local or (parsed.sixtofour and not is_public(str(parsed.sixtofour))):
            return False
    return parsed.is_global and not parsed.is_multicast


def _connect(host: str, port: int, timeout: float, trusted: bool) -> socket.socket:
    """Connect to the very addresses that were checked, so that a name cannot change its answer in between."""
    *others, last = addresses = [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if not trusted and not all(map(is_public, addresses)):
        raise Refused(f"a private or loopback address; --allow-host {host} permits it")
    for address in others:
        try:
            return socket.create_connection((address, port), timeout)
        except OSError:
            continue
    return socket.create_connection((last, port), timeout)


class _Handler(request.AbstractHTTPHandler):
    """Every request passes through here, so every redirect is checked as the first address is."""

    def __init__(self, trusts: Callable[[str], bool]) -> None:
        super().__init__()
        self._trusts = trusts

    def _open(self, kind: type[HTTPConnection], asked: request.Request) -> HTTPResponse:
        def connection(host: str, **options: Any) -> HTTPConnection:
            made = kind(host, **options)
            made._create_connection = lambda to, timeout, _: _connect(to[0], to[1], timeout, self._trusts(to[0]))  # type: ignore[attr-defined]
            return made

        return self.do_open(connection, asked)

    def http_open(self, asked: request.Request) -> HTTPResponse:
        return self._open(HTTPConnection, asked)

    def https_open(self, asked: request.Request) -> HTTPResponse:
        return self._open(HTTPSConnection, asked)

    def unknown_open(self, asked: request.Request) -> HTTPResponse:
        raise Refused("only http and https are fetched")

    http_request = https_request = request.AbstractHTTPHandler.do_request_


def guarded_opener(trusts: Callable[[str], bool]) -> request.OpenerDirector:
    """``trusts`` says which hosts may be private. No proxy is used, since it would hide the address."""
    opener = request.OpenerDirector()
    opener.addheaders = [("User-Agent", f"phenotree/{__version__}")]
    for handler in (
        _Handler(trusts),
        request.HTTPRedirectHandler(),
        request.HTTPDefaultErrorHandler(),
        request.HTTPErrorProcessor(),
    ):
        opener.add_handler(handler)
    return opener
