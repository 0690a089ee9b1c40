import pytest
from safetensors.numpy import save_file


@pytest.fixture
def load(tmp_path):
    """Gives a builder these arrays as a checkpoint."""

    def loaded(b, arrays, dtype=None):
        save_file(arrays, tmp_path / "model.safetensors")
        return b.load_safetensors(tmp_path, dtype)

    return loaded
