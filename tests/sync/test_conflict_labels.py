from dossier_core.service import conflicts
from tests.support import append, create, save
from tests.sync.machines import settle


def test_the_current_side_names_its_writer_only_while_the_words_are_theirs(machine, url):
    maya, tom = machine("maya", me="Maya Sample"), machine("tom", me="Tom Sample")
    create(maya.ctx)
    maya.connect(url)
    tom.connect(url)
    save(maya.ctx, fields={"next_action": "Call Al"})
    tom.now = maya.now
    save(tom.ctx, fields={"next_action": "Call Bo"})
    settle(maya, tom)
    [conflict] = conflicts.list_conflicts(tom.ctx).data

    def label():
        return conflicts.compare(tom.ctx, "pricing", conflict.id).data.detail.labels[0]

    append(tom.ctx, "- Something else.")
    assert label().startswith("Current, by Maya Sample")
    save(tom.ctx, fields={"next_action": "Call Cy"})
    assert label() == "Current, edited since the conflict opened"
