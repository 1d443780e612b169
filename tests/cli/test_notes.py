"""`note`, `inbox` and `private`, through the real executable."""

from tests.support import body_of, create


def test_a_note_is_taken_offered_a_topic_and_filed(ctx, cli):
    create(ctx)
    assert "The inbox is empty" in cli("inbox").stdout
    item = cli.data("note", "seats", "undercharge")["id"]
    [listed] = cli.data("inbox")
    assert (listed["id"], listed["likeliest"]) == (item, "pricing")
    assert "Name the topic" in cli("inbox", "file", item, code=1).stderr
    assert "Noted in Pricing" in cli("inbox", "file", item, "--topic", "pricing").stdout
    assert "] seats undercharge" in body_of(ctx)
    cli("inbox", "restore", item)
    cli("inbox", "drop", item)
    assert cli.data("inbox", "ls") == []


def test_private_notes_are_listed_for_the_user_and_not_in_a_session(ctx, cli):
    create(ctx, lead="Maya Chen")
    cli("note", "-", "--private", "--person", "maya", stdin="Her pay\r\n")
    cli("note", "His pay", "--private")
    assert "Her pay" in cli("inbox", "private-notes", "--person", "maya").stdout
    assert "(private) His pay" in cli("inbox").stdout
    for command in (["inbox"], ["inbox", "private-notes"]):
        assert "pay" not in cli(*command, CLAUDE_CODE_SESSION_ID="s1").stdout


def test_show_and_ls_mark_a_private_topic(ctx, cli):
    create(ctx)
    assert cli.data("private", "pricing", "on")["private"]
    assert "Private   yes" in cli("show", "pricing").stdout
    assert "pricing (private)" in cli("ls").stdout
    cli("private", "pricing", "off", code=1, CLAUDE_CODE_SESSION_ID="s1")
    cli("private", "pricing", "off")
    assert "rivate" not in cli("ls").stdout + cli("show", "pricing").stdout


def test_a_diff_shows_that_a_topic_became_private_or_stopped_being_so(ctx, cli):
    create(ctx)
    cli("private", "pricing", "on")
    assert "+private" in cli("diff", "pricing").stdout.splitlines()
    cli("private", "pricing", "off")
    assert "-private" in cli("diff", "pricing").stdout.splitlines()
