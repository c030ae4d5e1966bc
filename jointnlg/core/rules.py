"""The rules: a digest of the code and the data that decide a dialogue or a trial.

A stored result carries the rules that made it, so that it is never pooled with results of others.
"""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# The folders and files that decide nothing, by name, wherever they lie. All else counts, so an
# oversight here can part two results that are alike, and never pool two that are not.
BYSTANDERS = {
    *("acts", "cli", "diagrams", "pages"),
    *("analysis.py", "claims.py", "findings.py", "gaps.py", "statistics.py"),
    *("report.py", "report_tables.py", "exports.py", "closed.py"),
    *("animation.py", "curves.py", "figures.py", "pictures.py", "plotting.py", "sweep_figure.py"),
    *("explanations.py", "pairs.py", "ratings.py", "submissions.py"),
}
SUFFIXES = (".py", ".toml", ".json")
_OWN_IMPORT = re.compile(rb"^ *from jointnlg\S* import (\([^)]*\)|.*)\n", re.MULTILINE)


@cache
def rules() -> str:
    """Return the digest of the rules that this process runs under."""
    return digest_of(deciding_files(PACKAGE))


def deciding_files(package: Path) -> list[Path]:
    files = (path for path in package.rglob("*") if path.suffix in SUFFIXES)
    return [path for path in files if BYSTANDERS.isdisjoint(path.relative_to(package).parts)]


def digest_of(files: Iterable[Path]) -> str:
    """Return a digest of what the files hold, and not of where they lie.

    Their names, their order and their imports of our own modules do not count, so a module may
    move. Nor do line ends, which a checkout on Windows changes.
    """
    texts = (path.read_bytes().replace(b"\r\n", b"\n") for path in files)
    digests = sorted(hashlib.sha256(_OWN_IMPORT.sub(b"", text)).digest() for text in texts)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:12]
