from contextlib import contextmanager

from memlore.facts.remember import save_deferred
from memlore.store.project import Store, find_store
from memlore.store.spool import OUTBOX, put


def test_a_fact_that_is_forgotten_while_a_hook_waits_for_the_lock_stays_forgotten(memory, project, monkeypatch):
    store, lock = find_store(project), Store.lock
    put(store.make_data_dir() / OUTBOX, {"text": "The heron key is under the mat"})

    @contextmanager
    def after_another_process(*arguments):
        monkeypatch.setattr(Store, "lock", lock)
        assert memory.forget(text="heron key").removed
        with lock(*arguments):
            yield

    monkeypatch.setattr(Store, "lock", after_another_process)
    save_deferred(store, print, 1)
    assert memory.list() == []
