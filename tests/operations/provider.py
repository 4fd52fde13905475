"""A small OpenID Connect provider on loopback: discovery, keys, the code flow with PKCE, and user info."""

import base64
import hashlib
import json
import secrets
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT_ID, CLIENT_SECRET = "satzwerk", "secret"


def new_key():
    return RSAKey.generate_key(2048, {"kid": "only"})


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.key, self.grants = f"http://127.0.0.1:{self.server_port}", new_key(), {}

    def sign_in(self, address, subject, name, key=None, **claims):
        """Someone arrives at this address and signs in. Returns where their browser is sent."""
        assert address.startswith(f"{self.url}/authorize?")
        asked, code, now = dict(parse_qsl(urlsplit(address).query)), secrets.token_hex(), int(time.time())
        usual = {"iss": self.url, "sub": subject, "aud": asked["client_id"], "nonce": asked["nonce"]}
        claims = {**usual, "iat": now, "exp": now + 600, **claims}
        token = jwt.encode({"alg": "RS256", "kid": "only"}, claims, key or self.key)
        self.grants[code] = (asked["code_challenge"], token, {"sub": subject, "preferred_username": name})
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"


class Handler(BaseHTTPRequestHandler):
    def answer(self, body, status=200):
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self):
        url = self.server.url
        if self.path.startswith("/authorize?"):  # a browser whose owner is signed in here already
            self.send_response_only(302)
            self.send_header("Location", self.server.sign_in(url + self.path, "visitor-1", "visitor"))
            return self.end_headers()
        if self.path == "/keys":
            return self.answer({"keys": [self.server.key.as_dict(private=False)]})
        if self.path == "/userinfo":
            return self.answer(self.server.grants[self.headers["Authorization"].removeprefix("Bearer ")][2])
        endpoints = {f"{name}_endpoint": f"{url}/{name}" for name in ("token", "userinfo")}
        keys = {"jwks_uri": f"{url}/keys", "id_token_signing_alg_values_supported": ["RS256"]}
        return self.answer({"issuer": url, "authorization_endpoint": f"{url}/authorize", **endpoints, **keys})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        challenge, token, _ = self.server.grants[form["code"]]
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode()
        client = base64.b64decode(self.headers["Authorization"].removeprefix("Basic ")).decode()
        if proof.rstrip("=") != challenge or client != f"{CLIENT_ID}:{CLIENT_SECRET}":
            return self.answer({"error": "invalid_grant"}, 400)
        return self.answer({"token_type": "Bearer", "access_token": form["code"], "id_token": token})
