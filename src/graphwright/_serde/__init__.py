"""Protos and files to the IR and back."""

from graphwright._serde.files import load_model, save_model
from graphwright._serde.reader import read_model
from graphwright._serde.writer import Annotations, Writer

__all__ = ["Annotations", "Writer", "load_model", "read_model", "save_model"]
