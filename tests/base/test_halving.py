from bot.base.halving import Halving


def work(todo, bad):
    done, failed = [], []
    for batch in todo:
        if bad.isdisjoint(batch):
            done += batch
        elif not todo.halve(batch):
            failed += batch
    return done, failed


def test_a_failing_batch_waits_behind_the_others():
    assert work(Halving([range(4), [], range(4, 6)]), {1}) == ([4, 5, 2, 3, 0], [1])


def test_items_can_keep_their_order():
    todo = Halving([range(4), range(4, 6)], in_order=True)
    assert work(todo, {1, 4}) == ([0, 2, 3, 5], [1, 4])


def test_the_caller_can_say_where_to_cut():
    todo = Halving([], cut=lambda batch: batch.index("|"))
    todo.halve(list("a|bcd"))
    assert list(todo) == [["a"], list("|bcd")]
