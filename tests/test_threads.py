"""The threads that share an image's work."""

import gc
import multiprocessing
import threading
import time

import numpy as np
import pytest

from edgeread import Reader
from edgeread.core.threads import ThreadPool


@pytest.mark.parametrize("size", [1, 2, 5])
def test_nested_work_comes_back_in_order(size):
    pool = ThreadPool(size)
    table = pool.map(lambda a: pool.map(lambda b: time.sleep(0) or a * b, range(a)), range(12))
    assert table == [[a * b for b in range(a)] for a in range(12)]


def test_helpers_really_work_at_the_same_time():
    meeting = threading.Barrier(3, timeout=20)
    assert sorted(ThreadPool(3).map(lambda _: meeting.wait(), range(3))) == [0, 1, 2]


@pytest.mark.parametrize("failing", range(4))
def test_an_error_on_any_thread_reaches_the_caller_and_the_pool_goes_on(failing):
    pool = ThreadPool(3)
    with pytest.raises(ZeroDivisionError):
        pool.map(lambda n: time.sleep(0.002) or 1 / (n - failing), range(4))
    assert pool.map(abs, [-1, -2]) == [1, 2]


def test_helpers_end_with_their_reader(photo):
    before = set(threading.enumerate())
    reader = Reader(threads=3)
    reader.read(photo)
    helpers = set(threading.enumerate()) - before
    assert len(helpers) == 2
    del reader
    gc.collect()
    for helper in helpers:
        helper.join(20)
        assert not helper.is_alive()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_reader_still_works_in_a_forked_child(photo):
    reader, context = Reader(threads=2), multiprocessing.get_context("fork")
    expected, answers = reader.read(photo), context.Queue()
    context.Process(target=lambda: answers.put(reader.read(photo)), daemon=True).start()
    assert answers.get(timeout=60) == expected


@pytest.mark.parametrize("seed", range(4))
def test_busy_scenes_read_the_same_on_any_number_of_threads(seed, reader, photo):
    rng = np.random.default_rng(seed)
    tiles = [np.asarray(photo.rotate(rng.uniform(-12, 12))) for _ in range(4)]
    scene = np.vstack([np.hstack(tiles[:2]), np.hstack(tiles[2:])])
    scene = (scene + rng.normal(0, 12, scene.shape)).clip(0, 255).astype(np.uint8)
    expected = reader.read(scene)
    assert len(expected.words) > 8
    assert Reader(threads=2 + seed).read(scene) == expected
