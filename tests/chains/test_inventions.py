import random

import pytest

from dossier_core.chains.honesty import inventions
from dossier_core.chains.storage import Chains
from dossier_core.chains.summary import summary_of
from dossier_core.service import chain_reports
from dossier_core.service import chain_running as running
from tests.benchmarks.invention_quality import cases
from tests.chains.test_runs import begin, drive, work  # noqa: F401
from tests.support import refused, tree

PAGES = list(cases("tuning"))
RESEARCH = "FACT: Won the Lumen Prize in 2021\nFACT: Worked at Northwind"
HONEST = "--- FILE: index.html ---\n<p>Lumen Prize winner, 2021</p>\n"
INVENTED = f"{HONEST}<h3>Project One</h3><p>Formerly at Northwind. Lorem ipsum.</p>\n"


@pytest.fixture
def site(ctx, work):  # noqa: F811
    """The workspace of a run at Create, with the prize approved and the employer rejected."""
    begin(ctx, work, "portfolio")
    _prize, employer = drive(ctx, investigate=RESEARCH).candidates
    running.review(ctx, "pricing", "", "approve", facts={employer.id: False})
    drive(ctx, "create")
    return work


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.path)
def test_each_invention_is_named_and_an_honest_page_passes(page):
    assert page.missed() == []
    assert bool(page.found()) == bool(page.labels)
    saved_on_windows = page._replace(text="\ufeff" + page.text.replace("\n", "\r\n"))
    assert saved_on_windows.found() == page.found()


def test_a_file_cut_anywhere_and_in_any_format_is_read_without_an_error():
    chance = random.Random(1)
    suffixes = ["html", "md", "tsx", "json", "yaml", "toml", "csv", "css"]
    for _ in range(200):
        first, second = (page.text for page in chance.sample(PAGES, 2))
        text = first[: chance.randrange(len(first))] + second[chance.randrange(len(second)) :]
        path = f"page.{chance.choice(suffixes)}"
        assert all(each.path == path for each in inventions.find({path: text}, PAGES[0].facts))


def test_inventions_go_back_as_a_repair_and_the_mended_files_are_written(ctx, site):
    with refused("invalid_input", 'index.html: generic project "Project One"'):
        running.submit(ctx, "pricing", "", "create", INVENTED)
    step = running.next_step(ctx, "pricing").data
    assert step.node == "create"
    assert '- index.html: employer "Northwind"\n- placeholder filler "Lorem ipsum"' in step.prompt
    assert "Your last attempt" in step.prompt
    assert 'award "' not in step.prompt
    with refused("not_found", "no files"):
        running.write_files(ctx, "pricing")
    assert drive(ctx, create=HONEST).state == "done"
    assert tree(site) == {"index.html": b"<p>Lumen Prize winner, 2021</p>\n"}


def test_a_refused_page_is_in_the_runs_summary_and_is_not_knowledge(ctx, site):
    with refused("invalid_input", "Project One"):
        running.submit(ctx, "pricing", "", "create", INVENTED)
    [run], _problems = Chains(ctx.store.locate("pricing")).runs()
    assert 'Create: sent back. index.html: generic project "Project One"' in summary_of(run, [])
    hits = chain_reports.known_about(ctx, "pricing", "Northwind").data.hits
    assert hits
    assert not any("Formerly" in hit.snippet for hit in hits)


@pytest.mark.parametrize(("subject", "word"), [("awards", "Lumen"), ("employers", "Northwind")])
def test_awards_and_employers_are_known_by_what_they_are(ctx, site, subject, word):
    [fact] = chain_reports.known_about(ctx, "pricing", subject).data.facts
    assert word in fact.claim


def test_the_third_refusal_fails_the_run_and_a_retry_allows_more(ctx, site):
    for message in ["every file again", "every file again", "The run has failed"]:
        with refused("invalid_input", message):
            running.submit(ctx, "pricing", "", "create", INVENTED)
    assert "Project One" in running.next_step(ctx, "pricing").data.reason
    assert tree(site) == {"index.html": b"old page\n"}
    assert "Project One" in running.retry(ctx, "pricing").data.prompt
    with refused("invalid_input", "every file again"):
        running.submit(ctx, "pricing", "", "create", INVENTED)


def test_the_open_policy_checks_nothing(ctx, work):  # noqa: F811
    begin(ctx, work, "build")
    assert drive(ctx, create=INVENTED).state == "done"
