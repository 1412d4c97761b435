"""The lecturer's secret, which chooses the streams on which settings are marked."""

import hashlib
import os
import re
import secrets
from pathlib import Path


def path() -> Path:
    """Away from the repository and from the handed-in files, so that it is neither handed out nor handed in."""
    return Path.home() / ".straggler-secret"


def load() -> str:
    """The first call makes the secret."""
    try:
        if not path().exists():
            with open(path(), "x", encoding="ascii", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(secrets.token_hex(16) + "\n")
        secret = path().read_text(encoding="ascii", errors="replace").strip()
    except OSError as error:
        raise ValueError(f"cannot keep the secret in {path()}: {error.strerror}. Make that file accessible") from None
    if not re.fullmatch(r"[0-9a-f]{32}", secret):
        raise ValueError(f"{path()} is damaged. Restore it, or remove it to get new streams, on which marks may differ")
    return secret


def draws(secret: str, work: str, count: int) -> list[int]:
    """Numbers under 2^56 that follow from the secret, and cannot be guessed without it."""
    hashes = (hashlib.sha256(f"{secret} {work} {place}".encode()).digest() for place in range(count))
    return [int.from_bytes(digest[:7], "big") for digest in hashes]
