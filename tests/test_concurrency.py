"""Tasks side by side, and what they share."""

import sys
import threading

import pytest

import fairgame as fg
from fairgame import concurrency
from fairgame.concurrency import RecentResults, cached_property, side_by_side, silenced, stop_if_cancelled

PATIENCE = 30  # seconds, after which a wait has failed


@pytest.fixture(autouse=True)
def four_cores(monkeypatch):
    monkeypatch.setattr(concurrency, "cores", lambda: 4)
    token = concurrency.max_threads.set(None)
    yield
    concurrency.max_threads.reset(token)


def test_tasks_run_at_once_and_their_results_keep_their_order():
    meeting = threading.Barrier(3, timeout=PATIENCE)
    assert side_by_side([lambda n=n: (meeting.wait(), n)[1] for n in range(3)]) == [0, 1, 2]


def test_a_limit_on_threads_keeps_tasks_on_the_callers():
    concurrency.max_threads.set(2)
    assert side_by_side([threading.get_ident] * 2) == [threading.get_ident()] * 2


def test_the_first_failure_in_the_list_is_raised_once_the_others_have_stopped():
    second_failed, stopped = threading.Event(), []

    def first():
        second_failed.wait(PATIENCE)
        raise KeyError

    def second():
        second_failed.set()
        raise ValueError

    def endless():
        try:
            while not threading.Event().wait(0.001):
                stop_if_cancelled()
        finally:
            stopped.append(True)

    with pytest.raises(KeyError):
        side_by_side([first, second, lambda: side_by_side([endless, endless])])
    assert stopped == [True, True]


def test_a_property_is_computed_once_and_instances_do_not_wait_for_each_other():
    meeting, calls = threading.Barrier(2, timeout=PATIENCE), []

    class Slow:
        @cached_property
        def value(self):
            calls.append(self)
            return meeting.wait()

    one, other = Slow(), Slow()
    values = side_by_side([lambda: one.value, lambda: one.value, lambda: other.value])
    assert len(calls) == 2 and values[0] == values[1] != values[2]


def test_a_key_may_compute_its_hash_in_a_cached_property():
    class Key:
        @cached_property
        def number(self):
            return 7

        def __hash__(self):
            return self.number

    found = []
    thread = threading.Thread(target=lambda: found.append(RecentResults(1).get(Key(), lambda: "it")), daemon=True)
    thread.start()
    thread.join(PATIENCE)
    assert found == ["it"]


def test_the_result_that_was_used_longest_ago_is_dropped():
    results, computed = RecentResults(2), []
    for key in "abacab":
        assert results.get(key, lambda key=key: computed.append(key) or key.upper()) == key.upper()
    assert computed == list("abcb")


def test_printing_comes_back_whichever_thread_leaves_first():
    stdout, one, other = sys.stdout, silenced(), silenced()
    one.__enter__()
    other.__enter__()
    one.__exit__(None, None, None)
    assert sys.stdout is not stdout
    other.__exit__(None, None, None)
    assert sys.stdout is stdout


@pytest.mark.parametrize(("game", "rules"), [("pig", {"goal": 20}), ("pyramid_dash", {}), ("kuhn_poker", {})])
def test_a_report_is_the_same_side_by_side_as_on_one_thread(game, rules):
    alone, together = (fg.report(game, rules=rules, effort=0.1, threads=threads) for threads in (1, None))
    assert alone.to_dict() == together.to_dict()


def test_a_silenced_stream_can_still_be_written_to(capsys):
    with silenced():
        sys.stdout.write("from a rule file")
    assert capsys.readouterr().out == ""
