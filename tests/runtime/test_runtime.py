"""The scheduler and the fault registry, across processes."""

import threading

from lan_memory import Caller, LanError
from lan_memory.llm.base import HostClosedError
from lan_memory.runtime.scheduler import Scheduler, Task
from tests.support.lans import OpenLan


def scheduler(bench, *tasks):
    return Scheduler(bench.root, bench.lan.faults, bench.clock, lambda: list(tasks))


def test_a_fault_in_one_process_shows_in_doctor_and_the_status_of_another(lan, api, cli, data_dir):
    data_dir.mkdir(exist_ok=True)
    (data_dir / "journal").write_text("a file is in the way")
    with OpenLan(data_dir) as other:
        other.end_turn(Caller("dsh", "a"), 1, "Migrate the billing service", "Done.")
    assert "Writing the journal failed" in cli("doctor", code=1).stdout
    assert "Writing the journal failed" in api.get("/status").json()["faults"][0]
    (data_dir / "journal").unlink()
    lan.end_turn(Caller("dsh", "a"), 2, "Migrate the invoices too", "Done.")
    assert "Fault" not in cli("status").stdout


def test_a_task_is_done_by_whichever_can_do_it_and_by_one_at_a_time(bench):
    done, inside, leave = [], threading.Event(), threading.Event()

    def slowly():
        inside.set()
        leave.wait(30)
        done.append("able")

    scheduler(bench, Task("Work", lambda: done.append("unable"), is_ready=lambda: False)).tick()
    thread = threading.Thread(target=scheduler(bench, Task("Work", slowly)).tick)
    thread.start()
    assert inside.wait(30)
    second = scheduler(bench, Task("Work", lambda: done.append("second")))
    second.tick()
    leave.set()
    thread.join()
    second.tick()
    assert done == ["able", "second"]


def test_a_failing_task_waits_longer_each_time_and_stops_no_other(bench):
    tried, other = [], []

    def fail():
        tried.append(bench.clock())
        raise LanError("No luck.")

    tasks = scheduler(bench, Task("Work", fail), Task("Other work", lambda: other.append(1)))
    for _ in range(25):
        tasks.tick()
        bench.clock.advance(seconds=10)
    assert [(at - tried[0]).seconds for at in tried] == [0, 30, 90, 210]
    assert (len(other), bench.faults()) == (25, ["Work failed: No luck."])
    bench.clock.advance(days=2)
    assert bench.faults() == []


def test_work_cut_short_by_a_closing_host_is_no_fault_and_is_taken_up_again(bench):
    tried = []

    def ask():
        tried.append(1)
        raise HostClosedError("DSH closed.")

    tasks = scheduler(bench, Task("Work", ask))
    tasks.tick()
    assert bench.faults() == []
    bench.clock.advance(minutes=1)
    tasks.tick()
    assert len(tried) == 2
