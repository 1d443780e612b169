from dossier_core.service.demo import add_sample_team
from dossier_core.service.syncing import sharing
from tests.support import state


def test_the_demo_gets_a_topic_from_a_sample_teammate(ctx):
    add_sample_team(ctx)
    rota = state(ctx, "on-call-rota")
    assert "Approve time off in lieu" in rota.distilled_state
    assert sharing.shared_ids(ctx, "platform") == {rota.frontmatter.id}
