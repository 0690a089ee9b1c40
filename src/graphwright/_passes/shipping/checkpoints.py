"""What the front ends take from a Hugging Face folder."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from graphwright._errors import GraphError
from graphwright._files import mode_of, write_file

_TOKENIZER = ("tokenizer*", "vocab.*", "merges.txt", "*_tokens*.json", "chat_template.*")


def copy_tokenizer(checkpoint: Path, folder: Path, *others: str) -> None:
    for file in {file for pattern in _TOKENIZER + others for file in checkpoint.glob(pattern)}:
        if file.is_file():
            write_file(folder / file.name, file.read_bytes(), mode_of([file]))


def read_json(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes())) if file.exists() else {}
    except (ValueError, TypeError) as error:
        raise GraphError(f"{file} is no JSON object: {error}") from None
