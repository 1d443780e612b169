"""Search quality on LoCoMo (Maharana et al., CC BY-NC 4.0), which is not part of this repository.

    python -m tests.benchmarks.search_quality path/to/locomo.json [--meaning]

Each conversation session becomes a dossier, all in one store. For each question of categories 1-4
that has evidence, the score is the fraction of its evidence sessions among the first five dossiers
found. With `--meaning` it uses the model that `make model` fetched, and takes some minutes.
"""

import argparse
import json
import os
import re
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from dossier_core.model.artifact import NewArtifact
from dossier_core.service import creating, meaning, opening, searching
from dossier_core.store.root import Store
from tests.meaning import link_model


class Form(NamedTuple):
    """How a conversation's session is stored."""

    dated: bool = True
    captioned: bool = True
    as_artifact: bool = False


FORMS = {
    "date, turns and image captions, as the state": Form(),
    "the same, as an artifact": Form(as_artifact=True),
    "date and turns": Form(captioned=False),
    "turns and image captions": Form(dated=False),
}


def session_text(conversation, key, form):
    lines = []
    if form.dated:
        lines.append(conversation[f"{key}_date_time"])
    for turn in conversation[key]:
        caption = turn.get("blip_caption", "") if form.captioned else ""
        lines.append(f"{turn['speaker']}: {turn['text']} {caption}")
    return "\n".join(lines)


def store_sessions(ctx, sample, form):
    """Answers each session's slug by its number."""
    slugs = {}
    for key in sample["conversation"]:
        session = re.fullmatch(r"session_(\d+)", key)
        if not session:
            continue
        name = f"{sample['sample_id']} {key}"
        text = session_text(sample["conversation"], key, form)
        if form.as_artifact:
            new = creating.NewDossier(name, body="", artifacts=[NewArtifact(key, text)])
        else:
            new = creating.NewDossier(name, body=text)
        slugs[session[1]] = creating.create(ctx, new).data.slug
    return slugs


def questions_with_evidence(sample, slugs):
    for entry in sample["qa"]:
        numbers = re.findall(r"D(\d+):", str(entry.get("evidence")))
        evidence = {slugs[number] for number in numbers if number in slugs}
        if entry["category"] <= 4 and evidence:
            yield entry["question"], evidence


def recall_at_5(ctx, question, evidence):
    hits = searching.search(ctx, question).data
    dossiers = list(dict.fromkeys(hit.slug for hit in hits))
    return len(evidence.intersection(dossiers[:5])) / len(evidence)


def measure(samples, form):
    """Each question's score."""
    with TemporaryDirectory() as scratch:
        store = Store(Path(scratch, "store"), cache_folder=Path(scratch, "cache"))
        ctx = opening.open_store(store, "cli").data
        questions = []
        for sample in samples:
            slugs = store_sessions(ctx, sample, form)
            questions += questions_with_evidence(sample, slugs)
        meaning.catch_up(ctx)
        return [recall_at_5(ctx, question, evidence) for question, evidence in questions]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--meaning", action="store_true")
    arguments = parser.parse_args()
    samples = json.loads(arguments.locomo.read_text(encoding="utf-8"))
    with TemporaryDirectory() as user:
        os.environ["HOME"] = os.environ["XDG_CACHE_HOME"] = user  # where the model is looked for
        if arguments.meaning:
            link_model()
        for description, form in FORMS.items():
            scores = measure(samples, form)
            print(f"{mean(scores):.3f} recall at 5 over {len(scores)} questions: {description}")


if __name__ == "__main__":
    main()
