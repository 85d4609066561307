"""`make soak`: many turns under random faults, and then an audit of the database and the agent.

Customers reload, open second tabs, stop and pick while the server is killed and the database
restarts. A customer who was not answered sends the same message again, as a reconnecting page does.
The seed fixes what each does; the timing between them is the machine's.
"""

import argparse
import json
import random
import sys
import tempfile
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from websocket import WebSocketException

from tests.support.agent import choices, chunk
from tests.support.client import Customer
from tests.support.postgres import Postgres
from tests.support.site import running_site
from tests.support.waiting import until

CUSTOMERS = 6
WORDS = [f"w{number} " for number in range(30)]
CUT_OFF = (OSError, WebSocketException)
STORED = """select coalesce(json_agg(json_build_object(
    'prompt', prompt, 'outcome', outcome, 'entries', entries::json)), '[]') from frontdesk_turns"""


class Visitor:
    def __init__(self, site, customer, name, seed, done):
        self.acknowledged = []
        self.acts = Counter()
        self._site = site
        self._customer = customer
        self._name = name
        self._random = random.Random(f"{seed} {name}")
        self._done = done
        self._thread_id = ""
        self._tab = None

    def visit(self, turns):
        for number in range(turns):
            act = self._random.choice(["wait", "wait", "reload", "second tab", "stop", "pick"])
            if self._random.random() < 0.1:
                self._thread_id = ""
                self._reload()
            prompt, id = f"{self._name}-{number}", str(uuid.uuid4())
            paced = [step for word in WORDS for step in (chunk(word), 0.02)]
            self._site.agent.on(prompt, *paced, choices(f"{prompt}-a", f"{prompt}-b"))
            until(lambda prompt=prompt, id=id: self._is_taken(prompt, id), 120)
            self.acknowledged.append(prompt)
            self.acts[act] += 1
            with suppress(*CUT_OFF):
                self._act(act)
            self._done.append(prompt)

    def _is_taken(self, prompt, id):
        try:
            self._tab = self._tab or self._customer.tab(self._thread_id)
            if self._tab.send(prompt, id=id):
                return False
            told = len(self._tab.told)
            self._tab.emit("connection_successful")
            self._tab.until(lambda: any(t.get("opened") for t in self._tab.told[told:]), 30)
        except CUT_OFF:
            self._reload()
            return False
        self._thread_id = self._tab.state.get("id", "")
        return True

    def _act(self, act):
        tab, number = self._tab, self._tab.state.get("number")
        if number is None:
            return  # its first message was taken just before a crash, into a thread it never saw
        if act == "reload":
            self._reload()
            tab = self._tab = self._customer.tab(self._thread_id)
        elif act == "stop":
            tab.emit("stop")
        tab.wait_for_turn(number, 60)
        if act in ("second tab", "pick"):
            second = self._customer.tab(self._thread_id)
            if act == "pick":
                calls = [
                    (t, t.begin_call("pick", {"turn": number, "option": n}))
                    for n, t in enumerate((tab, second))
                ]
                assert sum(not t.answer_to(call) for t, call in calls) <= 1
            else:
                assert second.wait_for_turn(number, 60).steps == tab.steps
            second.close()

    def _reload(self):
        if self._tab:
            self._tab.close()
        self._tab = None


def make_trouble(site, seed, turns, done, visits):
    """One fault for every 60 turns, at least one of each kind, at moments that the seed picks."""
    chance, faults = random.Random(seed), Counter()
    moments = sorted(chance.sample(range(turns * 9 // 10), max(2, turns // 60)))
    for number, moment in enumerate(moments):
        until(lambda at=moment: len(done) >= at or any(visit.done() for visit in visits), 300)
        time.sleep(chance.uniform(0, 0.5))
        if number % 2:
            site.postgres.stop()
            time.sleep(chance.uniform(0, 3))
            site.postgres.start()
        else:
            site.app.kill()
            site.app.start()
        faults["database restarts" if number % 2 else "kills"] += 1
    return faults


def audit(site, acknowledged):
    with suppress(AssertionError):
        until(
            lambda: site.sql("select count(*) from frontdesk_turns where outcome is null") == "0",
            30,
        )
    stored, calls = json.loads(site.sql(STORED)), Counter(site.agent.prompts)
    prompts = Counter(turn["prompt"] for turn in stored)
    whole = [t for t in stored if t["outcome"] == "completed" and t["prompt"][-1].isdigit()]
    pickers = Counter(prompt[:-2] for prompt in calls.elements() if prompt[-1] in "ab")
    faults = {
        "acknowledged messages lost": sum(prompts[prompt] == 0 for prompt in acknowledged),
        "messages stored twice": sum(count > 1 for count in prompts.values()),
        "agent calls doubled": sum(
            count > 1 for count in (calls + pickers - Counter(set(pickers))).values()
        ),
        "agent calls with no stored turn": sum(prompts[prompt] == 0 for prompt in calls),
        "completed answers not whole": sum(
            t["entries"][0]["text"] != "".join(WORDS) for t in whole
        ),
        "turns left running": sum(turn["outcome"] is None for turn in stored),
    }
    return faults, Counter(turn["outcome"] for turn in stored)


def soak(folder, postgres, turns, seed):
    """Returns the faults found, which should all be zero, and what happened."""
    with (
        running_site(folder, postgres, FRONTDESK_LEASE_SECONDS=3) as site,
        Customer(site) as alice,
        Customer(site) as bob,
    ):
        customers, done = [alice.sign_in("alice"), bob.sign_in("bob")], []
        visitors = [Visitor(site, customers[n % 2], f"c{n}", seed, done) for n in range(CUSTOMERS)]
        with ThreadPoolExecutor(CUSTOMERS) as pool:
            visits = [
                pool.submit(v.visit, len(range(n, turns, CUSTOMERS)))
                for n, v in enumerate(visitors)
            ]
            trouble = make_trouble(site, seed, turns, done, visits)
            for visit in visits:
                visit.result()
        faults, outcomes = audit(site, [prompt for v in visitors for prompt in v.acknowledged])
    return faults, {**trouble, **sum((visitor.acts for visitor in visitors), Counter()), **outcomes}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Postgres(fsync=True) as postgres:
        faults, happened = soak(Path(folder), postgres, arguments.turns, arguments.seed)
    for name, count in (happened | faults).items():
        print(f"{count:6} {name}")
    sys.exit(any(faults.values()))


if __name__ == "__main__":
    main()
