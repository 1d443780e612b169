import copy
import sys
from importlib import import_module
from textwrap import dedent

import pytest

from tests.released import interface, python, record, signatures

RELEASED = record.read()
SAMPLE = """
    from typing import NamedTuple

    __all__ = ["Topic", "Shelf", "find"]

    class Topic(NamedTuple):
        name: str
        lead: str = ""

        @property
        def title(self): ...

    class Shelf:
        def __init__(self, home): ...

        def put(self, topic, *, force=False): ...

    def find(query, limit=20): ...

    def unlisted(): ...
"""


@pytest.fixture(scope="module")
def replies():
    return interface.sample_replies()


@pytest.fixture
def write_sample(tmp_path, monkeypatch):
    """Writes the package `sample`, so that the next import finds that source."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "sample").mkdir()

    def write(source):
        (tmp_path / "sample/__init__.py").write_text(dedent(source))
        sys.modules.pop("sample", None)
        import_module("sample")

    yield write
    sys.modules.pop("sample", None)


def test_released_python_names_keep_their_signatures_fields_and_properties():
    assert RELEASED.promises
    faults = record.broken(RELEASED.promises)
    assert not faults, "\n".join(faults)


def test_released_commands_flags_tools_arguments_and_json_fields_stay(replies):
    assert RELEASED.names
    faults = record.withdrawn(RELEASED.names, interface.offered(replies))
    assert not faults, "\n".join(faults)


def test_the_json_of_every_released_command_and_tool_is_on_record():
    assert interface.without_json(RELEASED.names) == []


def test_a_dropped_json_field_is_caught(replies):
    changed = copy.deepcopy(replies)
    for label, reply in changed:
        if label == "dossier_recall":
            del reply["data"]["frontmatter"]["lead"]
    faults = record.withdrawn(RELEASED.names, interface.offered(changed))
    assert "json dossier_recall $.data.frontmatter: lead is gone" in faults


def test_only_what_a_package_lists_is_offered(write_sample):
    write_sample(SAMPLE)
    assert python.offered(["sample"]) == {
        "sample": {
            "record Topic(name, lead=)",
            "Topic.title",
            "Shelf(home)",
            "Shelf.put(topic, *, force=)",
            "find(query, limit=)",
        }
    }


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("query, limit=20", "text, limit=20", "find(query, limit=) is now (text, limit=)"),
        ("def find", "def search", "find(query, limit=) is gone"),
        ("self, home", "self, home, clock", "Shelf(home) is now (home, clock)"),
        ("force=False", "force", "Shelf.put(topic, *, force=) is now (topic, *, force)"),
        ("def title", "def heading", "Topic.title is gone"),
        ("@property", "", "Topic.title is now a method"),
        ('lead: str = ""', "", "record Topic(name, lead=) is now (name)"),
        (
            "class Topic(NamedTuple):",
            "class Topic:\n        def __init__(self, name, lead=''): ...",
            "record Topic(name, lead=) has lost the fields name",
        ),
    ],
)
def test_a_change_that_would_break_a_caller_is_caught(write_sample, old, new, fault):
    write_sample(SAMPLE)
    promises = python.offered(["sample"])
    assert record.broken(promises) == []
    write_sample(SAMPLE.replace(old, new))
    assert record.broken(promises) == [f"sample: {fault}"]


@pytest.mark.parametrize(
    ("released", "current", "compatible"),
    [
        ("(a, b=)", "(a, b=, c=, *, d=)", True),
        ("(a, b)", "(a, b=)", True),
        ("(*, a, b)", "(*, b, a)", True),
        ("(a, /, *rest, **more)", "(a, /, *rest, b=, **more)", True),
        ("(a, b)", "(b, a)", False),
        ("(a, b=)", "(a, c=, b=)", False),
        ("(a, b=)", "(a, *, b=)", False),
        ("(a)", "(a, /)", False),
        ("(a)", "(a, *, b)", False),
        ("(a, *rest)", "(a, b=, *rest)", False),
        ("(a, **more)", "(a)", False),
    ],
)
def test_a_signature_may_only_grow_optional_parameters(released, current, compatible):
    assert signatures.is_compatible(released, current) == compatible


def test_the_services_methods_are_held_to_their_use_cases_parameters():
    promises = python.promises_of(import_module("dossier_core.service.facade"), "DossierService")
    assert any(promise.startswith("DossierService.recall(ref, section=") for promise in promises)


def test_adding_to_the_record_loses_nothing():
    before = record.parse("tool a: x y\npython old\n  f(a)\n  g()\n")
    today = record.parse("tool a: x z\ntool b:\npython old\n  f(a, b=)\npython new\n  h()\n")
    assert record.spell(record.extended(before, today)) == (
        "tool a: x y z\ntool b:\npython new\n  h()\npython old\n  f(a, b=)\n  g()\n"
    )
