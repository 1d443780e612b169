import pytest
from hypothesis import given
from hypothesis import strategies as st

from dossier_core.chains import edits, graph, outputs, storage, validation
from dossier_core.chains.edits import Operation
from dossier_core.chains.graph import Edge, Node
from dossier_core.model.errors import DossierError
from dossier_core.service import chain_editing
from tests.support import create, refused

START = Operation("set_initialiser", values={"request": "Do it", "workspace": "/w"})
BUILD = edits.simulate(storage.template("build"), [START])


@pytest.mark.parametrize("name", storage.TEMPLATES)
def test_templates_are_valid_once_they_have_a_request_and_survive_yaml(name):
    assert "request is empty" in validation.problems(storage.template(name))[0].message
    awkward_prompt = Operation("set", node="evaluate", values={"prompt": "no: *a\n#é"})
    filled = edits.simulate(storage.template(name), [START, awkward_prompt])
    assert not validation.problems(filled)
    assert graph.from_yaml(filled.to_yaml(), name) == filled


@pytest.mark.parametrize(
    ("nodes", "edges", "node", "saying"),
    [
        (
            [Node("two", "initialiser", request="x", workspace="/w")],
            [],
            "two",
            "exactly one initialiser",
        ),
        ([Node("stray", "plan")], [], "stray", "connect a step to it"),
        ([], [Edge("design", "plan")], "plan", "comes back"),
        ([], [Edge("plan", "create", "midput")], "plan", "from a context node"),
        ([], [Edge("evaluate", "plan", "reject")], "evaluate", "from a review"),
        ([Node("m", "materialize")], [Edge("plan", "m")], "m", "insert a create or doc step"),
        (
            [Node("r", "review")],
            [Edge("plan", "r"), Edge("r", "design"), Edge("r", "create", "reject")],
            "r",
            "lead back",
        ),
    ],
)
def test_problems_name_the_node_and_the_fix(nodes, edges, node, saying):
    broken = BUILD._replace(nodes=(*BUILD.nodes, *nodes), edges=(*BUILD.edges, *edges))
    problems = validation.problems(broken)
    assert any(problem.node == node and saying in problem.message for problem in problems)
    repaired = edits.simulate(broken, [Operation("repair")])
    beyond_repair = node == "two"
    assert bool(validation.problems(repaired)) == beyond_repair


def test_edits_apply_as_a_whole_and_ambiguous_names_list_the_choices(ctx, tmp_path):
    create(ctx)
    path = chain_editing.new(ctx, "pricing", "Site", "build", "Do it", str(tmp_path)).data.path
    by_hand = "\ufeff# Mine\n" + path.read_text().replace("type: plan", "Type: Plan")
    path.write_bytes(by_hand.replace("\n", "\r\n").encode())
    before = path.read_bytes()
    gates = [
        Operation("insert", type="review", after=step, title="Check")
        for step in ("Investigate", "design")
    ]
    cut = Operation("disconnect", after="review", before="plan")
    with refused("invalid_input", "plan: nothing leads here"):
        chain_editing.edit(ctx, "pricing", "", [*gates, cut])
    assert path.read_bytes() == before
    edited = chain_editing.edit(ctx, "pricing", "site", gates).data
    assert "+ review-2 → create (flow)" in edited.changes
    assert path.read_text().startswith("# Mine\n")
    with refused("ambiguous_target", "review or review-2"):
        chain_editing.edit(ctx, "pricing", "site", [Operation("remove", "Check")])


@pytest.mark.parametrize(
    "path",
    [
        "/etc/x",
        "../x",
        "a/../../x",
        "~/x",
        "a/.git/config",
        ".ENV.local",
        "a/.ssh/k",
        "k/id_rsa",
        "a.pem",
        "C:/x",
        ".",
    ],
)
def test_unsafe_paths_are_refused(path):
    with refused("invalid_input", path):
        outputs.file_map(f"--- FILE: {path} ---\nx\n")


@pytest.mark.parametrize(
    "text",
    [
        "see --- FILE: a --- here",
        "--- FILE: a ---\n--- FILE: ./A ---\n",
        "--- FILE: a ---\n" + "x" * 2**20,
    ],
    ids=range(3),
)
def test_no_map_a_duplicate_and_a_huge_file_are_refused(text):
    with refused("invalid_input"):
        outputs.file_map(text)


@pytest.mark.parametrize(
    "text",
    [
        "Looks good",
        "VERDICT: PASSABLE",
        "VERDICT: PASS or FAIL",
        "VERDICT: PASS\nVERDICT: FAIL",
        "```\nVERDICT: PASS\n```",
    ],
)
def test_a_doubtful_verdict_is_never_a_pass(text):
    with refused("invalid_input", "verdict"):
        outputs.verdict(text)


@given(
    st.lists(
        st.sampled_from(["--- FILE: ", " ---", "\n", "a", "/", "..", ".git", "```", " "]),
        max_size=20,
    )
)
def test_a_file_map_is_refused_or_holds_only_safe_paths(pieces):
    try:
        paths = outputs.file_map("--- FILE: " + "".join(pieces) + " ---\n")
    except DossierError as error:
        assert error.code == "invalid_input"
    else:
        assert paths
        for path in paths:
            assert not path.startswith("/")
            assert {"..", ".git"}.isdisjoint(path.split("/"))
