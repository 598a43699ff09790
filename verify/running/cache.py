"""Results on disk, one file each, named by a digest of everything that could change the verdict."""

import hashlib
import io
import json
import os
import pickle
import platform
import shutil
import sys
import time
from dataclasses import asdict, fields, is_dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import platformdirs

import verify
from verify.language.claim import Entry, Formula
from verify.language.errors import InputError, printable
from verify.results import Result, Settings
from verify.results.saved import restore
from verify.running.storage import write_whole

_LIBRARIES = ("sympy", "mpmath", "python-flint", "z3-solver", "hypothesis", "numpy", "scipy", "lark")
_KEEP_SECONDS = 30 * 86400


@cache
def versions() -> dict[str, str]:
    ours = {"verify": verify.__version__, "Python": platform.python_version()}
    return ours | {name: version(name) for name in _LIBRARIES}


@cache
def engine_digest() -> str:
    root = Path(verify.__file__).parent
    digest = hashlib.sha256(repr((versions(), sys.platform, platform.machine())).encode())
    for path in sorted(root.rglob("*.py")):
        digest.update(path.relative_to(root).as_posix().encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:32]


def default_folder() -> Path | None:
    """Where the command line keeps results; None where the environment turns that off."""
    if os.environ.get("VERIFY_NO_CACHE", "") not in ("", "0"):
        return None
    return Path(os.environ.get("VERIFY_CACHE_DIR") or platformdirs.user_cache_dir("bayes-verify"))


class _Describer(pickle.Pickler):
    """Writes a record's fields alone: what it has remembered since it was made depends on earlier work."""

    def reducer_override(self, value: object) -> Any:
        if is_dataclass(value) and not isinstance(value, type):
            return type(value), tuple(getattr(value, field.name) for field in fields(value))
        return NotImplemented


class Cache:
    """Holds claims and questions only: what a Property or a Simulation calls has no digest."""

    def __init__(self, root: Path) -> None:
        self._folder = root / f"engine-{engine_digest()}"
        self._writable = True

    def _name(self, entry: Entry, settings: Settings) -> bytes:
        described = io.BytesIO()
        pickler = _Describer(described, protocol=5)
        pickler.fast = True  # no memo, so the bytes depend on the values alone
        pickler.dump((entry, settings))
        return described.getvalue()

    def get(self, entry: Entry, settings: Settings) -> Result | None:
        if not isinstance(entry, Formula) or not (body := self.read(self._name(entry, settings))):
            return None
        try:
            result = restore(Result, json.loads(body))
        except InputError:
            return None
        result.cached = True
        return result

    def put(self, entry: Entry, settings: Settings, result: Result) -> None:
        if isinstance(entry, Formula) and not (result.timed_out or result.faults):
            self.write(self._name(entry, settings), json.dumps(asdict(result)).encode())

    def _path(self, name: bytes) -> Path:
        return self._folder / f"{hashlib.sha256(name).hexdigest()}.json"

    def read(self, name: bytes) -> bytes | None:
        """What was written under the name, unless it has been damaged since."""
        try:
            seal, _, body = self._path(name).read_bytes().partition(b"\n")
        except OSError:
            return None
        return body if seal == _seal(body) else None

    def write(self, name: bytes, body: bytes) -> None:
        if not self._writable:
            return
        try:
            if not self._folder.exists():
                self._folder.mkdir(parents=True, exist_ok=True)
                self._forget_old_engines()
            write_whole(self._path(name), _seal(body) + b"\n" + body)
        except OSError as error:
            self._writable = False
            warning = f"verify: results are not cached: {self._folder.parent}: {error.strerror}"
            print(printable(warning), file=sys.stderr)

    def _forget_old_engines(self) -> None:
        for folder in self._folder.parent.glob("engine-" + "[0-9a-f]" * 32):
            if folder.stat().st_mtime < time.time() - _KEEP_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)


def _seal(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest().encode()
