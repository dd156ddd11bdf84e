"""Who may ask. Every request passes here first, and every answer gets its headers here."""

import base64
import json
import re
import secrets
import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import NamedTuple

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from diglot.core.errors import InputError
from diglot.core.progress import log
from diglot.translate.jobs import uploads

MAX_BODY_BYTES = 1 << 20
MAX_UPLOAD_BODY_BYTES = uploads.MAX_FILE_BYTES * 4 // 3 + MAX_BODY_BYTES  # in Base64

_SHORT_TOKEN = 16
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?", re.ASCII)
# The page's own files hold nothing of the model, and it takes them to ask for the token.
_OPEN_PATH = re.compile(r"/|/docs|/static/[\w.-]+")
_UPLOAD_PATH = re.compile(r"/api(/models/[^/]+)?/files")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


class Access(NamedTuple):
    """The token that requests must bring, and the names that they may call this server by."""

    token: str | None = None
    names: frozenset[str] = frozenset()
    tmserver_token: str | None = None  # opens that protocol alone, which changes nothing

    def knows(self, host: str) -> bool:
        """Another site can point its own name at this server, but cannot own an address."""
        if not (parts := _HOST.fullmatch(host)):
            return False
        name = parts[1] or parts[2]
        return _is_loopback(name) or name in self.names or bool(self.token and _address(name))

    def admits(self, authorization: str, path: str) -> bool:
        """Weblate can only send what its URL has, so there a token may be the Basic password.

        No answer asks for Basic, so no browser stores it and sends it along for another site.
        """
        scheme, _, given = authorization.partition(" ")
        offered, tokens = given.strip().encode() * (scheme.lower() == "bearer"), [self.token]
        if path.startswith("/tmserver/"):
            tokens.append(self.tmserver_token)
            if scheme.lower() == "basic":
                with suppress(ValueError):
                    user, _, password = base64.b64decode(given).partition(b":")
                    offered = password or user
        return self.token is None or any(
            secrets.compare_digest(offered, token.encode()) for token in tokens if token
        )


def access_for(
    host: str, token: str | None, names: Iterable[str] = (), tmserver_token: str | None = None
) -> Access:
    """The rules for a server that listens on `host`, or an error if they would leave it open."""
    allowed = {name.lower() for name in names}
    if token is None:
        if tmserver_token is not None:
            raise InputError("a token for tmserver needs one for the rest: set DIGLOT_TOKEN too")
        if allowed or not _is_loopback(host.lower()):
            raise InputError(
                f"other machines could reach the memory at {min(allowed, default=host)!r}, "
                "so it needs a token: set DIGLOT_TOKEN, or give --token"
            )
        return Access()
    tokens = [one for one in (token, tmserver_token) if one is not None]
    if not all(re.fullmatch(r"[!-~]+", one) for one in tokens):
        raise InputError("the token must be ASCII letters, digits and marks, with no spaces")
    for name in allowed:
        if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
            raise InputError(f"--allow-host takes a bare name, such as tm.example, not {name!r}")
    if min(map(len, tokens)) < _SHORT_TOKEN:
        log.warning(f"a token of under {_SHORT_TOKEN} characters may be guessed")
    known = frozenset({host.lower(), socket.gethostname().lower(), *allowed})
    return Access(token, known, tmserver_token)


def _address(name: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(name)
    return None


def _is_loopback(name: str) -> bool:
    return name == "localhost" or bool((address := _address(name)) and address.is_loopback)


def body_limit(path: str) -> tuple[int, str]:
    """The most bytes, and what is said of more."""
    if _UPLOAD_PATH.fullmatch(path):
        return MAX_UPLOAD_BODY_BYTES, uploads.TOO_LARGE
    return MAX_BODY_BYTES, f"the body is larger than the limit of {MAX_BODY_BYTES:,} bytes"


def refusal(status: int, cause: str) -> Response:
    """Escaped to ASCII, since a cause may quote half of a surrogate pair."""
    challenge = {"www-authenticate": "Bearer"} if status == 401 else None
    return Response(json.dumps({"detail": cause}), status, challenge, "application/json")


class Guard:
    """Wraps the whole application, so that its answers to errors get the headers too."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not self._access.knows(host):
            return refusal(403, f"this server is not known as {host[:100]!r}; see --allow-host")
        if scope["method"] in ("GET", "HEAD") and _OPEN_PATH.fullmatch(scope["path"]):
            return None
        own_origins = None, f"http://{host}", f"https://{host}"
        # A browser sends no Origin with a plain GET, but still tells whose page made it.
        site = headers.get("sec-fetch-site", "none")
        if headers.get("origin") not in own_origins or site not in ("none", "same-origin"):
            return refusal(403, "requests from another site's pages are refused")
        if not self._access.admits(headers.get("authorization", ""), scope["path"]):
            return refusal(401, "the token is missing or wrong; send Authorization: Bearer TOKEN")
        most, cause = body_limit(scope["path"])
        if int(headers.get("content-length", 0)) > most:
            return refusal(413, cause)
        return None
