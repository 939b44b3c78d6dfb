"""Threads, signals and forks."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import lambdice
from lambdice import Engine

ENDLESS = "(let loop ((n 0)) (loop (+ n 1)))"
posix = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and signals")


def test_threads_share_an_engine():
    engine = Engine()
    engine.register("twice", lambda n: 2 * n)
    with ThreadPoolExecutor(8) as pool:
        totals = pool.map(lambda n: engine.total("twice(x)", vars=lambda _: n), range(500))
    assert list(totals) == [2 * n for n in range(500)]


@posix
@pytest.mark.parametrize("method", ["roll", "odds", "simulate"])
def test_long_work_lets_threads_run_and_stops_on_ctrl_c(method):
    # A process that was started in the background ignores this signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer's thread can send the signal only if the GIL is free.
    engine = Engine(dialect="scheme", max_steps=2**64 - 1, timeout=60)
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt) as caught:
        getattr(engine, method)(ENDLESS)
    assert caught.value.__context__ is None, "the timeout came first"
    assert engine.total("(+ 1 2)") == 3


def test_a_timeout_ends_only_its_own_call():
    engine = Engine(dialect="scheme", max_steps=2**64 - 1, timeout=0.05)
    for _ in range(2):
        with pytest.raises(lambdice.TimedOut):
            engine.roll(ENDLESS)
    assert engine.total("(+ 1 2)", timeout=60) == 3


@posix
def test_forked_children_roll_dice_of_their_own():
    own, seeded, die = Engine(), Engine(seed=1), "1d1000000000000000"

    def in_child(roll):
        reader, writer = os.pipe()
        if (child := os.fork()) == 0:
            os.write(writer, str(roll(die)).encode())
            os._exit(0)
        os.waitpid(child, 0)
        return int(os.read(reader, 100))

    for roll, different in ((lambdice.total, 4), (own.total, 4), (seeded.total, 1)):
        roll(die)
        assert len({in_child(roll), in_child(roll), in_child(roll), roll(die)}) == different


def while_busy(engine, work):
    """Works while another thread is inside the engine."""
    inside, done = threading.Event(), threading.Event()
    engine.register("block", lambda: inside.set() or done.wait(60))
    thread = threading.Thread(target=engine.total, args=("block()",), kwargs={"timeout": 60})
    thread.start()
    inside.wait(60)
    try:
        return work()
    finally:
        done.set()
        thread.join()


def test_a_timeout_counts_the_wait_for_an_engine():
    engine = Engine(timeout=0.05)
    with pytest.raises(lambdice.TimedOut, match="waiting"):
        while_busy(engine, lambda: engine.total("1"))
    assert engine.total("2", timeout=60) == 2


@posix
def test_a_child_can_use_an_engine_that_another_thread_was_inside():
    engine = Engine(vars={"x": 5})
    engine.load("(define (two) 2)")

    def in_child():
        if (child := os.fork()) == 0:
            signal.alarm(30)
            os._exit(engine.total("x + two()"))
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

    assert while_busy(engine, in_child) == 7
