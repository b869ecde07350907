"""Converts a SmolLM2 checkpoint to GGUF with numpy, since llama.cpp's own tool needs torch."""

import json
import struct

import gguf
import numpy as np

QUANTISED = gguf.GGMLQuantizationType.Q8_0
FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")


def convert(checkpoint, target):
    """`checkpoint` is a folder that holds FILES."""

    def read(name):
        return json.loads((checkpoint / name).read_bytes())

    config = read("config.json")
    writer = gguf.GGUFWriter(target, "llama")
    _add_shape(writer, config)
    _add_tokenizer(writer, read("tokenizer.json"), read("tokenizer_config.json"))
    _add_weights(writer, config, checkpoint / "model.safetensors")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer, tokenizer, config):
    control = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | control
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(ids[config["bos_token"]])
    writer.add_eos_token_id(ids[config["eos_token"]])
    writer.add_add_bos_token(False)
    writer.add_chat_template(config["chat_template"])


def _add_weights(writer, config, path):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for source_name, weights in _tensors(path):
        if source_name.endswith("q_proj.weight"):
            weights = _pair_rotary_rows(weights, config["num_attention_heads"])
        elif source_name.endswith("k_proj.weight"):
            weights = _pair_rotary_rows(weights, config["num_key_value_heads"])
        name = names.get_name(source_name, try_suffixes=(".weight",))
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            writer.add_tensor(name, gguf.quantize(weights, QUANTISED), raw_dtype=QUANTISED)


def _tensors(path):
    """Each name with its float32 values. The file is a length, a JSON index, then the data."""
    with path.open("rb") as file:
        (index_bytes,) = struct.unpack("<Q", file.read(8))
        index = json.loads(file.read(index_bytes))
        data_start = file.tell()
        index.pop("__metadata__", None)
        for name, entry in index.items():
            assert entry["dtype"] == "BF16", f"{name} is {entry['dtype']}, not BF16"
            first, last = entry["data_offsets"]
            file.seek(data_start + first)
            raw = np.frombuffer(file.read(last - first), np.uint8)
            values = gguf.dequantize(raw, gguf.GGMLQuantizationType.BF16)
            yield name, values.reshape(entry["shape"])


def _pair_rotary_rows(weights, heads):
    """The checkpoint rotates a head's first half against its second; llama.cpp, adjacent rows."""
    rows, columns = weights.shape
    halves = weights.reshape(heads, 2, rows // heads // 2, columns)
    return halves.transpose(0, 2, 1, 3).reshape(rows, columns)
