"""What a bot or a tabletop does: variables, settings, physical dice, and keeping results."""

import copy
import gc
import os
import pickle
import subprocess
import sys
import weakref
from collections import ChainMap
from fractions import Fraction
from pathlib import Path

import numpy
import pytest

import lambdice
from lambdice import Engine

ROOT = Path(__file__).parents[3]


def again(thing):
    return pickle.loads(pickle.dumps(thing))


def test_a_call_reads_only_the_variables_that_it_uses():
    asked = []

    def spy(name, value):
        return lambda: asked.append(name) or value

    variables = {"a": spy("a", 1), "b": spy("b", 2), "notes": [object()], "slots": {1: 4}, "s.t": {"u": 0.5}}
    assert lambdice.total("a + a + slots.1 + s.t.u * 2", vars=variables) == 7
    assert asked == ["a"]
    assert lambdice.total("x + y", vars=ChainMap({"x": True}, {"y": "2d1"})) == 3
    assert lambdice.total("@{DEX}", vars={"dex": 3}, dialect="roll20") == 3
    with pytest.raises(TypeError, match="notes"):
        lambdice.total("notes", vars=variables)


def test_the_latest_variable_wins_whatever_it_holds():
    engine = Engine(vars={"x": 1})
    engine.load("(define (peek) x)")
    for variables in ({"x": lambda: 5}, lambda name: 5, {"x": 5}):
        assert engine.total("x + peek()", vars=variables) == 10
    engine.configure(vars={"x": lambda: 2})
    engine.configure(vars={"y": lambda: 3})
    assert engine.total("x + y + peek()") == 7
    engine.configure(vars={"x": 4, "y": None})
    assert engine.total("x") == 4
    with pytest.raises(lambdice.UnboundError):
        engine.total("y")
    assert "7" in engine.export("1d6 + z", vars=lambda _: 7, standalone=True).split("(define z")[1][:4]


def test_a_setting_can_be_unset_and_an_option_is_no_setting():
    engine = Engine(dialect="roll20", vars={"x": 1}, max_dice=1)
    engine.configure(dialect=None, vars=None, max_dice=None)
    assert engine.total("2d1ro2") == 2
    for wrong in ({"advantage": True}, {"max_length": 20}, {"advantge": True}):
        with pytest.raises(lambdice.Error, match=next(iter(wrong))):
            engine.configure(**wrong)
    short = engine.roll("100d6", max_length=40, format="markdown")
    assert len(str(short)) <= 40 < len(short.render(max_length=2000)) and str(short).endswith("`")


def test_an_object_that_lends_its_methods_is_collected():
    class Table:
        def __init__(self):
            self.engine = Engine(vars={"a": self.one})
            self.engine.configure(vars=self.any)
            self.engine.register("one", self.one)

        def one(self):
            return 1

        def any(self, _):
            return 2

    table = Table()
    twin, reference = table.engine.copy(), weakref.ref(table)
    del table
    gc.collect()
    assert twin.total("a + b + one()") == 4
    del twin
    gc.collect()
    assert reference() is None


def test_a_roll_has_a_tree_and_can_be_rewritten():
    roll = lambdice.compile("2d6 [fire] + 1d8")
    assert [node.notation for node in roll.tree.children] == ["2d6 [fire]", "1d8"]
    for own in (roll, again(roll)):
        mighty = own.rewrite(lambda term: "{}mi4" if term.notation == "2d6" else None)
        assert [lambdice.total(one, dice=[1, 5, 1]) for one in (own, mighty, again(mighty))] == [7, 10, 10]


def test_a_rewritten_roll_holds_only_for_the_dice_that_it_had():
    engine = Engine(vars={"w": "1d8"})
    roll = engine.compile("w").rewrite(lambda term: "{}mi3" if term.kind == "dice" else None)
    assert engine.audit(engine.roll(roll, dice=[1])).total == 3
    for own in (roll, again(roll)):
        with pytest.raises(lambdice.Error):
            engine.roll(own, vars={"w": "1d12"})


def test_physical_dice_and_streams():
    engine = Engine(seed=7)
    stream = engine.save_stream()
    first, second = engine.start("1d6e6 + x", vars={"x": 1}), engine.start("4dF", dialect="roll20")
    assert (first.count, first.sides, second.faces) == (1, 6, [-1, 0, 1])
    with pytest.raises(lambdice.Error, match="cannot show 7"):
        first.resume([7])
    assert first.resume([6]).resume([2]).total == 9
    assert second.resume([1, 1, 0, -1]).total == 1
    assert engine.total("1d1000000") == Engine(stream=stream).total("1d1000000")


def test_each_die_has_its_success_and_a_message_its_draws():
    dice = lambdice.roll("3d10>8f1", dialect="roll20", dice=[9, 1, 5]).pools[0].dice
    assert [(die.success, die.failure) for die in dice] == [(True, False), (False, True), (False, False)]
    assert lambdice.message("[[1d20]] for [[2d6]]", dice=[9, 1, 5]).draws == [9, 1, 5]


def seen(outcome):
    members = "total fields notes crit comment audience to line labels draws pools tree name expr".split()
    styles = [outcome.render(style) for style in ("text", "markdown", "html")]
    return [getattr(outcome, name) for name in members], styles, outcome.to_dict(), str(outcome.warnings)


def test_outcomes_pickle_and_are_audited():
    engine = Engine(seed=1, vars={"x": Fraction(1, 3)})
    engine.load_game("daggerheart")
    engine.load('(define (odd) (list \'a 0.1 "b" (expt 10 30)))')
    for text in ("2d20kh1 [é] + x # <b>", "dh2", "odd()", "pow(7, 6000)"):
        outcome = engine.roll(text, advantage=True)
        assert seen(again(outcome)) == seen(outcome) == seen(engine.audit(outcome.save()))
        assert len(again(outcome).render("markdown", max_length=30)) <= 30
    with pytest.raises(lambdice.Error, match="saved"):
        lambdice.audit(lambdice.roll("1d6", dice=[2]).save().replace("[2]", "[6]"))


def test_odds_pickle_and_go_into_pandas():
    engine = Engine(seed=1)
    engine.load_game("shadowrun")
    engine.load("d6,Sky\n1-4,Clear\n5-6,Rain", name="sky.csv")
    sweep = engine.sweep("1d4 + p", {"p": range(2)})
    for odds in (
        *map(engine.odds, ("1d6e6", "6/(1d6-1)", "sr3", 'table("sky")')),
        engine.simulate("3d6", 1000),
        engine.compare("1d8", "2d4"),
        sweep,
    ):
        twin = copy.deepcopy(again(odds))
        assert (twin.text(), twin.csv(), twin.to_dict()) == (odds.text(), odds.csv(), odds.to_dict())
    assert again(engine.odds("sr3")).fields["hits"].at_least(2) == Fraction(7, 27)
    assert sweep.to_pandas().iloc[-1].to_dict() == {"roll": "1d4 + p", "vars.p": 1, "value": 5, "p": 0.25}
    assert list(sweep.to_pandas(at_least=4)["at_least"]) == [0.25, 0.5]
    assert engine.odds("sr3").to_pandas().query("hits == 3").p.sum() == pytest.approx(1 / 27)


def test_the_first_pickles_still_open():
    outcome, roll, report, estimate = pickle.loads((ROOT / "tests/fixtures/saved/all.pickle").read_bytes())
    assert (outcome.comment, outcome.draws) == ("é", [1, 5, 4])
    assert lambdice.total(roll, vars={"str": 1}, dice=[3, 9]) == 10
    assert (report[1].errors, estimate.trials) == ({"division by zero": Fraction(1, 3)}, 100)


def test_every_part_of_a_huge_total_can_be_read():
    outcome, total = lambdice.roll("pow(7, 300000) [a]"), 7**300000
    read = [outcome.total, outcome.to_dict()["total"], outcome.labels["a"], outcome.tree.value]
    assert [one == total for one in (*read, again(outcome).total)] == [True] * 5


def test_totals_are_the_rolls_of_a_loop():
    looped = Engine(seed=3)
    totals = numpy.asarray(lambdice.totals("4d6kh3 + x", 50, seed=3, vars={"x": 1}))
    assert totals.dtype == numpy.int64 and list(totals) == [looped.total("4d6kh3 + 1") for _ in range(50)]
    assert list(lambdice.totals("1d4/2", 2, dialect="roll20", dice=[2, 3])) == [1, 1.5]
    with pytest.raises(lambdice.TimedOut):
        lambdice.totals("1000d6", 8_000_000, timeout=0.05)


def test_a_misspelt_option_fails_mypy(tmp_path):
    lines = [
        "import lambdice",
        "left: int = 30 - lambdice.roll('1d6', critical='add-max', resist=['fire'], vars={'a': 1}).total",
        "lambdice.roll('1d6', advantge=True)",
        "lambdice.Engine().configure(advantage=True)",
        "lambdice.odds('1d6').csv(at_lest=3)",
    ]
    (tmp_path / "use.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", "--strict", "--no-error-summary", "use.py"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert [line.split(":")[1] for line in said.splitlines() if ": error:" in line] == ["3", "4", "5"], said


@pytest.mark.skipif(not os.path.exists("/proc/self/statm"), reason="reads Linux's count of memory")
def test_memory_is_flat_over_many_mixed_calls():
    engine = Engine()
    calls = [
        lambda n: engine.roll(f"1d20 + v{n} + {n}", vars={f"v{n}": n}, max_length=n).pools,
        lambda n: engine.configure(vars={f"k{n}": n, f"k{n - 10}": None, "f": lambda: n}, timeout=n + 1),
        lambda n: engine.total("w + f", sheet=f"w: 1d{n + 1}", advantage=True),
        lambda n: engine.message(f"/gr [[1d{n + 1}]]", dialect="roll20").lines,
        lambda n: lambdice.restore(engine.roll("2d6 [fire]", resist=["fire"]).save()).total,
        lambda n: engine.start("1d6"),
        lambda n: engine.compile(f"1d{n + 1}").tree,
        lambda n: engine.odds(f"1d4 + {n}").mean,
        lambda n: pytest.raises(lambdice.Error, engine.roll, f"unknown{n}"),
        lambda n: engine.register("g", lambda: n),
    ]
    resident = []
    for part in (range(50_000), range(50_000, 300_000)):
        for n in part:
            calls[n % len(calls)](n)
        gc.collect()
        resident.append(int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE"))
    assert resident[1] - resident[0] < 2 << 20


def test_the_example_bot():
    chat = """a ann !set dex 3
a ann !rules (define (two) 2)
a ann !roll 2d1 + dex + two() + players() @everyone
a ann !hit fire 4d1 [fire] + dex
a bob !audit
b ann !roll two()
"""
    command = [sys.executable, ROOT / "examples/bot.py"]
    said = subprocess.run(command, input=chat, capture_output=True, encoding="utf-8", check=True).stdout
    assert "= `8`" in said and "@everyone" not in said and said.count("= `3`") == 2
    assert "The dice agree" in said and "is not defined" in said.splitlines()[-1]
