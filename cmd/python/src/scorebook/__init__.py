"""Score forecasts, keep them in an append-only log, and publish results that anyone can check.

    import scorebook

    scorebook.score(frame).frame  # keeps nothing

    book = scorebook.open("study.book")
    book.add(frame)
    book.compare("a", "b", lenient=True, name="main").conclusion
    book.publish("paper")

Every call runs the scorebook command, which does all the scoring. Each of its flags is a keyword
argument: --min-n 20 is min_n=20. Give help=True to any call, and its result lists them.
"""

from importlib.metadata import version

from ._book import Book, reproduce, score
from ._book import open as open
from ._command import run
from ._errors import Error, Fault, MismatchError, Note, RefusedError, ScorebookWarning, UnavailableError, UsageError
from ._result import Finding, Plot, Result

__version__ = version("scorebook")

# A star import leaves out open, so that it does not hide Python's own.
__all__ = [
    "Book",
    "Error",
    "Fault",
    "Finding",
    "MismatchError",
    "Note",
    "Plot",
    "RefusedError",
    "Result",
    "ScorebookWarning",
    "UnavailableError",
    "UsageError",
    "reproduce",
    "run",
    "score",
]
