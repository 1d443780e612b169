"""`dossier init --meaning`, against a hub on loopback."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from dossier_core.search.meaning import installing
from dossier_core.service import meaning
from dossier_core.service.searching import search
from tests.support import create, refused

needs_extra = pytest.mark.skipif(not installing.has_extra(), reason="needs the extra `meaning`")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """The folder from which the model's files are served."""
    root = tmp_path / "hub"
    published = root / installing.MODEL / "resolve" / "main"
    (published / "onnx").mkdir(parents=True)
    handler = partial(SimpleHTTPRequestHandler, directory=root)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield published
        server.shutdown()


def publish(hub, model_folder):
    for file in installing.FILES:
        (hub / file.published_as).symlink_to(model_folder / file.name)


def test_the_model_is_downloaded_once(hub, model_folder):
    publish(hub, model_folder)
    meaning.install()
    assert all(file.is_intact() for file in installing.FILES)
    for file in installing.FILES:
        (hub / file.published_as).unlink()
    meaning.install()


def test_a_download_that_is_cut_short_keeps_nothing(hub, model_folder):
    publish(hub, model_folder)
    weights = hub / installing.WEIGHTS.published_as
    weights.unlink()
    weights.write_bytes(b"half")
    with refused("invalid_input", saying="cut short"):
        meaning.install()
    assert not any(file.path.exists() for file in installing.FILES)


@needs_extra
def test_a_hub_without_the_model_is_named_with_the_way_round(hub):
    with refused("io_error", saying="dossier init --meaning FOLDER"):
        meaning.install()


@needs_extra
def test_offline_needs_a_folder_and_a_folder_needs_the_files(hub, tmp_path):
    with refused("invalid_input", saying="--meaning FOLDER"):
        meaning.install(offline=True)
    with refused("invalid_input", saying="has no tokenizer.json"):
        meaning.install(tmp_path)


def test_without_the_extra_it_says_what_to_install(hub, monkeypatch):
    monkeypatch.setattr(installing, "_EXTRA", ("a_package_that_is_absent",))
    with refused("invalid_input", saying="[meaning]"):
        meaning.install()


def test_init_takes_a_folder_and_reads_the_topics(ctx, cli, model_folder):
    create(ctx)
    assert "✓ search by meaning" in cli("init", "--offline", "--meaning", model_folder).stdout
    assert list(installing.vectors_folder(ctx.store).glob("*.npz"))


def test_a_damaged_model_leaves_the_words_and_is_reported(ctx, cli, model, model_folder):
    create(ctx)
    installing.WEIGHTS.path.unlink()
    installing.WEIGHTS.path.write_bytes(b"damaged")
    result = search(ctx, "seats")
    assert result.data and [notice.code for notice in result.warnings] == ["unavailable"]
    assert "missing or damaged" in cli("doctor").stdout
    meaning.install(model_folder)
    assert search(ctx, "seats").warnings == []
