"""OpenNLP's model archive to JSON and back.

The archive can name Java classes for the program to load. A model folder must hold only data, so it keeps the
weights, and the archive is put together afresh around them.
"""

import re
import struct
from io import BytesIO
from typing import Any
from zipfile import ZipFile

_MANIFEST, _WEIGHTS = "manifest.properties", "sent.model"
_LISTS = ("outcomes", "patterns", "predicates")
_HEADER = b"\x00\x03GIS" + struct.pack(">id", 1, 1.0)  # the algorithm, and two constants no longer in use
_VERSION = r"\d+\.\d+\.\d+"


def unpack(archive: bytes) -> dict[str, Any]:
    with ZipFile(BytesIO(archive)) as files:
        manifest, stream = files.read(_MANIFEST).decode("latin-1"), BytesIO(files.read(_WEIGHTS))

    def number(layout: str) -> int:
        return struct.unpack(layout, stream.read(struct.calcsize(layout)))[0]

    model: dict[str, Any] = {"version": re.findall(f"OpenNLP-Version=({_VERSION})", manifest)[0]}
    stream.seek(len(_HEADER))
    for name in _LISTS:
        model[name] = [stream.read(number(">H")).decode() for _ in range(number(">i"))]
    model["weights"] = [weight for (weight,) in struct.iter_unpack(">d", stream.read())]
    return model


def pack(model: dict[str, Any]) -> bytes:
    if not re.fullmatch(_VERSION, model["version"]):
        raise ValueError("not a version of OpenNLP")
    parts = [_HEADER]
    for name in _LISTS:
        parts.append(struct.pack(">i", len(model[name])))
        parts += [struct.pack(">H", len(text)) + text for text in map(str.encode, model[name])]
    parts.append(struct.pack(f">{len(model['weights'])}d", *model["weights"]))
    manifest = {
        "Manifest-Version": "1.0",
        "OpenNLP-Version": model["version"],
        "Component-Name": "SentenceDetectorME",
        "Language": "de",
        "useTokenEnd": "true",
    }
    archive = BytesIO()
    with ZipFile(archive, "w") as files:
        files.writestr(_MANIFEST, "".join(f"{key}={value}\n" for key, value in manifest.items()))
        files.writestr(_WEIGHTS, b"".join(parts))
    return archive.getvalue()
