import pytest

from dossier_core.chains import edits, personal, storage
from dossier_core.chains.edits import Operation
from dossier_core.service import chain_editing
from tests.support import create


@pytest.mark.parametrize(
    "goal",
    [
        "Build my portfolio",
        "A personal\nwebsite",
        "A site about Maya Chen",
        "Make a website for Élodie Marchand, please",
        "Sam Okafor’s homepage",
        "a web site for maya, a ceramics artist",
        "Turn my resume into a page",
        "a page about me",
    ],
)
def test_a_site_about_a_person_is_recognised(goal):
    assert personal.is_about_person(goal)


@pytest.mark.parametrize(
    "goal",
    [
        "A landing page",
        "A stock portfolio tracker",
        "A site for Acme Labs",
        "A page for the developer portal",
        "Resume the upload after a crash",
        "A status page for developers",
        "Make a site for me to sell shoes",
    ],
)
def test_other_requests_are_not(goal):
    assert not personal.is_about_person(goal)


def filled(template, *operations):
    start = Operation("set_initialiser", values={"request": "My portfolio", "workspace": "/w"})
    return edits.simulate(storage.template(template), [start, *operations])


def test_only_a_review_on_every_way_from_investigate_to_create_counts():
    assert not personal.unreviewed(filled("portfolio"))
    assert not personal.unreviewed(filled("research"))
    assert not personal.unreviewed(
        filled("build", Operation("insert", type="review", after="plan"))
    )
    too_late = filled("build", Operation("insert", type="review", after="create"))
    bypassed = filled("portfolio", Operation("connect", after="investigate", before="design"))
    for graph in (too_late, bypassed):
        assert [node.id for node in personal.unreviewed(graph)] == ["investigate"]
        assert not personal.unreviewed(edits.simulate(graph, personal.missing_reviews(graph)))


def test_validate_warns_until_the_review_is_there(ctx, cli, tmp_path):
    create(ctx)
    made = chain_editing.new(ctx, "pricing", "site", "build", "My portfolio", str(tmp_path))
    assert "Insert a review after investigate" in made.warnings[0]
    assert "Insert a review after investigate" in cli("chain", "validate", "pricing").stderr
    chain_editing.edit(ctx, "pricing", "site", personal.missing_reviews(made.data.graph))
    assert not cli("chain", "validate", "pricing").stderr
