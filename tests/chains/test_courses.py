"""Two copies of a store go on with one run, and their logs are then joined."""

import json
import shutil
from datetime import timedelta

import pytest

from dossier_core.chains.storage import Chains
from dossier_core.model import ids
from dossier_core.service import chain_reports
from dossier_core.service import chain_running as running
from dossier_core.store.writer import writer_id
from tests.chains.test_runs import begin, drive
from tests.support import NOW, create, opened, refused


@pytest.fixture
def gate(ctx, tmp_path):
    create(ctx)
    (tmp_path / "work").mkdir()
    begin(ctx, tmp_path / "work", "portfolio")
    return drive(ctx)


@pytest.fixture
def other(gate, home, tmp_path):
    return opened(shutil.copytree(home, tmp_path / "copy"))


def chains(ctx):
    return Chains(ctx.store.locate("pricing"))


def copy_own_logs(source, target):
    home = source.store.home
    for log in home.glob(f"pricing/runs/*/{writer_id(home)}.jsonl"):
        shutil.copy(log, target.store.home / log.relative_to(home))


def join(one, other):
    copy_own_logs(source=one, target=other)
    copy_own_logs(source=other, target=one)


def decisions(ctx):
    return [event["decision"] for event in chains(ctx).run("").events if event["event"] == "review"]


def approvals(ctx):
    return {fact.id: fact.approval for fact in chain_reports.report(ctx, "pricing").data.facts}


@pytest.mark.parametrize("refusal", ["reject", "changes"])
def test_a_later_and_longer_approval_does_not_replace_a_refusal_and_the_run_goes_on(
    ctx, other, refusal
):
    running.review(ctx, "pricing", "", refusal, "Too thin")
    running.review(other, "pricing", "", "approve")
    drive(other, "create")
    join(ctx, other)
    assert decisions(ctx) == decisions(other) == [refusal]
    log = [text for _, text in chain_reports.report(other, "pricing").data.log]
    assert any(text.startswith("set aside") and "approve" in text for text in log)
    drive(other)
    running.review(other, "pricing", "", "approve")
    join(ctx, other)
    assert decisions(ctx) == [refusal, "approve"]


def test_a_rejected_fact_stays_rejected_until_someone_who_knew_approves_it(ctx, other, gate):
    founded, award = (fact.id for fact in gate.candidates)
    running.review(ctx, "pricing", "", "changes", "Again", facts={award: False})
    running.review(other, "pricing", "", "changes", "Again", facts={founded: True, award: True})
    join(ctx, other)
    assert approvals(ctx) == approvals(other)
    assert (approvals(ctx)[founded], approvals(ctx)[award]) == ("approved", "rejected")
    drive(ctx)
    slow = opened(ctx.store.home, lambda: NOW - timedelta(4000))
    running.review(slow, "pricing", "", "approve", facts={award: True})
    assert approvals(ctx)[award] == "approved"


def early_lines(ctx):
    """The latest run as format 2 stored it."""
    newer_keys = ("id", "follows", "author", "revises")
    lines = []
    for event in chains(ctx).run("").events:
        early = {key: value for key, value in event.items() if key not in newer_keys}
        lines.append(json.dumps(early) + "\n")
    return lines


@pytest.mark.parametrize("rejection_first", [True, False])
def test_format_2_logs_joined_in_one_file_keep_the_rejection(ctx, other, gate, rejection_first):
    running.review(ctx, "pricing", "", "reject")
    running.review(other, "pricing", "", "approve")
    first, second = (ctx, other) if rejection_first else (other, ctx)
    path = chains(ctx).run_path(gate.run_id)
    path.write_text("".join(early_lines(first) + early_lines(second)))
    shutil.rmtree(path.with_suffix(""))
    assert decisions(ctx) == ["reject"]
    assert drive(ctx).state == "review"


def test_a_run_that_has_lost_an_event_does_not_go_on(ctx, home, gate):
    running.review(ctx, "pricing", "", "approve")
    [log] = home.glob("pricing/runs/*/*.jsonl")
    log.write_text(log.read_text().partition("\n")[2])
    with refused("invalid_input", "lost or damaged"):
        running.next_step(ctx, "pricing")


def test_the_latest_run_is_the_one_begun_last_though_the_clock_stepped_back(ctx, gate, monkeypatch):
    early = ids.new_id("run").replace("run_01", "run_00")
    monkeypatch.setattr("dossier_core.chains.storage.new_id", lambda _: early)
    second = chains(ctx).begin("site", chains(ctx).graph("site"), NOW, 0)
    assert chains(ctx).run_ids() == [gate.run_id, second]
