"""Rebuilds the search model's BERT weights as an 8-bit word table and an 8-bit ONNX graph."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from deskstream.infra.embedding import DIMENSIONS, MAX_TOKENS

Array = NDArray[Any]
LAYERS, HEADS, EPSILON = 12, 12, 1e-12
FUSED = "com.microsoft"  # ONNX Runtime's own operators


def word_table(weights: dict[str, Array]) -> Array:
    """Kept out of the graph, so that it can be mapped and only the words in use are read."""
    words = weights["embeddings.word_embeddings.weight"]
    table = np.empty(len(words), [("values", "i1", DIMENSIONS), ("scale", "<f4", (1,))])
    for start in range(0, len(words), 4096):  # all at once would take another gigabyte
        rows = slice(start, start + 4096)
        table["values"][rows], table["scale"][rows] = _quantised(words[rows])
    return table


def encoder(weights: dict[str, Array]) -> bytes:
    """From the word vectors of one text to the text's vector. With no padding, it needs no mask."""
    graph = _Graph(weights)
    places = weights["embeddings.position_embeddings.weight"][:MAX_TOKENS]
    places = places + weights["embeddings.token_type_embeddings.weight"][0]
    first = np.array([0], np.int64)
    used = graph.add("Slice", places, first, graph.add("Shape", "words", end=1))
    state = graph.add("Unsqueeze", graph.normalised("embeddings", "words", used), first)
    for layer in range(LAYERS):
        state = graph.layer(f"encoder.layer.{layer}", state)
    mean = graph.add("ReduceMean", state, axes=[1], keepdims=0)
    vector = graph.add("LpNormalization", mean)
    body = helper.make_graph(
        graph.nodes,
        "encoder",
        [helper.make_tensor_value_info("words", TensorProto.FLOAT, ["tokens", DIMENSIONS])],
        [helper.make_tensor_value_info(vector, TensorProto.FLOAT, [1, DIMENSIONS])],
        graph.constants,
    )
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
    return bytes(helper.make_model(body, opset_imports=versions, ir_version=8).SerializeToString())


def _quantised(rows: Array) -> tuple[Array, Array]:
    scales = np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-12) / 127
    return np.rint(rows / scales).astype(np.int8), scales


class _Graph:
    """Each method appends nodes, and gives the name of their result."""

    def __init__(self, weights: dict[str, Array]) -> None:
        self._weights = weights
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        result = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def layer(self, name: str, state: str) -> str:
        parts = [
            self._dense(f"{name}.attention.self.{p}", state) for p in ("query", "key", "value")
        ]
        heard = self.add("MultiHeadAttention", *parts, num_heads=HEADS, domain=FUSED)
        change = self._dense(f"{name}.attention.output.dense", heard)
        state = self.normalised(f"{name}.attention.output", state, change)
        wide = self.add("Gelu", self._dense(f"{name}.intermediate.dense", state), domain=FUSED)
        return self.normalised(f"{name}.output", state, self._dense(f"{name}.output.dense", wide))

    def normalised(self, name: str, state: str, change: str) -> str:
        gain, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        total = self.add("Add", state, change)
        return self.add("LayerNormalization", total, gain, bias, epsilon=EPSILON)

    def _dense(self, name: str, state: str) -> str:
        values, scales = _quantised(self._weights[f"{name}.weight"])
        no_zero_point, bias = "", self._weights[f"{name}.bias"]
        inputs = (state, values.T, scales.ravel(), no_zero_point, bias)
        return self.add("DynamicQuantizeMatMul", *inputs, domain=FUSED)

    def _constant(self, value: Array) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value, name))
        return name
