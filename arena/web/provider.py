"""The OpenID Connect provider that the machine's owner has named. See docs/hosting.md."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from arena.errors import UsageError
from arena.tomlfile import plain_key, read_toml
from arena.web.folder import ServerFolder

_SECONDS = 5  # for an answer. One of the server's few threads is waiting
_NEEDED, _OPTIONAL = ("issuer", "client_id", "client_secret"), ("name", "claim", "scope")


@dataclass(frozen=True)
class Provider:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    name: str = "your organisation"
    claim: str = "email"
    scope: str = "openid email"

    def begin(self, back_to: str) -> dict[str, str]:
        """The `url` to send the browser to, and the secrets that `claims` will need."""
        return dict(self._client.create_authorization_url(back_to))

    def claims(self, code: str, back_to: str, begun: Mapping[str, str]) -> Mapping[str, Any]:
        """Authlib checks the token's signature, issuer, audience, nonce and age."""
        client, verifier = self._client, begun["code_verifier"]
        token = client.fetch_access_token(back_to, code=code, code_verifier=verifier)
        ours = {"aud": {"essential": True, "value": self.client_id}}
        signed = token["userinfo"] = client.parse_id_token(token, begun["nonce"], ours)
        if signed is None:
            raise ValueError("its answer has no ID token")
        needed = {self.claim, "email_verified"} if self.claim == "email" else {self.claim}
        if signed.keys() >= needed or "userinfo_endpoint" not in client.server_metadata:
            return dict(signed)
        return dict(client.userinfo(token=token))

    @cached_property
    def _client(self) -> Any:
        from authlib.integrations.django_client import OAuth

        scope = " ".join(dict.fromkeys(["openid", *self.scope.split()]))
        return OAuth().register(
            "provider",
            client_id=self.client_id,
            client_secret=self.client_secret,
            server_metadata_url=f"{self.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": scope,
                "code_challenge_method": "S256",
                "default_timeout": _SECONDS,
            },
        )


def provider_of(folder: ServerFolder) -> Provider | None:
    """As it was when the server started."""
    return _read(folder.private / "sign-in.toml")


@cache
def _read(path: Path) -> Provider | None:
    if not path.exists():
        return None
    file = read_toml(path)
    table = {plain_key(key): value for key, value in file.table.items()}
    for key, value in table.items():
        if key not in (known := _NEEDED + _OPTIONAL):
            raise UsageError(f"{file.locate(key)}: {key} is none of {', '.join(known)}.")
        if not (isinstance(value, str) and value.strip()):
            raise UsageError(f"{file.locate(key)}: {key} must be some text, in quotes.")
    if missing := [key for key in _NEEDED if key not in table]:
        raise UsageError(f"{path} lacks {' and '.join(missing)}. docs/hosting.md has an example.")
    if not find_spec("authlib"):
        raise UsageError(f"{path} needs Authlib. In arena's own folder, pip install '.[serve]'.")
    if not _is_safe(table["issuer"]):
        raise UsageError(f"{file.locate('issuer')}: issuer must be an address with https://.")
    return Provider(**table)


def _is_safe(address: str) -> bool:
    try:
        parts = urlsplit(address)
    except ValueError:
        return False
    is_local = parts.scheme == "http" and parts.hostname in ("localhost", "127.0.0.1", "::1")
    return is_local or (parts.scheme == "https" and bool(parts.hostname))
