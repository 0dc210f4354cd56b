"""Runs the command."""

import dataclasses
import functools
import importlib.metadata
import inspect
import json
import os
import subprocess
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import _frames
from ._arguments import Speller
from ._errors import Error, Fault, MismatchError, Note, RefusedError, ScorebookWarning, UnavailableError, UsageError
from ._result import Result


def run(command: str, /, *arguments: object, frames: _frames.Library | None = None, **options: object) -> Result:
    """Runs any command, such as "verify" or "plan register". An argument is a name, a path, a saved result or a data frame.

    `frames` is the library of the frames that come back. By default it is that of the first
    frame that is given, or else the first that is installed of pandas, polars and pyarrow.
    """
    arguments = tuple(each for given in arguments for each in (given if isinstance(given, list | tuple) else [given]))
    library = _frames.choose_library(frames, arguments)
    with tempfile.TemporaryDirectory(prefix="scorebook-") as folder:
        speller = Speller(Path(folder))
        call = {
            "command": command.split(),
            "arguments": [speller.argument(each) for each in arguments],
            "keywords": [speller.keyword(name, value) for name, value in options.items()],
        }
        status, printed, complaint = communicate(call)
    if not printed.endswith("\n"):
        raise Error(f"scorebook stopped with status {status} before it could answer\n{complaint}".strip())
    # Messages name a frame by its file, whose folder has gone.
    reply = json.loads(printed.replace(json.dumps(folder + os.sep, ensure_ascii=False)[1:-1], ""))
    for note in reply.get("notes", []):
        warn(Note(note))
    for warning in reply.get("warnings", []):
        warn(ScorebookWarning(warning))
    result = Result(reply, library)
    if status != 0:
        raise failure(status, reply, result)
    return result


@functools.cache
def binary() -> Path:
    """Returns the command that was installed with this package, whatever is on PATH."""
    for file in importlib.metadata.files("scorebook") or []:
        if file.name in ("scorebook", "scorebook.exe"):
            beside_package = Path(__file__).parents[1] / "bin" / file.name  # where pip's --target puts it
            return beside_package if beside_package.exists() else Path(file.locate()).resolve()
    raise Error("this copy of the package has no scorebook command: install it from a wheel")


def communicate(call: Mapping[str, object]) -> tuple[int, str, str]:
    """Runs the command to its end. If Python is interrupted, the command is asked to stop, and is waited for."""
    try:
        request = json.dumps(call, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        raise UsageError(f"an argument is not valid Unicode: {error}") from error
    pipe = subprocess.PIPE
    # In a session of its own it gets only our signal. A second one, from Ctrl-C, would kill it before it has tidied up.
    with subprocess.Popen([binary(), "--python"], stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True) as process:
        try:
            printed, complaint = process.communicate(request)
        except BaseException:
            process.terminate()
            process.communicate()
            raise
    return process.returncode, printed.decode(errors="replace"), complaint.decode(errors="replace")


def warn(warning: Warning) -> None:
    """Issues a warning from the line that called this package."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(warning, stacklevel=level)


def failure(status: int, reply: Mapping[str, Any], result: Result) -> Error:
    """Returns the exception for an exit status. A check that fails has no error, and says instead what did not pass."""
    by_status = {1: RefusedError if reply["error"] else MismatchError, 2: UsageError, 3: UnavailableError}
    failures = "\n".join(reply.get("failures", []))
    message = reply["error"] or failures or result.text.strip() or "\n".join(reply.get("notes", []))
    error = by_status.get(status, Error)(message)
    known = {field.name for field in dataclasses.fields(Fault)}
    error.faults = [Fault(**{key: fault[key] for key in known & fault.keys()}) for fault in reply.get("faults", [])]
    error.result = result
    return error
