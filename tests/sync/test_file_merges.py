from hypothesis import given
from hypothesis import strategies as st

from dossier_core.sync import file_merges
from dossier_core.sync.file_merges import Sides

numbers = st.lists(st.integers(0, 12), unique=True)


def log_of(events):
    return b"".join(b'{"id":"ev_%d"}\n' % event for event in events)


@given(numbers, numbers, numbers)
def test_a_log_has_every_event_once_and_the_other_side_then_agrees(base, ours, theirs):
    merged = file_merges.log(Sides(*map(log_of, (base, ours, theirs)))).content
    assert sorted(merged.splitlines()) == sorted(log_of({*ours, *theirs}).splitlines())
    there = Sides(base=log_of(theirs), ours=log_of(theirs), theirs=merged)
    assert file_merges.log(there).content == merged


def test_an_event_that_one_side_rewrote_is_not_kept_twice():
    old, new = b'{"id":"ev_1","note":"secret"}\n', b'{"id":"ev_1","note":"gone"}\n'
    assert file_merges.log(Sides(base=old, ours=new, theirs=old)).content == new
    assert file_merges.log(Sides(base=old, ours=old, theirs=new)).content == new


def page_of(fates, side):
    """Each of the base's entries is kept, dropped or reworded, and one is added."""
    wordings = {"keep": "", "reword": f" says {side}"}
    entries = [
        f"- Point number {number}{wordings[fate]}\n"
        for number, fate in enumerate(fates)
        if fate != "drop"
    ]
    if side:
        entries.append(f"- Something new from {side}\n")
    return f"---\nname: Priya Sample\n---\n## Agenda\n{''.join(entries)}".encode()


fates = st.lists(st.sampled_from(["keep", "drop", "reword"]), min_size=4, max_size=4)


@given(fates, fates)
def test_a_page_keeps_all_that_either_side_wrote_even_if_the_round_is_repeated(mine, other):
    sides = Sides(page_of(["keep"] * 4, ""), page_of(mine, "laptop"), page_of(other, "desktop"))
    written = {*sides.ours.splitlines(), *sides.theirs.splitlines()} - {*sides.base.splitlines()}
    once = file_merges.page(sides).content
    twice = file_merges.page(sides._replace(ours=once)).content
    for merged in (once, twice):
        assert all(merged.splitlines().count(line) == 1 for line in written)
