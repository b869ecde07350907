"""The real search model, built once into the user's cache, apart from the product's own copy."""

import os
from pathlib import Path
from unittest.mock import patch

import platformdirs

from deskstream.infra.embedding_install import install


def installed_models() -> Path:
    """A folder to use as DESKSTREAM_MODELS. Workers take turns at the file lock of `install`."""
    models = platformdirs.user_cache_path("deskstream") / "test-models"
    with patch.dict(os.environ, DESKSTREAM_MODELS=str(models)):
        install()
    return models
