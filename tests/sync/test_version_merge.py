from datetime import timedelta
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from dossier_core.model.fields import Fields
from dossier_core.model.proposal import Proposal
from dossier_core.model.reconcile import reconcile
from dossier_core.store.document import Document, first_version
from dossier_core.sync.version_merge import merge
from tests.support import NOW

SECTIONS = {
    "Situation": ["We price by seat.\n"],
    "Findings": ["- Churn is low\n", "- Acme wants a discount\n", "- Trials convert well\n"],
    "Next Steps": ["- Call Wen\n", "- Write to the board\n"],
}
ACTIONS = ["add", "reword", "remove", "drop section", "lead", "next_action", "ask"]
CHANGES = st.lists(
    st.tuples(st.sampled_from(ACTIONS), st.sampled_from([*SECTIONS, "Risks"]), st.integers(0, 3)),
    max_size=4,
)


def body_of(sections):
    texts = [f"\n## {heading}\n\n{''.join(entries)}" for heading, entries in sections.items()]
    return "# Pricing\n" + "".join(texts)


FIELDS = Fields(name="Pricing", open_questions=("Who pays?",))
BASE = first_version("dos_1", "pricing", FIELDS, body_of(SECTIONS), NOW, Path("dossier.md"))


def changed(changes, who, hours):
    """The version, and the words that only it has."""
    sections = {heading: [*entries] for heading, entries in SECTIONS.items()}
    fields = {}
    words = [f"{who}{number}x" for number in range(len(changes))]
    for word, (action, heading, place) in zip(words, changes, strict=True):
        entries = sections.setdefault(heading, [])
        if action == "add":
            entries.insert(place, f"- New {word}\n")
        elif action == "reword" and entries:
            place %= len(entries)
            entries[place] = f"{entries[place].rstrip()} {word}\n"
        elif action == "remove" and entries:
            del entries[place % len(entries)]
        elif action == "drop section":
            del sections[heading]
        elif action == "ask":
            fields["open_questions"] = (*FIELDS.open_questions, f"{word}?")
        elif action in ("lead", "next_action"):
            fields[action] = word
    version = BASE.revised(fields, body_of(sections), NOW + timedelta(hours=hours))
    return version, [word for word in words if word in version.content.decode()]


@given(CHANGES, CHANGES, st.integers(-1, 1), st.sampled_from([BASE, BASE, BASE, None]))
def test_a_merge_is_the_same_from_either_side_and_its_conflict_holds_all_the_rest(
    ours, theirs, skew, base
):
    one, our_words = changed(ours, "ana", 0)
    other, their_words = changed(theirs, "ben", skew)
    merged = merge(base, one, other)
    version = merged.version
    assert merge(base, other, one).version.content == version.content
    assert version.last_touched_at == max(one.last_touched_at, other.last_touched_at)

    fields = version.fields.changes_to(merged.proposed.fields)
    proposal = Proposal(base=None, body=merged.proposed.body, fields=fields)
    shown = reconcile(proposal, version.state, by_entry=True, refused_at=version.state)
    assert bool(shown.disputes) == bool(merged.disputes)
    assert shown.body.split() == version.body.split()
    within_reach = version.content.decode() + " ".join(one.proposed for one in shown.disputes)
    assert [word for word in (*our_words, *their_words) if word not in within_reach] == []


def test_an_entry_that_one_side_reworded_and_the_other_added_is_there_once():
    reworded = BASE.body.replace("Churn is low", "Churn is lower")
    added = BASE.body.replace("- Acme", "- Churn is lower\n- Acme")
    for first, second in ((reworded, added), (added, reworded)):
        one = BASE.revised({}, first, NOW)
        other = BASE.revised({}, second, NOW + timedelta(hours=1))
        assert merge(BASE, one, other).version.body == reworded


def test_a_side_saved_with_windows_line_ends_merges_like_any_other():
    ours = BASE.revised({"lead": "Wen"}, None, NOW)
    theirs = BASE.revised({}, BASE.body + "- Ask Ola\n", NOW + timedelta(hours=1))
    expected = merge(BASE, ours, theirs).version

    def saved_on_windows(version):
        content = b"\xef\xbb\xbf" + version.content.replace(b"\n", b"\r\n")
        return Document(content, version.path, "pricing")

    for pair in ((saved_on_windows(ours), theirs), (ours, saved_on_windows(theirs))):
        merged = merge(BASE, *pair)
        assert not merged.disputes
        assert merged.version.state == expected.state
        assert merged.version.last_touched_at == expected.last_touched_at
