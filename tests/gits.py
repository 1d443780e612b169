"""Real git, for stores that are kept in it."""

import subprocess

SAMPLE_USER = ("-c", "user.name=Sample User", "-c", "user.email=sample@example.invalid")


def git(folder, *arguments, code=0):
    command = ["git", *SAMPLE_USER, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


def commit_all(folder):
    if not (folder / ".git").exists():
        git(folder, "init", "--initial-branch=main")
    git(folder, "add", "-A")
    git(folder, "commit", "--allow-empty", "-m", "Sample")


def cloned(home, name="clone"):
    commit_all(home)
    git(home.parent, "clone", home, name)
    return home.with_name(name)
