"""File maps as agents really write them."""

import random

import pytest

from dossier_core.chains.outputs import file_map
from tests.support import refused

CODE = ["x = 1", "", "    return `a`", "# note", "    ```", "let s = `${a}`;", "~~~~", "key:"]
PROSE = ["Some words.\n", "\n", "## Use\n", "```sh\nmake\n```\n", "```\nplain\n```\n"]
LONG_EXAMPLE = "````md\n```js\nf()\n```\n````\n"
DOCSTRING = '"""\n```python\nf()\n```\n"""\n'
REMARKS = ["", "\n", "That is all.\n", "\nNote: `x` is new.\n\nMore on request.\n"]
EXAMPLES = ["Run it:\n```sh\nmake\n```\n", "\nTry:\n\n```console\n$ go\n```\nDone.\n"]


def source_file(chance):
    rows = ["start()", *chance.choices(CODE, k=chance.randrange(5)), "end()"]
    return chance.choice(["", "", DOCSTRING]) + "\n".join(rows) + "\n"


def markdown_file(chance):
    parts = chance.choices([*PROSE, LONG_EXAMPLE], k=chance.randrange(5))
    start = chance.choice(["# Title\n", "```sh\nfirst\n```\n"])
    return (start + "".join(parts)).rstrip("\n") + "\n"


def wrapped(chance, path, content):
    marks = chance.choice(["```", "`````", "~~~~~"])
    if path.endswith(".md"):
        language = chance.choice(["markdown", "md"])
        remark = chance.choice(REMARKS)
    else:
        language = chance.choice(["", "python", " js", 'c++ title="a"'])
        remark = chance.choice(REMARKS + EXAMPLES)
    gap = chance.choice(["", "\n", " \n\n"])
    return f"{gap}{marks}{language}\n{content}{marks}{chance.choice(['', ' '])}\n{remark}"


def written_out(chance, files):
    layout = chance.choice(["plain", "around everything", "around each header"])
    marks = chance.choice(["```", "``````"])
    opening = marks + chance.choice(["", "text"]) + "\n"
    entries = []
    for path, content in files.items():
        header = f"--- FILE: {path} ---\n"
        if layout == "around each header":
            entries.append(f"{opening}{header}{content}{marks}\n\n")
        elif chance.random() < 0.5:
            entries.append(header + wrapped(chance, path, content))
        else:
            entries.append(header + content + chance.choice(["", "\n"]))
    text = "".join(entries)
    if layout == "around everything":
        text = f"{opening}{text}{marks}\n{chance.choice(REMARKS + EXAMPLES)}"
    return chance.choice(["", "Here you are.\n\n", "Like\n```\nthis\n```\n"]) + text


@pytest.mark.parametrize("seed", range(5))
def test_files_come_out_as_they_were_however_they_are_fenced(seed):
    chance = random.Random(seed)
    for _ in range(1000):
        files = {}
        for number in range(chance.randint(1, 3)):
            if chance.random() < 0.4:
                files[f"docs/{number}.md"] = markdown_file(chance)
            else:
                files[f"src/{number}.py"] = source_file(chance)
        text = written_out(chance, files)
        assert file_map(text) == files, text


@pytest.mark.parametrize(
    "content",
    [
        "```sh\nmake\n```\n",
        "```\none\n```\nand\n```\ntwo\n```\n",
        "```\nlogo\n```\nA tool.\n",
        "```markdown\n*a*\n```\n## What that gives\n",
    ],
)
def test_a_markdown_file_may_begin_with_a_block_of_its_own(content):
    assert file_map(f"--- FILE: README.MD ---\n{content}") == {"README.MD": content}


@pytest.mark.parametrize(
    ("path", "block"),
    [("a.py", "Here is the file:\n```py\nx\n```\nEnjoy."), ("a.md", "\n```\nx\n```")],
)
def test_an_announced_fence_and_a_bare_one_around_markdown_are_dropped(path, block):
    assert file_map(f"--- FILE: {path} ---\n{block}") == {path: "x\n"}


@pytest.mark.parametrize(
    "block",
    [
        "```py\ncut off",
        "x = 1\n```\n",
        "```py\nx = 1\n```\nand then\n```py\ny = 2\n```\n",
        "```py\nx = 1\n```\nRun:\n```\nmake\n```\n",
    ],
)
def test_a_source_file_with_unclear_fences_is_refused(block):
    with refused("invalid_input", 'fences belong to "a.py"'):
        file_map(f"--- FILE: a.py ---\n{block}")
