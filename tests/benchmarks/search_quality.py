"""Search quality on LoCoMo (Maharana et al., CC BY-NC 4.0), which is not part of this repository.

    python -m tests.benchmarks.search_quality path/to/locomo.json

Each conversation session becomes a dossier, all in one store. For each question of categories 1-4 that has
evidence, the score is the fraction of its evidence sessions among the first five dossiers found.
"""

import json
import re
import sys
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from dossier_core.model.artifact import NewArtifact
from dossier_core.service import creating, opening, searching
from dossier_core.store.root import Store

FORMS = {
    "date, turns and image captions, as the state": (True, True, False),
    "the same, as an artifact": (True, True, True),
    "date and turns": (True, False, False),
    "turns and image captions": (False, True, False),
}


def measure(conversations, dated, captioned, as_artifact):
    with TemporaryDirectory() as scratch:
        ctx = opening.open_store(
            Store(Path(scratch, "store"), cache_folder=Path(scratch, "cache")), "cli"
        ).data
        questions = []
        for sample in conversations:
            slugs = {}
            for key, turns in sample["conversation"].items():
                if found := re.fullmatch(r"session_(\d+)", key):
                    lines = [sample["conversation"][f"{key}_date_time"]] * dated
                    lines += [
                        f"{t['speaker']}: {t['text']} {t.get('blip_caption', '') * captioned}"
                        for t in turns
                    ]
                    text, name = "\n".join(lines), f"{sample['sample_id']} {key}"
                    new = (
                        creating.NewDossier(name, "", {}, [NewArtifact(key, text)])
                        if as_artifact
                        else creating.NewDossier(name, text)
                    )
                    slugs[found[1]] = creating.create(ctx, new).data.slug
            for qa in sample["qa"]:
                evidence = {
                    slugs[n] for n in re.findall(r"D(\d+):", str(qa.get("evidence"))) if n in slugs
                }
                if qa["category"] <= 4 and evidence:
                    questions.append((qa["question"], evidence))
        scores = []
        for question, evidence in questions:
            top = list(dict.fromkeys(hit.slug for hit in searching.search(ctx, question).data))[:5]
            scores.append(len(evidence.intersection(top)) / len(evidence))
        return mean(scores), len(scores)


if __name__ == "__main__":
    data = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    for form, options in FORMS.items():
        print("{:.3f} recall at 5 over {} questions:".format(*measure(data, *options)), form)
