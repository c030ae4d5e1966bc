"""Optional dependencies."""

from importlib.util import find_spec

from jointnlg.core.errors import MissingExtraError


def require(extra: str, purpose: str, *modules: str) -> None:
    """Raise an error that gives the install command, unless the modules are there."""
    if lacking := [name for name in modules if find_spec(name) is None]:
        raise MissingExtraError(
            f"{purpose} needs {' and '.join(lacking)}, from the extra jointnlg[{extra}]. "
            f"In the checkout, run: pip install '.[{extra}]'"
        )
