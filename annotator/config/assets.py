"""Where templates, static files and fixtures lie: inside the package in a wheel, beside it in a checkout."""

import hashlib
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
_ROOT = _PACKAGE / "_assets" if (_PACKAGE / "_assets" / "templates").is_dir() else _PACKAGE.parent

TEMPLATES = _ROOT / "templates"
STATIC = _ROOT / "static"
FIXTURES = _ROOT / "fixtures"
LOCALE = _PACKAGE / "locale"


def static_version() -> str:
    """Changes with any static file, and is the same on every machine."""
    files = sorted(path for path in STATIC.rglob("*") if path.is_file())
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:10]
