"""Protos and files to the IR and back."""

from graphwright._files import PathLike
from graphwright._serde.data_files import require_other_file
from graphwright._serde.faults import read_model
from graphwright._serde.loading import load_model
from graphwright._serde.saving import mode_for, save_model
from graphwright._serde.streaming import Skeleton, whole_proto
from graphwright._serde.writer import Annotations, Writer
