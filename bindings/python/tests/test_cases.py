"""The project's cases, and the manual's examples, give what the command gives."""

import doctest
import json
import re
from pathlib import Path

import pytest

import lambdice

ROOT = Path(__file__).parents[3]


def cases(name):
    lines = (ROOT / "tests/cases" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def agree(requests, replies, ask):
    assert len(requests) == len(replies) > 20
    for request, reply in zip(requests, replies):
        del reply["id"], request["op"]
        try:
            ours = ask(request.pop("expr"), **request).to_dict()
        except lambdice.Error as error:
            assert (error.kind, error.message) == (reply["error"]["kind"], reply["error"]["message"])
        else:
            assert ours == reply


@pytest.mark.parametrize("name", ["examples", "d20", "pcgen", "isometry"])
def test_seeded_rolls(name, serve):
    requests = [
        {"op": "roll", "expr": case["expr"], "dialect": case.get("dialect", name), "seed": seed}
        for seed, case in enumerate(cases(name))
    ]
    agree(requests, serve(requests), lambdice.roll)


def test_odds(serve):
    requests = [{"op": "odds", "expr": case["expr"], "dialect": case["dialect"]} for case in cases("odds")]
    agree(requests, serve(requests), lambdice.odds)


def test_the_manual():
    page = (ROOT / "docs/guides/python.md").read_text(encoding="utf-8")
    page = re.sub(r"^```.*", "", page, flags=re.MULTILINE)
    readme = (ROOT / "bindings/python/README.md").read_text(encoding="utf-8").replace("```", "")
    for text in (page, readme, lambdice.__doc__):
        failed, tried = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "", "", 0))
        assert tried > 2 and not failed
