"""What the front ends take from a Hugging Face folder."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import Any

from graphwright._errors import GraphError

_TOKENIZER = ("tokenizer*", "vocab.*", "merges.txt", "*_tokens*.json", "chat_template.*")


def copy_tokenizer(checkpoint: Path, folder: Path) -> None:
    for file in {file for pattern in _TOKENIZER for file in checkpoint.glob(pattern)}:
        if file.is_file():
            shutil.copyfile(file, folder / file.name)


def read_json(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes())) if file.exists() else {}
    except (ValueError, TypeError) as error:
        raise GraphError(f"{file} is no JSON object: {error}") from None
