"""What a command gives back."""

import base64
import functools
import html
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _frames
from ._errors import UsageError
from ._flatten import flatten


@dataclass(frozen=True)
class Finding:
    """A way in which the log may flatter a conclusion."""

    code: str
    message: str


@dataclass(frozen=True)
class Plot:
    """A picture that the command drew. A notebook shows it."""

    title: str
    caption: str
    svg: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the picture to an SVG file."""
        if Path(path).suffix.lower() != ".svg":
            raise UsageError("a plot is saved as .svg: Book.report and Book.publish write other formats")
        Path(path).write_text(self.svg, encoding="utf-8")

    def _repr_html_(self) -> str:
        source = "data:image/svg+xml;base64," + base64.b64encode(self.svg.encode()).decode()
        image = f'<img src="{source}" alt="{html.escape(self.title)}">'
        return as_plain_text(f"<figure>{image}<figcaption>{html.escape(self.caption)}</figcaption></figure>")


class Result:
    """What a command found. A notebook shows its conclusion and its table."""

    def __init__(self, reply: Mapping[str, Any], library: _frames.Library) -> None:
        self._reply = reply
        self._library = library
        self.json: Any = reply["value"]
        """What the command prints for --json."""
        self.text: str = reply["text"]
        """What it prints for people."""
        self.conclusion: str = reply["conclusion"]
        """The answer in words, with a line for each verdict. It is empty for a result that gives none."""
        self.findings = [Finding(finding["code"], finding["message"]) for finding in reply.get("findings", [])]
        """The ways in which the log may flatter the conclusion."""
        self.id: str | None = reply.get("saved")
        """The ID of an evaluation or an analysis, if it was saved."""

    @functools.cached_property
    def frame(self) -> _frames.Frame:
        """The figures, under the JSON's names. An interval is two columns, such as interval.low and interval.high."""
        return self.frame_of(self._reply["figures"])

    def frame_of(self, key: str) -> _frames.Frame:
        """Returns one of the JSON's inner lists as a frame, such as a calibration's "bins"."""
        types = {column["path"]: column["type"] for column in self._reply["columns"]}
        return _frames.convert(flatten(self.json, key, types), self._library)

    def plot(self) -> Plot:
        """Returns the estimates with their intervals or, for a calibration, the reliability diagram."""
        if not self._reply.get("plots"):
            raise UsageError("this result has no figures to plot")
        return Plot(**self._reply["plots"][0])

    def __repr__(self) -> str:
        return self.text.rstrip() or repr(self.frame)

    def _repr_html_(self) -> str | None:
        return as_plain_text(self._reply["html"]) if self._reply["html"] else None


def as_plain_text(fragment: str) -> str:
    """Keeps a notebook from reading the dollar signs in a name as mathematics."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{fragment}</div>'
