"""The text embedder, with the real model."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from deskstream.infra import embedding
from deskstream.infra.embedding import DIMENSIONS, Embedder, is_installed, model_folder
from deskstream.infra.embedding_install import PIECES, install
from deskstream.infra.errors import Problem
from tests.support.embedding import installed_models

ALIKE = [
    "The bill has not been settled yet",
    "Die Rechnung ist noch nicht bezahlt",
    "发票还没有付款",
]
UNRELATED = ["The build has not been started yet", "Das Wetter ist schön", "我们去爬山吧"]


@pytest.fixture(scope="module")
def embedder():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DESKSTREAM_MODELS", str(installed_models()))
        return Embedder()


@pytest.fixture
def models(tmp_path, monkeypatch):
    monkeypatch.setenv("DESKSTREAM_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


def test_paraphrases_and_translations_rank_above_unrelated_text(embedder):
    (query,) = embedder.embed(["The invoice is still unpaid"])
    assert min(embedder.embed(ALIKE) @ query) > max(embedder.embed(UNRELATED) @ query) + 0.1


def test_any_text_gives_a_unit_vector(embedder):
    texts = ["", " \n", "\0", "a\ud800b", "🙂𓀀", "word " * 1_000_000, "word " * 126]
    vectors = embedder.embed(texts)
    assert (vectors.shape, vectors.dtype) == ((len(texts), DIMENSIONS), np.float32)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert np.array_equal(vectors[-1], vectors[-2])
    assert embedder.embed([]).shape == (0, DIMENSIONS)


def test_a_vector_depends_on_neither_batch_nor_thread(embedder):
    texts = ALIKE + UNRELATED
    with ThreadPoolExecutor(3) as pool:
        alone = list(pool.map(lambda text: embedder.embed([text])[0], texts))
    assert np.array_equal(alone, embedder.embed(texts))


def test_a_missing_model_is_named(models):
    assert not is_installed()
    with pytest.raises(Problem, match="missing; install"):
        Embedder()


@pytest.mark.parametrize("name", [embedding.GRAPH, embedding.WORDS, embedding.TOKENIZER])
def test_a_damaged_file_is_noticed(models, name):
    shutil.copytree(installed_models() / model_folder().name, model_folder())
    with (model_folder() / name).open("r+b") as file:
        file.seek(1_000_000)
        file.write(b"damage")
    with pytest.raises(Problem, match="damaged; install"):
        Embedder()
    shutil.rmtree(models)  # pytest keeps its folders, and this one is large


def test_a_missing_or_wrong_source_leaves_nothing(models, tmp_path):
    with pytest.raises(Problem, match=f"cannot read .*{PIECES}"):
        install(tmp_path / "absent")
    (tmp_path / PIECES).write_text("something else")
    with pytest.raises(Problem, match="damaged or of another model"):
        install(tmp_path)
    assert [path for path in models.iterdir() if path.suffix != ".lock"] == []


def test_a_folder_that_cannot_be_made_is_named(models, tmp_path):
    models.write_text("a file")
    with pytest.raises(Problem, match="set DESKSTREAM_MODELS"):
        install(tmp_path)


def test_asking_whether_it_is_installed_imports_nothing_heavy():
    program = (
        "import sys; from deskstream.infra.embedding import is_installed; is_installed();"
        "assert not {'numpy', 'onnxruntime', 'sentencepiece'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
