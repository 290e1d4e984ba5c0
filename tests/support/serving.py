"""A server in this process, and its callers."""

from contextlib import contextmanager

from fastapi.testclient import TestClient

from whilom import Memory
from whilom.access import create_token
from whilom.access.grants import ROLES
from whilom.server import create_app


@contextmanager
def served(mem, limits=None, **options):
    with TestClient(create_app(mem, limits, **options), base_url="http://localhost") as client:
        yield client


def in_tenant(mem, tenant):
    return Memory(mem._connection.for_tenant(tenant), mem._caller._replace(tenant=tenant))


def bearer(secret):
    return {"authorization": f"Bearer {secret}"}


class Caller:
    """`caller("facts", subject="Acme")` is the answer of a route that must succeed."""

    def __init__(self, client, mem, scope, roles=ROLES, **granted):
        self.client, self.token = client, create_token(mem, roles=roles, scope=scope, **granted)
        self.headers = bearer(self.token.secret)

    def send(self, route, /, **arguments):
        if route in ("whoami", "saved_queries"):
            return self.client.get(f"/v1/{route}", headers=self.headers)
        return self.client.post(f"/v1/{route}", json=arguments, headers=self.headers)

    def __call__(self, route, /, **arguments):
        response = self.send(route, **arguments)
        assert response.status_code == 200, response.text
        return response.json()

    def refusal(self, route, /, **arguments):
        response = self.send(route, **arguments)
        return response.status_code, response.json().get("error", {}).get("type")
