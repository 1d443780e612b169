import pytest

from dossier_core.model.errors import DossierError
from dossier_core.store import config
from dossier_core.store.root import Store


def written(tmp_path, text):
    path = tmp_path / "config.yaml"
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize("text", ["", "keys:\n", "keys: {}\n"])
def test_no_key_is_remapped_by_default(tmp_path, text):
    assert config.read(written(tmp_path, text)).keys == {}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_keys_are_read_as_text_and_a_list_is_joined(tmp_path, newline):
    lines = ["keys:", "  quit: Q", "  first: 1", "  new: n", "  help: [f1, '?', 2]", ""]
    keys = config.read(written(tmp_path, newline.join(lines))).keys
    assert keys == {"quit": "Q", "first": "1", "new": "n", "help": "f1,?,2"}


@pytest.mark.parametrize(
    "value", ["q", "[q]", "{quit: }", "{quit: []}", "{quit: {key: q}}", "{quit: [[q]]}"]
)
def test_keys_of_another_shape_are_refused_with_their_line(tmp_path, value):
    with pytest.raises(DossierError, match=r"line 2: .*keys must be") as refused:
        config.read(written(tmp_path, f"me: Sample\nkeys: {value}\n"))
    assert refused.value.code == "invalid_input"


def test_keys_are_remembered_and_survive_a_change_to_another_setting(tmp_path):
    path = written(tmp_path, "keys:\n  quit: [Q, x]  # mine\n")
    (tmp_path / ".run").mkdir()
    config.update(path, {"theme": "dossier-light"})
    expected = config.Config(theme="dossier-light", keys={"quit": "Q,x"})
    assert Store(tmp_path).config == expected
    assert (tmp_path / ".run" / "config").exists()
    assert Store(tmp_path).config == expected
    assert "# mine" in path.read_text()


def test_every_setting_has_a_reader_for_its_type():
    types = {type(default) for default in config.Config._field_defaults.values()}
    assert types <= config._READERS.keys()
