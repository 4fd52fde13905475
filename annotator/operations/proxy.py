"""Who is really asking, and for what, behind a proxy."""

from collections.abc import Callable
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse

Address = IPv4Address | IPv6Address

LOOPBACK = ip_address("127.0.0.1")


def client_address(request: HttpRequest) -> str | None:
    return request.META.get("REMOTE_ADDR")


@lru_cache(maxsize=1000)
def _address(text: str) -> Address | None:
    """Also from `192.0.2.1:4711`, `[2001:db8::1]:4711` and `::ffff:192.0.2.1`."""
    if text.startswith("["):
        text = text[1:].partition("]")[0]
    elif text.count(":") == 1:
        text = text.partition(":")[0]
    try:
        address = ip_address(text.partition("%")[0])
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


class ProxyMiddleware:
    """Believes the X-Forwarded headers only where one of the installation's own proxies sent them."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response
        self.proxies = [ip_network(network, strict=False) for network in settings.PROXIES]
        public = urlsplit(settings.PUBLIC_URL)
        self.public_hosts = {public.netloc, public.hostname}
        self.sub_path = settings.FORCE_SCRIPT_NAME

    def __call__(self, request: HttpRequest) -> HttpResponse:
        self._find_client(request.META)
        # Some proxies take the path of the installation off the address, and some leave it on.
        if self.sub_path and f"{request.path_info}/".startswith(f"{self.sub_path}/"):
            request.path_info = request.META["PATH_INFO"] = request.path_info[len(self.sub_path) :] or "/"
            request.path = self.sub_path + request.path_info
        return self.get_response(request)

    def _find_client(self, headers: dict[str, str]) -> None:
        client = _address(headers.get("REMOTE_ADDR", "")) or LOOPBACK  # a Unix socket has no address
        if not self._is_proxy(client):
            headers.pop("HTTP_X_FORWARDED_PROTO", None)
        elif settings.HTTPS and headers.get("HTTP_HOST", "").lower() in self.public_hosts:
            # Waitress, for one, drops the header. A redirect to the very address asked for would never end.
            headers.setdefault("HTTP_X_FORWARDED_PROTO", "https")
        # Each proxy appends the address that it saw. Whatever stands further left, the client wrote.
        hops = headers.get("HTTP_X_FORWARDED_FOR", "").replace(",", " ").split()
        while hops and self._is_proxy(client) and (hop := _address(hops.pop())):
            client = hop
        headers["REMOTE_ADDR"] = str(client)

    def _is_proxy(self, address: Address) -> bool:
        return any(address in network for network in self.proxies)
