"""A store that follows its catalog change by change, at both sizes: searched exactly, and through an index."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import lancedb
import numpy as np
import pytest

from memlore.embeddings.download import ensure_model
from memlore.embeddings.key_list import listed_coverage
from memlore.embeddings.local_engine import LocalEngine
from memlore.embeddings.table import VectorTable, is_recent_lancedb
from memlore.embeddings.vector_store import VectorStore

needs_index = pytest.mark.skipif(not is_recent_lancedb(), reason="this LanceDB gets no index")


def vectors_of(keys):
    vectors = np.array([np.random.default_rng(key % 2**63).normal(size=16) for key in keys], np.float32).reshape(-1, 16)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def indexed_rows(space):
    table = lancedb.connect(space.table.parent).open_table(space.table.stem)
    return sum(table.index_stats(index.name).num_indexed_rows for index in table.list_indices())


def notes(numbers):
    return [f"note {number}" for number in numbers]


@pytest.fixture
def vector_store(tiny):
    with closing(VectorStore(tiny, ensure_model(tiny))) as vector_store:
        yield vector_store


@pytest.fixture
def keys(vector_store, catalog):
    keys = catalog.add(*notes(range(400)))
    vector_store.add(keys, vectors_of(keys))
    return keys


@pytest.fixture
def indexed(vector_store, tiny, keys, monkeypatch):
    monkeypatch.setattr("memlore.embeddings.vector_store._ANN_ROWS", 300)
    vector_store.tidy()
    assert indexed_rows(tiny) == 400


@pytest.mark.parametrize("ann_rows", [10_000, 300], ids=["exact", "indexed"])
def test_any_run_of_changes_gives_the_true_cosines(vector_store, tiny, catalog, keys, monkeypatch, ann_rows):
    monkeypatch.setattr("memlore.embeddings.vector_store._ANN_ROWS", ann_rows)
    monkeypatch.setattr("memlore.embeddings.vector_store._VERSIONS_BEFORE_TIDYING", 5)
    monkeypatch.setattr("memlore.embeddings.vector_store._VERSIONS_BEFORE_INDEXING", 5)
    monkeypatch.setattr("memlore.embeddings.missing_vectors._STALE_SHARE", 0)
    monkeypatch.setattr("memlore.embeddings.nearest._BLOCK_ROWS", 64)
    monkeypatch.setattr("memlore.embeddings.keys._RECENT_KEYS", 16)
    other = VectorStore(tiny, vector_store.info)
    random, live, ever = np.random.default_rng(0), set(keys), set(keys)
    for step in range(25):
        gone = random.choice(sorted(live), random.integers(0, 3) ** 3).tolist()
        catalog.remove(*gone)
        new = catalog.add(*notes(random.integers(0, 700, 12)))
        live, ever = live - set(gone) | set(new), ever | set(new)
        writer = other if step % 7 == 6 else vector_store
        writer.add(new, vectors_of(new))
        writer.tidy(thorough=step % 10 == 9)
        query = vectors_of(new[:1])[0]
        true = dict(zip(live, (vectors_of(live) @ query).tolist(), strict=True))
        found = vector_store.nearest(query, 5, also=list(ever))
        assert found.cosines == pytest.approx(true, abs=1e-5)
        assert (found.count, found.missing) == (len(live), 0)
        nearest = list(vector_store.nearest(query, 5, ()).cosines)
        assert nearest[0] == new[0] and len(nearest) == 5


def test_deleted_keys_leave_an_exact_count_at_once_and_any_count_when_they_are_many(vector_store, catalog, keys):
    catalog.remove(*keys[:2])
    assert vector_store.coverage(exact=True) == (398, 0)
    catalog.remove(*keys[2:100])
    assert vector_store.coverage() == (300, 0)


def test_a_text_deleted_while_it_waits_is_not_embedded(vector_store, catalog, keys):
    gone, kept = catalog.add("gone", priority=9) + catalog.add("kept")
    assert vector_store.coverage() == (400, 2)
    catalog.remove(gone)
    assert vector_store.next_texts(1) == {kept: "kept"}
    assert vector_store.coverage() == (400, 1)


def test_a_waiting_text_moves_up_when_a_more_urgent_row_repeats_it(vector_store, catalog):
    catalog.add("first", priority=1)
    (key,) = catalog.add("second")
    assert vector_store.coverage() == (0, 2)
    catalog.add("second", priority=2)
    assert vector_store.next_texts(1) == {key: "second"}


@needs_index
def test_a_thorough_tidying_leaves_nothing_of_an_unused_vector_or_its_index(vector_store, tiny, catalog, keys, indexed):
    before = {path for path in tiny.table.rglob("*") if path.suffix in (".lance", ".idx")}
    catalog.remove(keys[0])
    vector_store.tidy(thorough=True)
    assert any(path.suffix == ".idx" for path in before) and not any(path.exists() for path in before)
    assert indexed_rows(tiny) == 399


@needs_index
def test_searches_go_on_while_the_index_is_written(vector_store, keys, monkeypatch):
    monkeypatch.setattr("memlore.embeddings.vector_store._ANN_ROWS", 300)
    written, searched, tidied = threading.Event(), threading.Event(), VectorTable.tidied

    def slowly(*args, **kwargs):
        table = tidied(*args, **kwargs)
        written.set()
        assert searched.wait(60)
        return table

    monkeypatch.setattr(VectorTable, "tidied", slowly)
    with ThreadPoolExecutor(1) as pool:
        tidying = pool.submit(vector_store.tidy)
        assert written.wait(60) and vector_store.is_indexing()
        assert list(vector_store.nearest(vectors_of(keys[:1])[0], 1, ()).cosines) == keys[:1]
        searched.set()
        tidying.result()


@needs_index
def test_a_damaged_index_starts_the_table_again(tiny, keys, indexed):
    for path in tiny.table.rglob("*.idx"):
        path.write_bytes(b"junk")
    assert LocalEngine().nearest(tiny, "port", 5).missing == 400


def test_vectors_made_elsewhere_can_be_put_in(tiny, catalog):
    keys = catalog.add(*notes(range(5)))
    engine = LocalEngine()
    engine.put(tiny, [*keys[:3], keys[0], 12345], vectors_of([*keys[:3], keys[0], 12345]))
    assert engine.fill(tiny, 0) == (3, 2)


def test_the_key_list_counts_as_the_table_does(vector_store, catalog, tiny, keys):
    assert listed_coverage(tiny) == (400, 0)
    catalog.remove(*keys[:3])
    new = catalog.add("new note", "other note", "other note", "Прилив начинается утром")
    assert listed_coverage(tiny) == (397, 2)
    vector_store.add(new[:1], vectors_of(new[:1]))
    assert listed_coverage(tiny) is None
    assert vector_store.coverage(exact=True) == (398, 1)
    assert listed_coverage(tiny) == (398, 1)

    def is_listed(key):
        return np.int64(key).tobytes() in (tiny.table / ".keys").read_bytes()

    assert is_listed(keys[0])
    vector_store.tidy(thorough=True)
    assert (listed_coverage(tiny), is_listed(keys[0])) == ((398, 1), False)
