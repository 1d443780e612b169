"""Generated stores.

Each dossier has a 4 KB body and two 8 KB artifacts, in words with a Zipf distribution.
"""

import itertools
import random
from datetime import UTC, datetime, timedelta

from dossier_core.model.fields import Fields
from dossier_core.model.ids import derived_id
from dossier_core.store import frontmatter
from dossier_core.store.document import first_version

_WORDS_PER_LINE = 12


def _vocabulary():
    rng = random.Random(0)
    letter_pairs = itertools.product("bdfgklmnprstvz", "aeiou")
    syllables = [consonant + vowel for consonant, vowel in letter_pairs]
    words = []
    for _ in range(30_000):
        length = rng.randint(2, 4)
        words.append("".join(rng.choices(syllables, k=length)))
    return list(dict.fromkeys(words))


WORDS = _vocabulary()  # the commonest first
_WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def text(rng, size, bullet=""):
    """Whole lines, of at most `size` characters together."""
    words = rng.choices(WORDS, cum_weights=_WEIGHTS, k=size // 6)
    lines = []
    for start in range(0, len(words), _WORDS_PER_LINE):
        line = " ".join(words[start : start + _WORDS_PER_LINE])
        lines.append(f"{bullet}{line}\n")
    cut = "".join(lines)[:size]
    whole_lines, _, _ = cut.rpartition("\n")
    return whole_lines + "\n"


def phrase(rng, length):
    return " ".join(rng.sample(WORDS[50:5000], length))


def large_state(rng):
    """Of 400 KB. It begins with OPENED."""
    parts = ["OPENED\n\n"]
    for number in range(100):
        entries = text(rng, 4000, bullet="- ")
        parts.append(f"## Part {number}\n{entries}\n")
    return "".join(parts)


def generate(home, size):
    rng = random.Random(size)
    now = datetime.now(UTC)
    home.mkdir(parents=True)
    (home / "config.yaml").write_text("schema_version: 3\n")
    for number in range(size):
        _write_topic(rng, home / f"topic-{number}", number, now)


def _write_topic(rng, folder, number, now):
    artifacts = folder / "artifacts"
    artifacts.mkdir(parents=True)
    artifact_ids = [derived_id("art", f"{number} {position}") for position in range(2)]
    for artifact_id in artifact_ids:
        (artifacts / f"{artifact_id}.txt").write_bytes(_artifact(rng, artifact_id))
    fields = _fields(rng, number, today=now.date())
    parts = [f"# {fields.name}\n[src:{artifact_ids[0]}#L1-L2]\n"]
    for heading in ("Situation", "Findings", "Current State"):
        parts.append(f"## {heading}\n" + text(rng, 1330, bullet="- "))
    path = folder / "dossier.md"
    version = first_version(
        dossier_id=derived_id("dos", str(number)),
        slug=folder.name,
        fields=fields,
        body="\n".join(parts),
        now=now,
        path=path,
    )
    # Otherwise a quarter of the topics would be listed first, as new.
    content = version.content.replace(b"\nurgency:", b"\npriority_chosen: true\nurgency:", 1)
    path.write_bytes(content)


def _artifact(rng, artifact_id):
    header = {
        "id": artifact_id,
        "type": "source_snapshot",
        "title": phrase(rng, 3),
        "provenance": {"origin": "generated"},
    }
    return frontmatter.compose(header, text(rng, 8192))


def _fields(rng, number, today):
    status = rng.choice(["active"] * 5 + ["waiting", "blocked", "resolved", "archived"])
    importance, urgency = rng.choices(["high", "low"], k=2)
    due_date = ""
    if number % 2:
        due_date = str(today + timedelta(days=rng.randint(-9, 90)))
    return Fields(
        name=phrase(rng, 3).capitalize(),
        status=status,
        lead=f"Lead {number % 40}",
        next_action=phrase(rng, 6),
        open_questions=(phrase(rng, 5),),
        importance=importance,
        urgency=urgency,
        due_date=due_date,
    )
