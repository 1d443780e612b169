"""Generated stores: each dossier has a 4 KB body and two 8 KB artifacts, in words with a Zipf distribution."""

import itertools
import random
from datetime import UTC, datetime, timedelta

from dossier_core.model.fields import Fields
from dossier_core.model.ids import derived_id
from dossier_core.store import frontmatter
from dossier_core.store.document import first_version

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_seed = random.Random(0)
WORDS = list(
    dict.fromkeys("".join(_seed.choices(_SYLLABLES, k=_seed.randint(2, 4))) for _ in range(30_000))
)
_WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def text(rng, size, bullet=""):
    words = rng.choices(WORDS, cum_weights=_WEIGHTS, k=size // 6)
    return (
        "".join(f"{bullet}{' '.join(words[n : n + 12])}\n" for n in range(0, len(words), 12))[
            :size
        ].rpartition("\n")[0]
        + "\n"
    )


def phrase(rng, length):
    return " ".join(rng.sample(WORDS[50:5000], length))


def generate(home, size):
    rng, now = random.Random(size), datetime.now(UTC)
    home.mkdir(parents=True)
    (home / "config.yaml").write_text("schema_version: 3\n")
    for n in range(size):
        (artifacts := home / f"topic-{n}" / "artifacts").mkdir(parents=True)
        ids = [derived_id("art", f"{n} {k}") for k in range(2)]
        for artifact_id in ids:
            header = {
                "id": artifact_id,
                "type": "source_snapshot",
                "title": phrase(rng, 3),
                "provenance": {"origin": "generated"},
            }
            (artifacts / f"{artifact_id}.txt").write_bytes(
                frontmatter.compose(header, text(rng, 8192))
            )
        status = rng.choice(["active"] * 5 + ["waiting", "blocked", "resolved", "archived"])
        levels = rng.choices(["high", "low"], k=2)
        due = str(now.date() + timedelta(rng.randint(-9, 90))) if n % 2 else ""
        fields = Fields(
            phrase(rng, 3).capitalize(),
            status,
            f"Lead {n % 40}",
            phrase(rng, 6),
            (phrase(rng, 5),),
            *levels,
            due,
        )
        parts = (
            f"## {heading}\n{text(rng, 1330, '- ')}"
            for heading in ("Situation", "Findings", "Current State")
        )
        body = "\n".join([f"# {fields.name}\n[src:{ids[0]}#L1-L2]\n", *parts])
        path = artifacts.with_name("dossier.md")
        path.write_bytes(
            first_version(derived_id("dos", str(n)), f"topic-{n}", fields, body, now, path).content
        )
