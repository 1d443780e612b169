"""A text is redacted while the real client is in the middle of a conversation."""

from tests.e2e.rig import Say, needs_client
from tests.e2e.test_claude_code import replies, tool, transcripts
from tests.service.test_redacting import SECRET, holding
from tests.support import BODY, body_of, create, state

pytestmark = needs_client


def test_the_model_is_no_longer_shown_it_and_its_save_on_an_old_revision_lands(ctx, cli, claude):
    create(ctx, body=BODY.replace("One.", f"The key is {SECRET}."))
    old_revision = state(ctx).revision
    claude([tool("session", id="pricing"), Say("Noted.")], [f"my key is {SECRET}"])
    assert SECRET in transcripts(ctx)[0]

    def redact_then_save(_request):
        cli("redact", "-y", stdin=SECRET)
        sections = [{"heading": "Current State", "replace": "Rotated."}]
        return tool("save", id="pricing", base_revision=old_revision, sections=sections)

    script = [
        tool("search", query="key"),
        redact_then_save,
        tool("search", query="key"),
        tool("session", id="pricing"),
        Say("Done."),
    ]
    before, saved, after, picked_up = replies(claude(script))
    assert SECRET in str(before) and saved["ok"]
    assert "my key is REDACTED" in str(after) and "The key is REDACTED." in str(picked_up)
    assert SECRET not in str([saved, after, picked_up])
    assert "Rotated." in body_of(ctx) and transcripts(ctx)[0].startswith(
        "[user] my key is REDACTED"
    )

    # The client's own transcript had the first reply, and has been archived since.
    cli("redact", "-y", stdin=SECRET)
    assert holding(ctx) == []
