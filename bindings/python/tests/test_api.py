import json
from decimal import Decimal
from fractions import Fraction

import pytest

import lambdice
from lambdice import Engine


def test_a_seed_is_a_stream_that_other_dice_leave_alone():
    one, other = Engine(seed=7), Engine(seed=7)
    assert str(one.roll("4d6kh3 + 2 [str]")) == "4d6kh3 (~2~, 4, 3, 5) + 2 [str] = 14"
    other.total("4d6")
    other.roll("1d6", dice=[3])
    other.roll("1d6", seed=1)
    assert one.total("1d1000000") == other.total("1d1000000")


def test_an_outcome_has_its_dice_and_replays():
    text = "2d6ro<3 [épée] + 1d20 # go"
    outcome = lambdice.roll(text, dice=[1, 5, 4, 20])
    assert (outcome.total, int(outcome), outcome.crit, outcome.comment) == (29, 29, "crit", "go")
    assert outcome.labels == {"épée": 9}
    assert outcome.pools[0].dice[0].rolls == [1, 4]
    assert text[slice(*outcome.pools[1].span)] == "1d20"
    assert outcome.tree.value == 29
    assert "1d20" in [text[slice(*node.span)] for node in outcome.tree.walk() if node.span]
    saved = json.loads(json.dumps(outcome.to_dict()))
    assert str(lambdice.roll(text, dice=saved["draws"])) == str(outcome)


def test_values_are_pythons_own():
    scheme = Engine(dialect="scheme")
    assert scheme.total("(list 1/3 0.5 #t 'hit \"x\" '())") == (Fraction(1, 3), 0.5, True, "hit", "x", ())
    assert scheme.total("(expt 10 5000)") == 10**5000
    assert type(lambdice.total("7/2", dialect="roll20")) is Fraction
    assert lambdice.total("(a+b+c)*30", vars={"a": Fraction(1, 3), "b": 0.1, "c": Decimal("0.2")}) == 19


def test_an_error_has_its_span_and_hint():
    with pytest.raises(lambdice.UnboundError) as caught:
        lambdice.roll("1 [épée] + dex")
    assert caught.value.text[slice(*caught.value.span)] == "dex"
    with pytest.raises(lambdice.Error, match=r"\(1d6\)/2"):
        lambdice.roll("1d6/2", dialect="pcgen")
    with pytest.raises(lambdice.LimitError):
        Engine(max_dice=3).roll("4d6")
    with pytest.raises(lambdice.Error, match="`sead` is not a field"):
        lambdice.roll("1d6", sead=1)
    with pytest.raises(TypeError):
        lambdice.roll(20)


def test_variables_come_from_dicts_functions_and_sheets():
    engine = Engine(vars={"stats": {"dex": 3}, "luck": lambda: 10}, sheet="weapon: 1d8 + stats.dex")
    assert engine.total("weapon + luck", dice=[5]) == 18
    assert engine.total("weapon", dice=[5], vars={"stats.dex": 0}) == 5
    assert engine.total("stats.dex") == 3
    assert lambdice.total("a + b", vars={"a": 2, "b": "2d1"}.get) == 4
    with pytest.raises(KeyError):
        lambdice.total("nope", vars={}.__getitem__)
    with pytest.raises(lambdice.UnboundError):
        lambdice.total("a")


def test_python_functions_can_be_called():
    engine = Engine()
    engine.register("modifier", lambda score: (score - 10) // 2, pure=True)
    engine.register("most", lambda *all: max(all))
    assert engine.total("modifier(17) + most(1, 2d1, 0)") == 5
    assert engine.odds("modifier(3d6)").at_least(4) == Fraction(1, 216)

    def refuse():
        raise lambdice.Error("not now", hint="rest first")

    engine.register("refuse", refuse)
    engine.register("broken", lambda: 1 / 0)
    engine.register("again", lambda: engine.total("1"))
    with pytest.raises(lambdice.Error, match=r"not now \(rest first\)"):
        engine.roll("refuse()")
    with pytest.raises(ZeroDivisionError):
        engine.load("(guard (e (#t 0)) (broken))")
    with pytest.raises(lambdice.Error, match="cannot be used by a function"):
        engine.roll("again()")
    assert engine.total("1") == 1


def test_scripts_load_and_copies_part_ways():
    engine = Engine()
    engine.load("(define n 0) (define (next) (set! n (+ n 1)) (display n) n)")
    twin = engine.copy()
    assert [engine.call("next"), engine.total("next()"), twin.total("next()")] == [1, 2, 1]
    assert engine.take_output() == "2"
    engine.load_game("dnd5e")
    assert engine.total("advantage()", dice=[3, 17]) == 17


def test_advantage_critical_and_repeats():
    assert lambdice.total("1d20+1", advantage=True, dice=[3, 17]) == 18
    assert lambdice.total("1d20+1", disadvantage=True, dice=[3, 17]) == 4
    assert lambdice.total("1d20+1", advantage=True, disadvantage=True, dice=[3]) == 4
    assert lambdice.odds("1d6+1", critical=True).mean == 8
    assert [outcome.total for outcome in lambdice.rolls("1d6", 3, dice=[1, 2, 3])] == [1, 2, 3]
    assert lambdice.roll("1d6", advantage=True).warnings


def test_messages_and_macros():
    message = lambdice.message("I hit [[1d20+5]] for [[2d6]]! <b>", dice=[10, 3, 4])
    assert [roll.total for roll in message.rolls] == [15, 7]
    assert "<b>" in str(message) and "<b>" not in message._repr_html_()
    macro = "&{template:default} {{hit=[[?{Die|Small,1d4|Big,1d12}]]}}"
    assert lambdice.message(macro, dialect="roll20", vars={"Die": "1d1"}).template["name"] == "default"
    [query] = lambdice.compile(macro, dialect="roll20").queries
    assert query.choices == {"Small": "1d4", "Big": "1d12"}


def test_a_compiled_roll_is_rolled_solved_and_exported():
    attack = lambdice.compile("1d20 + dex")
    assert attack.variables == ["dex"]
    engine = Engine(dialect="pcgen", vars={"dex": 3})
    assert 4 <= engine.roll(attack).total <= 23 and 4 <= engine.total(attack) <= 23
    assert engine.odds(attack).mean == 13.5
    assert lambdice.export("3d6") == "(total (roll 3 6))\n"
    runner = Engine()
    runner.load(engine.export(attack, standalone=True, seed=5))
    assert int(runner.take_output()) == engine.total(attack, seed=5)


def test_a_roll_is_converted_and_explained():
    assert lambdice.convert(lambdice.compile("2d6ro<3 + str"), "roll20") == "2d6ro<2 + @{str}"
    assert lambdice.convert("a: 2d6e6\nb: a + 1", "foundry", lines=True) == "a: 2d6x\nb: @a + 1"
    lossy = lambdice.convert("1d20cs>19", "d20", dialect="roll20")
    assert (lossy, [warning.span for warning in lossy.warnings]) == ("1d20", [(4, 9)])
    with pytest.raises(lambdice.Error, match="isometry"):
        lambdice.convert("1d6e6", "isometry")
    assert lambdice.explain("1d20", advantage=True) == "Roll 2 twenty-sided dice and keep the highest."


def test_named_rolls_are_exported_as_a_program():
    runner = Engine()
    runner.load(lambdice.export("hit: 2d1", lines=True, standalone=True, program=True))
    assert runner.take_output() == "hit: 2\n"


def test_odds_are_exact():
    odds = lambdice.odds("2d6")
    assert (odds.at_least(10), odds.at_most(2), odds.exactly(7)) == tuple(Fraction(1, n) for n in (6, 36, 6))
    assert (odds.mean, odds.median, odds.percentile(100), sum(odds.outcomes.values())) == (7, 7, 12, 1)
    assert odds._repr_html_().startswith("<svg") and "exactly" in str(odds)
    assert lambdice.odds("1/(1d2-1)").errors == {"division by zero": Fraction(1, 2)}
    assert lambdice.odds('(list (roll "1d2") \'x)', dialect="scheme").exactly((2, "x")) == Fraction(1, 2)
    assert lambdice.odds("6000d6kh1").at_most(1) == Fraction(1, 6**6000)


def test_sweeps_programs_and_simulations():
    sweep = lambdice.sweep("1d20 + b", {"b": range(3)}, at_least=15)
    assert [(odds.vars, odds.at_least(20)) for odds in sweep][2] == ({"b": 2}, Fraction(3, 20))
    assert "at_least_15" in sweep.csv() and "<polyline" in sweep.svg()
    program = '(output "one" (roll 1 6)) (output "two" (roll 2 6))'
    assert lambdice.compare(program, dialect="scheme", script=True)["two"].mean == 7
    assert [odds.mean for odds in lambdice.compare("1d4", "1d6")] == [2.5, 3.5]

    shares = []
    estimate = lambdice.simulate("2d6", 20_000, seed=1, progress=shares.append)
    assert estimate.trials == 20_000 and estimate.at_least(10) == pytest.approx(1 / 6, abs=0.01)
    assert shares and all(0 <= share <= 1 for share in shares)


def test_a_text_is_read_again_once_its_meaning_changes():
    engine = Engine(vars={"x": "1d1"})
    totals = [engine.total("10-2+3")]
    engine.configure(dialect="isometry")
    totals.append(engine.total("10-2+3"))
    engine.configure(dialect="d20")
    for factor in (2, 3):
        engine.load(f"(define-syntax more (syntax-rules () ((_ n) (* {factor} (total n)))))")
        totals.append(engine.total("more(x)"))
    assert totals == [11, 5, 2, 3]


def test_a_message_shows_its_secrets_only_to_their_audience():
    message = lambdice.message("Hm [[/br 1d20]]\n/w Ann [[1d4]]", dialect="foundry", dice=[17, 3])
    assert str(message) == message.render("markdown") == "Hm ???"
    assert message.render(audience="blind") == "Hm 17 (secret: blind)"
    assert message.render(audience="whisper", to="Ann").endswith("/w Ann 3")
    assert [(roll.audience, roll.to, roll.line) for roll in message.rolls] == [
        ("blind", None, 0),
        ("whisper", "Ann", 1),
    ]
    assert [(line.audience, line.text) for line in message.lines] == [
        ("all", "Hm ???"),
        ("whisper", "/w Ann 3"),
    ]
    assert lambdice.roll("/gmroll 1d20", dialect="roll20").audience == "gm"


def test_assigning_to_a_variable_lasts_for_that_call():
    engine = lambdice.Engine()
    engine.load("(define (spend n) (set! mana (- mana n)) mana)")
    assert [engine.total("spend(2)", vars={"mana": mana}) for mana in (10, 30)] == [8, 28]
    with pytest.raises(lambdice.UnboundError):
        engine.call("spend", 2)


def test_a_game_has_fields_notes_and_ordered_words():
    engine = lambdice.Engine()
    engine.load_game("daggerheart")
    engine.load_game("cthulhu")
    outcome = engine.roll("dh2", dice=[4, 4])
    assert outcome.fields == outcome.total == {"sum": 10, "success": True, "with": "hope"}
    assert str(outcome.total) == "sum 10, success, with hope"
    assert (outcome.crit, outcome.notes) == ("crit", ["matching dice: clear a stress"])
    assert [pool.label for pool in outcome.pools] == ["hope", "fear"]
    assert (engine.roll("1").fields, engine.roll("1").notes) == ({}, [])

    odds = engine.odds("dh2")
    assert odds.exactly(outcome.total) == Fraction(1, 144)
    assert odds.fields["success"].exactly(True) == Fraction(7, 9)
    assert odds.fields["sum"].at_least(26) == engine.odds("dh2", field="sum").at_least(26) == Fraction(1, 144)
    assert engine.odds("CC<=60").at_least("hard") == Fraction(3, 10)
    for wrong in (lambda: odds.at_least(12), lambda: engine.odds("CC<=60").at_least("hrad")):
        with pytest.raises(lambdice.Error):
            wrong()
    assert engine.odds("6/(1d6-2)").failures["division by zero"]["draws"] == [2]


def test_a_host_can_lay_out_inputs_help_verdicts_charts_and_tables():
    engine = lambdice.Engine()
    script = '(define (f) "One." 1)\n(f) ; => 1\n(f) ; => 2'
    passed, [failure] = engine.test(script)
    assert passed == 1 and "expected `2`" in str(failure)
    engine.load(script)
    assert engine.help() == [{"name": "f", "usage": "f()", "text": "One."}]
    assert [own["name"] for own in engine.compile("1d4 + n").inputs] == ["n"]
    report = engine.sweep("1d4 + n", {"n": "1-2"})
    assert report.charts()[0] == "mean"
    assert report.drawing()["plots"][0]["lines"][0]["path"] == [[1, 3.5], [2, 4.5]]
    assert report.tables(chart="at-least")[0]["cells"][1] == [[0.75, "75.00%"], [1, "100%"]]
    assert "n=2" not in report.svg(chart="at-least", hidden=["n=2"])
