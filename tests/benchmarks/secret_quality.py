"""Misses, false alarms and speed of masking.

python -m tests.benchmarks.secret_quality [--data PATH ...] [--megabytes 200]
"""

import argparse
import json
import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from dossier_core.model.secrets import find_secrets, masked
from dossier_core.service import sessions
from tests.benchmarks import secret_cases
from tests.made_up_secrets import github_token
from tests.support import Cli, create, opened, state

HOOK_SECONDS = 60
SOURCE = Path(__file__).parents[2] / "dossier_core"


def is_missed(case):
    """Any part of the secret that is left counts."""
    start = case.template.index("§")
    end = start + len(case.secret)
    return not any(found.start <= start and end <= found.end for found in find_secrets(case.text))


def report_cases(name, cases, harmless):
    missed = [case.template for case in cases if is_missed(case)]
    alarms = [masked(text).text for text in harmless if find_secrets(text)]
    print(
        f"{name}: missed {len(missed)} of {len(cases)} secrets, "
        f"masked {len(alarms)} of {len(harmless)} harmless texts"
    )
    for text in missed:
        print(f"  missed: {text!r}")
    for text in alarms:
        print(f"  masked: {text!r}")


def report_data(root):
    """For data that holds no secret, so that every find is a false alarm."""
    sizes = []
    alarms = []
    for path in [root, *sorted(root.rglob("*"))]:
        try:
            text = path.read_text(encoding="utf-8")
        except (IsADirectoryError, UnicodeDecodeError):
            continue
        sizes.append(len(text))
        for secret in find_secrets(text):
            line = text.count("\n", 0, secret.start) + 1
            alarms.append(f"  {path}:{line}: {secret.kind}")
    print(f"{root}: {len(alarms)} finds in {len(sizes)} text files, {sum(sizes) / 1e6:.1f} MB")
    print(*alarms, sep="\n")


def write_transcript(path, megabytes, token):
    """Messages of source code, which are archived whole, each with a secret. Answers how many."""
    sources = [file.read_text() for file in sorted(SOURCE.rglob("*.py"))]
    messages = 0
    with path.open("w") as file:
        while file.tell() < megabytes * 1e6:
            text = f"{sources[messages % len(sources)]}\nUse {token}."
            message = {"role": "user", "content": text}
            print(
                json.dumps({"type": "user", "uuid": f"u{messages}", "message": message}), file=file
            )
            messages += 1
    return messages


def report_speed(megabytes):
    with TemporaryDirectory() as scratch:
        home = Path(scratch, "store")
        ctx = opened(home)._replace(session_id="benchmark")
        create(ctx)
        sessions.switch(ctx, "pricing")
        transcript = Path(scratch, "transcript.jsonl")
        token = github_token()
        planted = write_transcript(transcript, megabytes, token)
        event = {"session_id": "benchmark", "transcript_path": str(transcript)}
        began = time.monotonic()
        Cli(home)("hook", "session-end", stdin=json.dumps(event), HOME=scratch)
        seconds = time.monotonic() - began
        [artifact] = state(ctx).artifacts
        with artifact.path.open() as file:
            marks = sum(line.count("[masked:github-token]") for line in file)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{megabytes} MB transcript: {seconds:.1f} s of the hook's {HOOK_SECONDS} "
        f"({usage.ru_utime + usage.ru_stime:.1f} s of processor time), "
        f"{artifact.size_bytes / 1e6:.0f} MB archived, {marks} of {planted} secrets masked"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, nargs="*", default=[])
    parser.add_argument("--megabytes", type=int, default=200, help="0 leaves the timing out")
    options = parser.parse_args()
    report_cases(
        "tuning set",
        secret_cases.tuning_secrets() + secret_cases.known_misses(),
        secret_cases.tuning_harmless() + secret_cases.known_false_alarms(),
    )
    report_cases("later set", secret_cases.later_secrets(), secret_cases.later_harmless())
    for root in options.data:
        report_data(root)
    if options.megabytes:
        report_speed(options.megabytes)


if __name__ == "__main__":
    main()
