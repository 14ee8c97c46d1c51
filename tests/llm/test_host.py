import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from lan_memory.errors import ModelError
from lan_memory.llm import Completion, ModelCancelledError, ModelSetupError, ModelTimeoutError
from lan_memory.llm.host import HostModel, Offer


class Host:
    """An attached model with a clock that the test moves."""

    def __init__(self, pool):
        self.time = 0.0
        self.pool = pool
        self.model = HostModel(lambda: self.time)
        self.model.poll("a", [], 0)

    def ask(self, timeout=600, **options):
        answer = self.pool.submit(
            self.model.complete, "system", "user", max_tokens=9, timeout=timeout, **options
        )
        job, _ = self.model.poll("a", [], 60)
        return job, answer


@pytest.fixture
def host():
    with ThreadPoolExecutor() as pool:
        host = Host(pool)
        yield host
        host.model.close()


def test_it_is_attached_only_while_an_adapter_polls(host):
    assert not HostModel().attached
    assert host.model.attached
    host.time += 31
    assert not host.model.attached


def test_a_job_goes_out_and_its_answer_comes_back(host):
    job, answer = host.ask(as_json=True)
    assert (job.system, job.user, job.max_tokens, job.temperature) == ("system", "user", 9, 0.1)
    host.model.succeed(job.id, Completion("{}"))
    assert answer.result(60) == Completion("{}")


def test_a_running_job_goes_to_nobody_else_until_its_adapter_vanishes(host):
    job, _ = host.ask()
    assert host.model.poll("a", [job.id], 0) == (None, [])
    host.time += 20
    assert host.model.poll("b", [], 0) == (None, [])
    host.time += 20
    assert host.model.poll("b", [], 0) == (job, [])


def test_a_job_lost_on_the_way_is_sent_again(host):
    job, _ = host.ask()
    assert host.model.poll("a", [], 0) == (job, [])


def test_cancelling_tells_the_adapter_to_stop(host):
    cancel = threading.Event()
    job, answer = host.ask(cancelled=cancel.is_set)
    cancel.set()
    assert host.model.poll("a", [job.id], 60) == (None, [job.id])
    assert isinstance(answer.exception(60), ModelCancelledError)


@pytest.mark.parametrize(("seconds", "error"), [(6, ModelTimeoutError), (31, ModelSetupError)])
def test_the_wait_ends_at_the_timeout_or_when_dsh_is_gone(host, seconds, error):
    _, answer = host.ask(timeout=5)
    host.time += seconds
    assert isinstance(answer.exception(60), error)


@pytest.mark.parametrize(("code", "error"), [("AUTH", ModelSetupError), ("SERVER", ModelError)])
def test_a_failure_says_whether_a_retry_can_help(host, code, error):
    job, answer = host.ask()
    host.model.fail(job.id, "the provider said no", code)
    assert type(answer.exception(60)) is error
    assert "the provider said no" in str(answer.exception())


def test_a_job_goes_only_to_the_host_that_has_its_route(host):
    host.time += 31
    mine, route = Offer("home", ["local"]), json.dumps(["local", "m", "home"])
    host.model.poll("mine", [], 0, mine)
    host.pool.submit(host.model.on(route).complete, "S", "U", max_tokens=9, timeout=600)
    job, _ = host.model.poll("mine", [], 60, mine)
    job.adapter = None  # As if nobody had taken it yet.

    for other in (Offer("home", ["cloud"]), Offer("office", ["local"])):
        assert host.model.poll("other", [], 0, other) == (None, [])
    assert host.model.poll("mine", [], 0, mine) == (job, [])


def test_a_key_is_asked_only_of_an_adapter_that_lends_one(host):
    assert host.model.borrow_key() == ""

    parent = Offer(lends_key=True)
    host.model.poll("parent", [], 0, parent)
    key = host.pool.submit(host.model.borrow_key)
    job, _ = host.model.poll("parent", [], 60, parent)
    host.model.succeed(job.id, Completion("the key"))
    assert (job.wants_key, key.result(60)) == (True, "the key")
