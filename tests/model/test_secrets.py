import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dossier_core.model.secrets import WINDOW, find_secrets, masked, scan, with_marks
from tests.benchmarks.secret_cases import tuning_harmless, tuning_secrets
from tests.made_up_secrets import github_token, noise, password, private_key

CASES = tuning_secrets()
HARMLESS = tuning_harmless()


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_a_secret_gives_way_to_one_mark(case):
    result = masked(case.text)
    assert case.secret not in result.text
    assert result.count == result.text.count("[masked:") == 1


@pytest.mark.parametrize("text", HARMLESS, ids=range(len(HARMLESS)))
def test_hashes_ids_placeholders_code_and_prose_are_left_alone(text):
    assert masked(text) == (text, 0)


def test_the_words_around_a_secret_stay():
    text = f"postgres://app:{password()}@db/app and (DB_PASSWORD={password()})."
    expected = "postgres://app:[masked:password]@db/app and (DB_PASSWORD=[masked:password])."
    assert masked(text) == (expected, 2)


@given(
    st.lists(st.sampled_from([case.text for case in CASES] + HARMLESS), max_size=6),
    st.sampled_from(["\n", "\r\n"]),
)
def test_masking_keeps_line_breaks_and_has_nothing_to_add_a_second_time(texts, line_break):
    text = line_break.join(texts)
    once = masked(text).text
    assert (once.count("\n"), once.count("\r")) == (text.count("\n"), text.count("\r"))
    assert masked(once) == (once, 0)


def test_a_pattern_of_ones_own_is_found_in_a_long_line_and_never_in_a_mark():
    code = f"ACME-{noise(20)}"
    for margin in (0, 490, 990, 5000):
        line = f"{'.' * margin}{code}{'.' * 2000}"
        assert masked(line, [r"ACME-\w+"]) == (line.replace(code, "[masked:custom]"), 1)
    assert not find_secrets("[masked:custom]", ["custom"])


@pytest.mark.parametrize("piece_size", [1000, WINDOW, 3 * WINDOW])
def test_a_stream_is_masked_as_its_whole_text_wherever_it_is_cut(piece_size):
    # So dense that every edge of a piece or a window falls in a secret or the words before one.
    unit = f"{private_key()} DB_PASSWORD={password()} {github_token()} "
    text = unit * (2 * WINDOW // len(unit) + 50)
    pieces = (text[start : start + piece_size] for start in range(0, len(text), piece_size))
    stretches = list(scan(pieces))
    assert len(stretches) > 2
    streamed = "".join(with_marks(*stretch) for stretch in stretches)
    is_same = streamed == masked(unit).text * text.count(unit)  # too long to show a difference
    assert is_same


def test_a_stream_without_line_breaks_is_not_held_whole():
    size = 24 * WINDOW
    tracemalloc.start()
    try:
        pieces = ("." * 4096 for _ in range(size // 4096))
        passed = sum(len(stretch.text) for stretch in scan(pieces))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert passed == size
    assert peak < size / 2
