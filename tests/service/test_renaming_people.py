from dossier_core.service.people import asks, capturing, persons
from dossier_core.service.renaming_leads import rename_lead, undo_rename
from tests.support import append, body_of, create, refused


def givers(ctx):
    return {row.text: row.giver for row in asks.list_asks(ctx, closed=True).data}


def test_the_page_asks_and_private_notes_follow_and_come_back(ctx):
    create(ctx, lead="Maya Chen")
    create(ctx, name="Other", lead="Wen")
    first = persons.add_person(ctx, "Maya Chen", aliases=["MC"], timezone="Tokyo").data
    asks.add_ask(ctx, "Deck", giver="maya")
    asks.add_ask(ctx, "Model", giver="maya", topic="other")
    append(ctx, "- [ ] @Maya Plan\n- [x] @Maya Chen Memo\n- [ ] @MC Chart\n\nMaya Chen spoke.")
    capturing.capture(ctx, "Pay", person="maya", private=True)
    texts = ["Deck", "Model", "Plan", "Memo", "Chart"]
    touched = ctx.store.locate("other").read().last_touched_at

    renamed = rename_lead(ctx, "maya chen", "Mia Park").data

    assert renamed.slugs == ["pricing"]
    assert givers(ctx) == dict.fromkeys(texts, "Mia Park")
    [page] = persons.pages(ctx)
    assert (page.name, page.path.name, page.aliases) == ("Mia Park", "mia-park.md", ("MC",))
    assert [note.text for note in capturing.private_notes(ctx, person="Mia Park")] == ["Pay"]
    assert "Maya Chen spoke." in body_of(ctx)
    assert ctx.store.locate("other").read().last_touched_at == touched

    undo_rename(ctx, "Maya Chen", renamed)

    assert givers(ctx) == dict.fromkeys(texts, "Maya Chen")
    assert [page.path for page in persons.pages(ctx)] == [first.path]
    assert [note.text for note in capturing.private_notes(ctx, person="Maya Chen")] == ["Pay"]
    assert ctx.store.locate("pricing").read().fields.lead == "Maya Chen"


def test_someone_who_leads_nothing_is_renamed_also_in_case_alone(ctx):
    asks.add_ask(ctx, "Contract", giver="ana")
    renamed = rename_lead(ctx, "ana", "Ana").data
    assert ([page.name for page in persons.pages(ctx)], givers(ctx)) == (
        ["Ana"],
        {"Contract": "Ana"},
    )
    undo_rename(ctx, "ana", renamed)
    assert givers(ctx) == {"Contract": "ana"}


def test_two_pages_are_joined_and_that_is_not_undone(ctx):
    persons.add_person(ctx, "Maya Chen")
    persons.add_person(ctx, "maya", timezone="Tokyo")
    capturing.capture(ctx, "Budget", person="Maya Chen")
    capturing.capture(ctx, "Offsite", person="maya")
    asks.add_ask(ctx, "Deck", giver="maya")
    result = rename_lead(ctx, "maya", "Maya Chen")
    [page] = persons.pages(ctx)
    assert (len(page.agenda), page.timezone) == (2, "Asia/Tokyo")
    assert givers(ctx) == {"Deck": "Maya Chen"}
    assert "is kept as" in result.warnings[0]
    with refused("invalid_input", "had a page"):
        undo_rename(ctx, "maya", result.data)


def test_a_page_that_cannot_be_read_stops_it_before_any_change(ctx):
    create(ctx, lead="Wen")
    persons.add_person(ctx, "Wen").data.path.write_text("---\nname: [\n---\n")
    with refused("invalid_frontmatter", "wen.md"):
        rename_lead(ctx, "Wen", "Wen Li")
    assert ctx.store.locate("pricing").read().fields.lead == "Wen"
