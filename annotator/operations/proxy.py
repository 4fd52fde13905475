"""Who is really asking, behind a proxy."""

from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address, ip_network

from django.conf import settings
from django.http import HttpRequest, HttpResponse


def client_address(request: HttpRequest) -> str | None:
    return request.META.get("REMOTE_ADDR")


class ProxyMiddleware:
    """Believes the X-Forwarded headers only where one of the installation's own proxies sent them."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response
        self.proxies = [ip_network(network, strict=False) for network in settings.PROXIES]

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if self.proxies:
            self._find_client(request.META)
        return self.get_response(request)

    def _find_client(self, headers: dict[str, str]) -> None:
        client = headers.get("REMOTE_ADDR") or "127.0.0.1"  # a Unix socket has no address
        if not self._is_proxy(client):
            headers.pop("HTTP_X_FORWARDED_PROTO", None)
        # Each proxy appends the address that it saw. Whatever stands further left, the client wrote.
        hops = headers.get("HTTP_X_FORWARDED_FOR", "").replace(",", " ").split()
        with suppress(ValueError):
            while hops and self._is_proxy(client):
                client = str(ip_address(hops.pop()))
        headers["REMOTE_ADDR"] = client

    def _is_proxy(self, address: str) -> bool:
        return any(ip_address(address) in network for network in self.proxies)
