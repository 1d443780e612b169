import pytest

from dossier_core.model.artifact import NewArtifact
from dossier_core.model.ids import derived_id
from dossier_core.service import conflicts, doctor, sessions
from dossier_core.service.merging import merge
from dossier_core.service.sources import read_source
from tests.support import append, body_of, create, refused, state, stdio_agent, tree

VENDOR, LOGS = "observability-vendor-renewal", "log-retention-cost-cut"


@pytest.fixture
def pair(ctx):
    create(
        ctx,
        "A",
        "# A\n\n## Situation\nFirst.\n\n## Findings\n- Same.\n- Of A.\n",
        lead="Wen",
        open_questions=["Q1"],
    )
    body = (
        "# B\n\n## Situation\nSecond.\n\n## Decisions\n- Of B. [src:@n#L1]\n\n"
        "## findings\n- Same.\n- Of B.\n"
    )
    create(
        ctx,
        "B",
        body,
        [NewArtifact("N", "n", ref="n")],
        status="blocked",
        due_date="2027-01-01",
        open_questions=["Q1", "Q2"],
    )


def test_differences_wait_for_the_person_as_one_conflict(ctx, pair):
    revision = state(ctx, "a").revision
    for _ in range(2):
        with refused("conflict_detected", "differ in status, Situation"):
            merge(ctx, "b", "a")
    assert (
        len(state(ctx, "a").conflicts),
        state(ctx, "a").revision,
        state(ctx, "a").artifacts,
    ) == (1, revision, [])


def test_a_merge_makes_one_outline_and_points_the_source_at_the_survivor(ctx, home, pair):
    agent = ctx._replace(session_id="s")
    sessions.switch(agent, "b")
    merge(ctx, "b", "a", {"status": "source", "Situation": "both"})
    merged = state(ctx, "a")
    assert merged.distilled_state == (
        f"# A\n\n## Situation\nFirst.\n\nSecond.\n\n"
        f"## Decisions\n- Of B. [src:{merged.artifacts[0].id}#L1]\n\n"
        "## Findings\n- Same.\n- Of A.\n- Of B.\n"
    )
    assert merged.frontmatter.fields == (
        "A",
        "blocked",
        "Wen",
        "",
        ("Q1", "Q2"),
        "low",
        "low",
        "2027-01-01",
    )
    assert (
        state(ctx, "b").frontmatter.status == "archived"
        and 'merged into "A" (a)' in sessions.resume(agent).warnings[0]
    )
    before = tree(home)
    merge(ctx, "b", "a")
    assert tree(home) == before
    with refused("invalid_input", "already merged"):
        merge(ctx, "a", "b")
    with refused("invalid_input", "itself"):
        merge(ctx, "a", merged.frontmatter.id)


def test_loose_files_of_the_same_name_both_come_along(ctx, home, pair):
    for slug in "ab":
        (home / slug / "artifacts").mkdir(exist_ok=True)
        (home / slug / "artifacts/notes.txt").write_text(f"of {slug}")
    append(ctx, f"[src:{derived_id('art', 'notes.txt')}#L1]", "Extra", "b")
    merge(ctx, "b", "a", "target")
    assert read_source(ctx, "a", body_of(ctx, "a").split()[-1]).data.content == "of b"


def test_the_go_stores_merge_conflict_can_be_settled(go, cli):
    cli("resolve", VENDOR, "conf_merge_20261225103138", "--keep", "both")
    assert "2.9 TB" in body_of(go, VENDOR) and state(go, LOGS).frontmatter.status == "archived"
    assert not conflicts.list_conflicts(go, VENDOR).data
    assert not [finding for finding in doctor.examine(go) if finding.severity == "error"]


async def test_an_agent_merges_once_the_person_has_answered(go, go_home):
    async with stdio_agent(go_home) as agent:
        reply = await agent.reply("merge", source_id=LOGS, target_id=VENDOR)
        assert reply["data"]["conflict_id"] == "conf_merge_20261225103138"
        assert {"field": "status", "target": "waiting", "source": "active"} in reply["data"][
            "differences"
        ]
        await agent(
            "merge",
            source_id=LOGS,
            target_id=VENDOR,
            resolved_conflicts=[reply["data"]["conflict_id"]],
        )
    assert state(go, VENDOR).frontmatter.status == "waiting" and not state(go, VENDOR).conflicts
