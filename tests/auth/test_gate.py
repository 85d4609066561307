"""Every route and socket event, as the owner, as another customer and signed out."""

import re
import uuid

import pytest
from chainlit import server
from websocket import WebSocketBadStatusException

from auth.access import ROUTES
from tests.support.agent import Hold, choices, chunk, offer
from tests.support.client import message
from ui.sockets import Sockets

OPEN, OWN, OWNED, OWNED_PAGE = (200, 200, 200), (200, 200, 401), (200, 404, 401), (200, 404, 303)
VIEWS_ARE_OFF = (404, 404, 401)  # tests/surfaces has them on
# The statuses for the owner, another customer and nobody; then the body. Deleting comes last.
EXPECTED = {
    "GET /assets/{name}": [OPEN],
    "GET /public/{name:path}": [OPEN],
    "GET /logo": [OPEN],
    "GET /project/translations": [OPEN],
    "GET /auth/config": [OPEN],
    "GET /healthz": [OPEN],
    "GET /readyz": [OPEN],
    "GET /.well-known/receipt-keys.json": [OPEN],
    "GET /login": [OPEN],
    "GET /auth/oauth/keycloak": [(303, 303, 303)],
    "GET /auth/oauth/keycloak/callback": [(303, 303, 303)],
    "POST /auth/oauth/keycloak/backchannel-logout": [(400, 400, 400)],
    "GET /": [(200, 200, 303)],
    "GET /decisions": [(200, 200, 303)],
    "GET /thread/{thread_id}": [OWNED_PAGE],
    "GET /thread/{thread_id}/": [(303, 404, 303)],
    "GET /user": [OWN],
    "GET /messages/{message_id}": [OWNED],
    "GET /project/settings": [OWN],
    "POST /project/threads": [OWN, '{"pagination": {"first": 9}, "filter": {"userId": "{sub}"}}'],
    "GET /thread/{thread_id}/conversation.html": [OWNED],
    "GET /thread/{thread_id}/conversation.json": [OWNED],
    "GET /turns/{turn_id}/answer.txt": [OWNED],
    "GET /turns/{turn_id}/summary.html": [OWNED],
    "GET /turns/{turn_id}/{place}/figure.json": [OWNED],
    "GET /turns/{turn_id}/{place}/rows.json": [OWNED],
    "GET /turns/{turn_id}/{place}/rows.csv": [OWNED],
    "GET /turns/{turn_id}/{place}/view.json": [VIEWS_ARE_OFF],
    "GET /sandbox": [VIEWS_ARE_OFF],
    "GET /decisions/{decision_id}/receipt.html": [OWNED],
    "PUT /feedback": [OWNED, '{"feedback": {"forId": "{turn_id}", "value": 1}, "sessionId": ""}'],
    "DELETE /feedback": [OWNED, '{"feedbackId": "{turn_id}"}'],
    "PUT /project/thread": [OWNED, '{"threadId": "{thread_id}", "name": "secret plans"}'],
    "DELETE /project/thread": [OWNED, '{"threadId": "{thread_id}"}'],
    "POST /logout": [OPEN],
}
CHAINLITS_CLOSED = """
    GET /openapi.json, GET /docs, GET /docs/oauth2-redirect, GET /redoc, GET /copilot/{filename},
    POST /login, POST /auth/jwt, POST /auth/header, POST /auth/oauth/azure-ad-hybrid/callback,
    GET /auth/oauth/{provider_id}, GET /auth/oauth/{provider_id}/callback,
    GET /project/thread/{thread_id}, GET /project/share/{thread_id}, PUT /project/thread/share,
    GET /project/thread/{thread_id}/element/{element_id}, PUT /project/element,
    DELETE /project/element, POST /project/action, POST /mcp, DELETE /mcp, POST /project/file,
    GET /project/file/{file_id}, GET /favicon, GET /avatars/{avatar_id}, GET /health,
    GET /{full_path}, GET /assets/{filename}, GET /public/{filename}, POST /set-session-cookie
"""
CLOSED = [route.strip() for route in CHAINLITS_CLOSED.split(",")]
CLOSED_EVENTS = [
    "clear_session",
    "edit_message",
    "message_favorite",
    "fetch_favorites",
    "window_message",
    "audio_start",
    "audio_chunk",
    "audio_end",
    "chat_settings_change",
    "chat_settings_edit",
]


@pytest.fixture
def names(site, alice):
    """Alice's thread, with something of every kind in it."""
    site.agent.on("secret plans", offer(), choices({"label": "Accept", "binding": True}))
    tab = alice.tab().ask("secret plans")
    turn_id = tab.state["turn"]
    tab.pick(1, 0, confirmed=True)
    return {
        "thread_id": tab.thread_id,
        "turn_id": turn_id,
        "message_id": next(iter(tab.steps)),
        "decision_id": tab.wait_for_turn(2).state["turn"],
        "place": "0",
        "sub": alice.http.get("/user").json()["id"],
        "name": re.search(r"/assets/([\w-]+\.css)", alice.http.get("/").text)[1],
        "name:path": "chat.css",
    }


def request(customer, route, names, body=None, **headers):
    def fill(text):
        return re.sub(r"\{([\w:]+)\}", lambda name: names.get(name[1], "x"), text)

    method, path = route.split()
    headers = {"Content-Type": "application/json"} | headers
    return customer.http.request(method, fill(path), content=body and fill(body), headers=headers)


def test_every_route_as_the_owner_another_customer_and_nobody(site, names, alice, bob, visitor):
    assert EXPECTED.keys() == ROUTES.keys()
    for route, (statuses, *body) in EXPECTED.items():
        nobodys, bobs, alices = (
            request(c, route, names, *body) for c in (visitor(site), bob, alice)
        )
        assert (alices.status_code, bobs.status_code, nobodys.status_code) == statuses, route
        assert "secret plans" not in bobs.text + nobodys.text, route
        assert "frame-ancestors 'none'" in alices.headers["content-security-policy"], route
        assert alices.headers["x-content-type-options"] == "nosniff", route
        assert statuses == OPEN or alices.headers["cache-control"] == "no-store", route


def test_unknown_deleted_and_other_peoples_threads_look_the_same(names, alice, bob):
    def answers(customer, names):
        owned = {
            route: rest
            for route, (s, *rest) in EXPECTED.items()
            if s[1] == 404 and "receipt" not in route
        }
        replies = [request(customer, route, names, *body) for route, body in owned.items()]
        told = customer.tab(names["thread_id"]).told
        return [(reply.status_code, reply.text) for reply in replies], told

    someone_elses = answers(bob, names)
    unknown = answers(
        alice, names | dict.fromkeys(["thread_id", "turn_id", "message_id"], str(uuid.uuid4()))
    )
    request(alice, "DELETE /project/thread", names, EXPECTED["DELETE /project/thread"][1])
    assert someone_elses == unknown == answers(alice, names)


def test_an_upgrade_that_adds_a_route_or_a_socket_event_is_noticed():
    theirs = {
        f"{method} {route.path_format}"
        for route in [*server.app.routes, *server.router.routes]
        for method in (getattr(route, "methods", None) or set()) - {"HEAD"}
    }
    assert theirs - ROUTES.keys() == set(CLOSED)
    assert server.sio.handlers["/"].keys() - Sockets(None).handlers.keys() == set(CLOSED_EVENTS)


def test_the_rest_of_chainlit_does_not_exist(names, alice):
    others = [
        "GET /ws/socket.io/?EIO=4&transport=polling",
        "GET /assets/{name}.map",
        "GET /public/../app.py",
    ]
    for route in [*CLOSED, *others, "GET /public/%2e%2e/app.py", "GET /share/{thread_id}"]:
        assert request(alice, route, names, "{}").status_code == 404, route


@pytest.mark.parametrize("origin", ["https://evil.example", "http://localhost:1", "null", ""])
def test_unsafe_requests_and_sockets_need_our_origin(site, names, alice, origin):
    for route, (_, *body) in EXPECTED.items():
        if not route.startswith("GET") and "backchannel" not in route:
            assert request(alice, route, names, *body, Origin=origin).status_code == 403, route
    with pytest.raises(WebSocketBadStatusException, match="403"):
        alice.tab(origin=origin or "null")


def test_every_socket_event_as_the_owner_another_customer_and_nobody(site, alice, bob, visitor):
    site.agent.on("secret plans", choices("A"))
    site.agent.on("A", chunk("secret"), hold := Hold())
    owner = alice.tab().ask("secret plans")
    with pytest.raises(WebSocketBadStatusException, match="403"):
        visitor(site).tab(owner.thread_id)
    other = bob.tab(owner.thread_id)

    assert other.pick(1, 0) == other.send("mine now")["reason"] == "not_found"
    assert owner.pick(1, 0) is None
    owner.until(lambda: owner.text == "secret")
    during = bob.tab(owner.thread_id)
    for event in ("stop", "earlier", "connection_successful"):
        during.call(event)
    for event in CLOSED_EVENTS:
        owner.emit(event, message("edited", id=next(iter(owner.steps))))
    owner.call("earlier")
    hold.set()
    owner.wait_for_turn(2)

    stored = alice.stored(owner.thread_id)
    assert [(t["prompt"], t["outcome"]) for t in stored] == [
        ("secret plans", "completed"),
        ("A", "completed"),
    ]
    assert "secret" not in "".join(other.frames + during.frames)


def test_only_text_and_an_id_are_taken_from_a_message(site, alice):
    tab, chosen = alice.tab(), str(uuid.uuid4())
    tab.send("Approved\0!", type="assistant_message", name="Bank", threadId=chosen, id=chosen)
    tab.wait_for_turn(1)
    step = tab.steps[chosen]
    assert (step["type"], step["name"], step["output"]) == ("user_message", "", "Approved\ufffd!")
    [call] = site.agent.calls
    assert chosen not in f"{call.body} {call.headers}"


def test_malformed_frames_are_refused_and_the_tab_goes_on(site, alice):
    with pytest.raises(ConnectionRefusedError):
        alice.tab("../../etc")
    tab = alice.tab()
    for payload in (
        None,
        "text",
        message("x", id="../1"),
        message(["x"]),
        {"turn": 2**40, "option": 0},
    ):
        assert (
            tab.call("client_message", payload)
            == tab.call("pick", payload)
            == {"reason": "bad_request"}
        )
    assert tab.send(" \n")["reason"] == "bad_request"
    assert tab.ask("hello").text == "You said hello."


def test_sizes_past_the_limits_are_refused_by_name(site, alice):
    tab = alice.tab().ask("가" * 16_000)
    assert "16,000 characters" in tab.send("x" * 16_001)["message"]
    for body in (b"x" * 262_145, iter([b"x" * 65_536] * 5)):
        refused = alice.http.post("/project/threads", content=body)
        assert (refused.status_code, "262,144 bytes" in refused.text) == (413, True)
    tab.emit("client_message", message("x" * 262_145))
    tab.wait_until_closed()
    assert tab.close_code == 1009
    assert len(site.agent.calls) == 1


def test_the_limits_on_turns_are_refused_by_name(site_with, visitor):
    site = site_with(
        FRONTDESK_TURNS_PER_MINUTE=3, FRONTDESK_TURNS_AT_ONCE=2, FRONTDESK_TURN_SECONDS=4
    )
    site.agent.on("wait", Hold())
    alice = visitor(site).sign_in()
    first, second, third = (alice.tab() for _ in range(3))
    assert first.send("wait") is second.send("wait") is None
    assert "limit of 2 answers at once" in third.send("hello")["message"]
    assert "limit of 4 seconds" in first.wait_for_turn(1).props("Notice")[0]["lines"][0]
    assert "limit of 3 messages a minute" in third.ask("hello").send("again")["message"]
