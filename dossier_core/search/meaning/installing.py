"""The model's files: all-MiniLM-L6-v2 (Apache 2.0), with its weights rounded to eight bits."""

import hashlib
import os
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from dossier_core.model.errors import DossierError, invalid
from dossier_core.store import cache, files
from dossier_core.store.root import Store

MODEL = "Xenova/all-MiniLM-L6-v2"
EXTRA_ADVICE = "First install Dossier with its extra: `pipx install --force '.[meaning]'`."
_HUB = "https://huggingface.co"
_EXTRA = ("numpy", "threadpoolctl")
_TIMEOUT = 60  # seconds


class ModelFile(NamedTuple):
    published_as: str
    size: int
    sha256: str

    @property
    def name(self) -> str:
        return Path(self.published_as).name

    @property
    def path(self) -> Path:
        return cache.cache_root() / "all-MiniLM-L6-v2" / self.name

    def fits(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256

    def is_intact(self) -> bool:
        return self.path.is_file() and self.fits(self.path.read_bytes())


WEIGHTS = ModelFile(
    published_as="onnx/model_quantized.onnx",
    size=22_972_370,
    sha256="afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
)
TOKENIZER = ModelFile(
    published_as="tokenizer.json",
    size=711_661,
    sha256="da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
)
FILES = (TOKENIZER, WEIGHTS)


def vectors_folder(store: Store) -> Path:
    """Its number goes up with any change to the model, or to what the files there mean."""
    return store.cache / "meaning-1"


def has_extra() -> bool:
    return all(find_spec(name) for name in _EXTRA)


def has_model() -> bool:
    return all(file.path.is_file() for file in FILES)


def is_ready() -> bool:
    return has_model() and has_extra()


def install(folder: Path | None = None, *, offline: bool = False) -> None:
    """Keep the model from a folder or, given none, from Hugging Face. What is intact stays."""
    if not has_extra():
        raise invalid(f"Search by meaning needs the extra `meaning`. {EXTRA_ADVICE}")
    fetched = {}
    for file in FILES:
        if folder:
            fetched[file] = _from_folder(file, folder)
        elif not file.is_intact():
            if offline:
                raise invalid("With --offline, give the model's folder: `--meaning FOLDER`.")
            fetched[file] = _from_hub(file)
    for file, content in fetched.items():
        file.path.parent.mkdir(parents=True, exist_ok=True)
        files.write(file.path, content)


def _from_folder(file: ModelFile, folder: Path) -> bytes:
    for path in (folder / file.published_as, folder / file.name):
        if path.is_file():
            with path.open("rb") as source:
                return _checked(file, source.read(file.size + 1), origin=path)
    wanted = " and ".join(each.published_as for each in FILES)
    raise invalid(f"{folder} has no {file.name}. It needs {wanted} of {_HUB}/{MODEL}.")


def _from_hub(file: ModelFile) -> bytes:
    from http.client import HTTPException
    from urllib.request import urlopen

    hub = os.environ.get("HF_ENDPOINT") or _HUB
    url = f"{hub.rstrip('/')}/{MODEL}/resolve/main/{file.published_as}"
    try:
        with urlopen(url, timeout=_TIMEOUT) as response:
            content = response.read(file.size + 1)
    except (OSError, HTTPException, ValueError) as error:
        advice = "Try again, or give a copy of the model: `dossier init --meaning FOLDER`."
        raise DossierError("io_error", f"{url} could not be read: {error}. {advice}") from None
    return _checked(file, content, origin=url)


def _checked(file: ModelFile, content: bytes, origin: Path | str) -> bytes:
    if not file.fits(content):
        raise invalid(f"{origin} is cut short, or not the file of {MODEL}: its SHA-256 differs.")
    return content
