"""The model-labelled sample topics of `topics.toml`, and stores to measure on."""

import os
import shutil
import tomllib
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

from dossier_core.service import creating, meaning, opening
from dossier_core.store.root import Store
from tests.meaning import is_fetched, link_model

HALVES = {"tuning": slice(0, None, 2), "held out": slice(1, None, 2)}


class Topic(NamedTuple):
    name: str
    state: list[str]
    query: str
    same: str
    different: str
    note: str
    source: str = ""


_LABELLED = tomllib.loads(Path(__file__).with_name("topics.toml").read_text(encoding="utf-8"))
TOPICS = [Topic(**topic) for topic in _LABELLED["topics"]]
NONSENSE = _LABELLED["nonsense"]
UNRELATED = _LABELLED["unrelated"]


def ways():
    """Whether the model is used, by what to call that."""
    if not is_fetched():
        print("Run `make model` to measure with meaning too.")
        return {"words": False}
    return {"words": False, "meaning": True}


@contextmanager
def scratch_store(*, with_model, topics=(), copy_of=None):
    """Under a HOME of its own, so that a model that is installed here makes no difference."""
    with (
        TemporaryDirectory() as scratch,
        patch.dict(os.environ, HOME=scratch, XDG_CACHE_HOME=scratch, XDG_DATA_HOME=scratch),
    ):
        home = Path(scratch, "store")
        if copy_of:
            shutil.copytree(copy_of, home)
        if with_model:
            link_model()
        ctx = opening.open_store(Store(home, cache_folder=Path(scratch, "cache")), "cli").data
        for topic in topics:
            facts = "".join(f"- {line}\n" for line in topic.state)
            creating.create(ctx, creating.NewDossier(topic.name, body=f"## Situation\n\n{facts}"))
        meaning.catch_up(ctx)
        yield ctx
