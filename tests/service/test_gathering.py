"""Requests that wait at the same moment are answered as one batch, and nobody can tell from the answers."""

import asyncio
import random

import httpx
import pytest

from coursewise.service import gathering

RULES = [
    "",
    "k=100",
    "k=3&offset=4",
    "language=zh&include_locked=true",
    "diversity=0.5&where=level=Beginner",
    "reserve=category=Mathematics=1&reserve=level=Advanced=1",
    "reserve=level=Advanced=1&reserve=category=Mathematics=1",
    "programme=Computer Science",
    "programme_only=true",
    "after=CS 101",
    "only=AI 301&only=CS 101&only=MATH 101",
    "where=colour=red",
]
WHO = ["learner=L1", "learner=L7", "learner=L8&taken=AI 301", "learner=new", "taken=CS 101", "taken=nothing", ""]


def outcome(response):
    return response.status_code, response.json() | {"list_id": ""}


def at_once(client, addresses):
    async def ask():
        transport = httpx.ASGITransport(client.app, raise_app_exceptions=False)
        async with httpx.AsyncClient(transport=transport, base_url="http://test", headers=client.headers) as caller:
            return await asyncio.gather(*map(caller.get, addresses))

    return list(map(outcome, client.portal.call(ask)))


@pytest.fixture
def batch_sizes(monkeypatch):
    sizes, answer = [], gathering.answer

    def counted(questions):
        sizes.append(len(questions))
        if any(len(one.history.courses) == 3 and one.criteria.k == 7 for one in questions):  # a fault on demand
            raise ZeroDivisionError
        return answer(questions)

    monkeypatch.setattr(gathering, "answer", counted)
    return sizes


def test_requests_at_once_get_the_answers_and_errors_that_they_get_alone(start, database, batch_sizes):
    client = start(database=database)
    client.tell("new", "MATH 101", "complete")
    client.tell("L7", client.ids(learner="L7")[0], "enrol")
    addresses = [f"/api/recommendations?{who}&{rules}" for rules in RULES for who in WHO]
    alone = {address: outcome(client.get(address)) for address in addresses}
    assert {status for status, _ in alone.values()} == {200, 404, 422}
    for order in (addresses, random.Random(0).sample(addresses, len(addresses))):
        assert at_once(client, order) == [alone[address] for address in order]
    assert max(batch_sizes) > 3


def test_a_fault_in_one_request_spares_the_others_in_its_batch(start, batch_sizes):
    histories = ["taken=CS 101", "taken=CS 101&taken=CS 201&taken=MATH 101", "taken=MATH 101"]
    answers = at_once(start(), [f"/api/recommendations?k=7&{history}" for history in histories])
    assert batch_sizes[0] == 3
    assert [status for status, _ in answers] == [200, 500, 200]
