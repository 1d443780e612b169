"""The delegation skill, as the real client offers it to the model."""

from tests.e2e.rig import Call, Say, needs_client

pytestmark = needs_client


def test_the_model_is_offered_the_skill_for_the_users_words_and_can_start_it(claude):
    script = [Call("Skill", {"skill": "dossier-delegate"}), Say("Reading it.")]
    run = claude(script, ["Get the pricing work ready for Maya"])
    assert "help me define this so we can delegate" in run.shown(0)
    assert "Never start it because of a dossier's state" in run.shown(0)
    assert "becomes an open question" not in run.shown(0)
    assert "becomes an open question" in run.shown(1)
