"""What a dossier knows across its runs, and the goals and preferences kept with it."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from dossier_core.chains import memory
from dossier_core.chains.memory import Stated
from dossier_core.claude import copilot_knowledge
from dossier_core.service import chain_editing, chain_memory, chain_reports, merging
from dossier_core.service import chain_running as running
from tests.chains.test_runs import FAIL, begin, drive
from tests.made_up_secrets import github_token
from tests.support import create, refused, stdio_agent

BOTH = Stated(goals=["Get hired"], preferences=["No animation"])


@pytest.fixture
def file(ctx, home):
    create(ctx)
    (home / "pricing/chains").mkdir()
    return home / "pricing/chains/memory.md"


@pytest.fixture
def two_runs(ctx, file, tmp_path):
    """The first is reviewed and written. The second finds another fact, and waits."""
    work = tmp_path / "work"
    work.mkdir()
    begin(ctx, work, "portfolio")
    gate = drive(ctx)
    [award] = [fact.id for fact in gate.candidates if "award" in fact.claim]
    running.review(ctx, "pricing", "", "approve", "That prize was a colleague's", {award: False})
    drive(ctx)
    running.start(ctx, "pricing")
    drive(ctx, investigate="FACT: Lives in Porto | source: cv.md")
    return gate.run_id


def known(ctx, subject=""):
    return chain_reports.known_about(ctx, "pricing", subject).data


def stated(ctx, ref="pricing"):
    return chain_memory.stated(ctx, ref).data


def test_facts_reviews_and_passed_files_outlast_their_run(ctx, two_runs):
    everything = known(ctx)
    assert {fact.claim: fact.approval for fact in everything.facts} == {
        "Founded in 2019": "approved",
        "Won an award": "rejected",
        "Lives in Porto": "candidate",
    }
    [review] = everything.reviews
    assert (review.decision, review.note) == ("approve", "That prize was a colleague's")
    assert review.rejected == ["Won an award"]
    assert everything.last_passed.run_id == two_runs
    assert everything.last_passed.written
    assert [file.path for file in everything.last_passed.files] == ["index.html", "css/site.css"]


def test_a_subject_narrows_facts_and_reviews_and_counts_the_rest(ctx, two_runs):
    awards = known(ctx, "awards")
    assert [fact.claim for fact in awards.facts] == ["Won an award"]
    assert (len(awards.reviews), awards.unrelated) == (1, 2)
    assert known(ctx, "prizes").reviews
    assert not known(ctx, "Porto").reviews


def test_files_that_failed_evaluation_have_not_passed(ctx, file, tmp_path):
    (tmp_path / "work").mkdir()
    begin(ctx, tmp_path / "work")
    drive(ctx, until="evaluate")
    assert known(ctx).last_passed is None
    drive(ctx, evaluate=FAIL)
    assert known(ctx).last_passed is None


def test_the_users_facts_of_every_chain_are_known(ctx, file):
    for name in ("one", "two"):
        chain_editing.new(ctx, "pricing", name, "research", "Look", facts=[f"Said in {name}"])
        running.start(ctx, "pricing", name)
    assert [fact.claim for fact in known(ctx).facts] == ["Said in one", "Said in two"]


async def test_the_command_the_tool_and_the_copilot_are_told_the_same(ctx, cli, home, two_runs):
    cli("chain", "remember", "pricing", "Get hired", "--goal")
    cli("chain", "remember", "pricing", "No animation")
    async with stdio_agent(home) as agent:
        reply = await agent("chain_inspect", id="pricing", action="known")
    assert reply == cli.data("chain", "known", "pricing")
    prompt = "\n".join(copilot_knowledge.sections(ctx, "pricing", "what next?").values())
    for told in (str(reply), prompt, cli("chain", "known", "pricing").stdout):
        for text in ("Get hired", "No animation", "Won an award", "colleague", "css/site.css"):
            assert text in told


def test_a_statement_is_kept_once_and_forgotten_by_words_that_only_it_has(ctx, cli, file):
    for text in ("No animation", "no  animation.", "No stock photos"):
        cli("chain", "remember", "pricing", text)
    assert stated(ctx).preferences == ["No animation", "No stock photos"]
    with refused("ambiguous_target"):
        chain_memory.forget(ctx, "pricing", "no")
    with refused("not_found"):
        chain_memory.forget(ctx, "pricing", "")
    with refused("invalid_input"):
        chain_memory.remember(ctx, "pricing", "goal", " ")
    assert "Forgot: No stock photos" in cli("chain", "forget", "pricing", "STOCK").stdout
    assert file.read_text() == "## Goals\n\n## Preferences\n- No animation\n"


@pytest.mark.parametrize(
    "typed",
    [
        "## Goals\n-\u00a0Get hired\n## Preferences\n• No animation\n",
        "\ufeff## Goals\r\n\r\n* Get hired\r\n\r\n## Preferences\r\n1. No animation",
        "# GOALS\n- Get\n  hired\n# preferences:\n### Look\nNo animation\n",
        "# Memory\nGoal:\n- Get hired\n\n**Preferences**\n- No animation\n\n---\n",
    ],
)
def test_the_file_is_read_as_people_type_it(ctx, file, typed):
    file.write_bytes(typed.encode())
    assert stated(ctx) == BOTH._replace(other=[])
    chain_memory.remember(ctx, "pricing", "goal", "Ship in May")
    chain_memory.forget(ctx, "pricing", "hired")
    assert stated(ctx) == Stated(goals=["Ship in May"], preferences=["No animation"], other=[])


def test_a_line_under_no_heading_still_reaches_the_copilot(ctx, file):
    file.write_text("Write in Portuguese\n")
    assert "- Write in Portuguese" in copilot_knowledge.sections(ctx, "pricing", "hi").values()


def test_any_statement_comes_back_as_it_was_given():
    draw = random.Random(20)
    pieces = ["## Goals", "```", "- ", "1. ", "\n", "> ", "<!--", "[x]", "---", "é", ":", "|", " "]
    for _ in range(60):
        text = ""
        said = {kind: [] for kind in memory.KINDS}
        for number in range(5):
            kind = draw.choice(memory.KINDS)
            statement = memory.tidied("".join(draw.choices(pieces, k=3)) + f"word{number}")
            text = memory.with_statement(text, kind, statement)
            said[kind].append(statement)
        assert memory.parse(text) == Stated(said["goal"], said["preference"], other=[])
        left = memory.parse(memory.without(text, statement)).all
        assert left == [each for each in memory.parse(text).all if each != statement]


def test_a_file_that_is_not_text_is_named_and_never_replaced(ctx, file):
    content = "## Goals\n- Get hired\n".encode("utf-16")
    file.write_bytes(content)
    [warning] = chain_reports.known_about(ctx, "pricing", "").warnings
    assert "memory.md" in warning
    with refused("invalid_input", "memory.md"):
        chain_memory.remember(ctx, "pricing", "goal", "Ship")
    assert file.read_bytes() == content


def test_writers_at_the_same_time_lose_nothing(ctx, file):
    base = chain_memory.text_to_edit(ctx, "pricing")
    goals = [f"Goal {number}" for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda goal: chain_memory.remember(ctx, "pricing", "goal", goal), goals))
    chain_memory.rewrite(ctx, "pricing", base, base.replace("Goals\n", "Goals\n- Typed\n"))
    assert sorted(stated(ctx).goals) == [*goals, "Typed"]


def test_an_agents_secret_is_masked_and_a_person_is_warned(ctx, file):
    token = github_token()
    chain_memory.remember(ctx._replace(actor="agent"), "pricing", "goal", f"Deploy with {token}")
    assert token not in file.read_text()
    [warning] = chain_memory.remember(ctx, "pricing", "goal", f"Use {token}").warnings
    assert warning.code == "secret_kept"


def test_merging_topics_joins_their_goals_and_preferences(ctx, file):
    create(ctx, "Website")
    chain_memory.remember(ctx, "pricing", "goal", "Get hired")
    chain_memory.remember(ctx, "website", "goal", "Get hired")
    chain_memory.remember(ctx, "website", "preference", "No animation")
    result = merging.merge(ctx, "website", "pricing", "both")
    assert stated(ctx) == BOTH._replace(other=[])
    assert not [warning for warning in result.warnings if warning.code == "file_kept"]
    with refused("invalid_input", "merged into"):
        chain_memory.remember(ctx, "website", "goal", "Too late")
