"""What version 0.2.0 kept for a lead, in a store and on both kinds of remote."""

import shutil

from tests.support import DATA, tree
from tests.sync.machines import git

RELEASED = DATA / "lead-0.2.0"
MAYA = "Maya Sample"


def remote_of(name, folder):
    git(folder, "clone", "--quiet", "--bare", str(RELEASED / f"{name}.bundle"), f"{name}.git")
    return folder / f"{name}.git"


def topics(cli, *terms):
    return {row["slug"]: row for row in cli.json("ls", *terms)}


def texts(cli, *command):
    return [row["text"] for row in cli.data(*command)]


def assert_whole(cli, home):
    listed = topics(cli)
    assert listed.keys() == {"pricing", "salary-review"}
    assert (listed["pricing"]["lead"], listed["pricing"]["tags"]) == (MAYA, ["revenue"])
    assert listed["salary-review"]["private"] and listed["salary-review"]["untriaged"]
    assert topics(cli, "snoozed")["cdn-renewal"]["snoozed_until"] == "2099-01-01"

    [maya] = cli.data("person", "ls")
    assert (maya["aliases"], maya["timezone"]) == (["Mai"], "Europe/Berlin")
    assert maya["agenda"] == ["Career goals"]
    assert maya["last_met"].startswith("2026-12-31")
    assert texts(cli, "ask", "ls") == ["Churn model", "Read the plan"]
    assert texts(cli, "inbox", "ls") == ["Book the offsite"]
    assert texts(cli, "inbox", "private-notes") == ["Seemed tired"]

    [hit] = cli.json("search", "40k")
    original = home / "pricing" / "originals" / f"{hit['artifact_id']}.html"
    assert "<p>The quote is 40k a year.</p>" in original.read_text()


def test_the_store_opens_whole_and_unchanged(home, cli):
    shutil.copytree(RELEASED / "store", home)
    before = tree(home)
    assert_whole(cli, home)
    assert tree(home).items() >= before.items()


def test_a_new_machine_takes_everything_from_the_own_remote(home, cli, tmp_path):
    cli("sync", "connect", remote_of("own", tmp_path))
    assert_whole(cli, home)


def test_a_teammate_takes_the_shared_topic_from_the_teams_remote(cli, tmp_path):
    cli("sync", "connect", remote_of("team", tmp_path), "--team", "growth")
    listed = topics(cli)
    assert listed.keys() == {"pricing"}
    assert listed["pricing"]["shared_with"] == ["growth"]
    assert texts(cli, "ask", "ls", "--topic", "pricing") == ["Churn model"]
