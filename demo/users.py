"""The demo's two customers. Their ids are fixed, so that history outlives a sign-in server."""

from dataclasses import dataclass


@dataclass(frozen=True)
class User:
    id: str
    username: str
    password: str
    first_name: str
    last_name: str
    email: str

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}"


USERS = (
    User(
        id="11111111-1111-4111-8111-111111111111",
        username="alice",
        password="alice",
        first_name="Alice",
        last_name="Kim",
        email="alice@example.com",
    ),
    User(
        id="22222222-2222-4222-8222-222222222222",
        username="bob",
        password="bob",
        first_name="Bob",
        last_name="Lee",
        email="bob@example.com",
    ),
)
