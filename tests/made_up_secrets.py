"""Secrets for tests and the benchmark. They are drawn at run time, so none is in the repository."""

import random
import string

ALPHANUMERIC = string.ascii_letters + string.digits
_draw = random.Random(16)


def noise(length, alphabet=ALPHANUMERIC):
    return "".join(_draw.choices(alphabet, k=length))


def hexadecimal(length):
    return noise(length, "0123456789abcdef")


def password():
    return noise(6) + noise(1, string.digits) + noise(7)


def github_token():
    return "ghp_" + noise(36)


def jwt():
    return f"eyJ{noise(33)}.eyJ{noise(90)}.{noise(43)}"


def key_lines(lines=6):
    return [noise(64, ALPHANUMERIC + "+/") for _ in range(lines)] + [noise(18) + "=="]


def private_key(lines=None, kind="RSA PRIVATE KEY"):
    return "\n".join([f"-----BEGIN {kind}-----", *(lines or key_lines()), f"-----END {kind}-----"])
