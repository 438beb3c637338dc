"""Exports a GCD model for ONNX Runtime: provers.py MODEL.safetensors OUT, as OUT-fused.onnx and OUT-plain.onnx.

The graph reads new tokens against a key-value cache, and gives the next token.
`places` [tokens] picks each token's position embedding, and `distances` [tokens, keys] each
attention bias; the last distance hides a key.
"""

import sys

import numpy as np
from graph import Graph, floats, read_model
from onnx import TensorProto, helper

HIDDEN = -60000.0
ROW_SLOTS = 25


def row_model(tensors, config):
    def digit_pairs(name):
        return sum(tensors[f"{name}.{part}"] for part in ("own", "tens", "units")).reshape(100, -1)

    own, following = np.split(tensors["slots"], 2)
    biases = np.pad(4 * tensors["distances"].T, ((0, 0), (0, 1)), constant_values=HIDDEN)
    names = ("attention_norm", "qkv", "merge", "feed_forward_norm", "up", "down")
    return {
        "heads": config["heads"],
        "tokens": digit_pairs("embedding"),
        "places": (own[:, None] + following[None]).reshape(ROW_SLOTS**2, -1),
        "biases": biases.reshape(config["layers"], 1, config["heads"], -1),
        "blocks": [[tensors[f"blocks.{n}.{name}"] for name in names] for n in range(config["layers"])],
        "last_norm": tensors["norm"],
        "head": digit_pairs("head"),
        "norm": lambda g, x, gain: g.op("SimplifiedLayerNormalization", x, gain, epsilon=1e-6),
        "activation": lambda g, x: g.op("Mul", *[g.op("Relu", x)] * 2),
    }


def paper_model(tensors, config):
    size = config["size"]
    names = ("ln_1", "attn.c_attn", "attn.c_proj", "ln_2", "mlp.c_fc", "mlp.c_proj")
    return {
        "heads": size["heads"],
        "tokens": tensors["transformer.wte.weight"],
        "places": tensors["transformer.wpe.weight"],
        "biases": np.tile(np.float32([0, HIDDEN]), (size["layers"], 1, size["heads"], 1)),
        "blocks": [[tensors[f"transformer.h.{n}.{name}.weight"] for name in names] for n in range(size["layers"])],
        "last_norm": tensors["transformer.ln_f.weight"],
        "head": tensors["transformer.wte.weight"],
        "norm": lambda g, x, gain: g.op("LayerNormalization", x, gain, epsilon=1e-5),
        "activation": lambda g, x: g.op("Gelu", x, domain="com.microsoft"),
    }


def export(model, path, is_fused):
    g, heads, norm = Graph(), model["heads"], model["norm"]
    width = model["tokens"].shape[1]
    x = g.op("Add", g.op("Gather", model["tokens"], "tokens"), g.op("Gather", model["places"], "places"))
    for layer, (first_gain, qkv, merge, second_gain, up, down) in enumerate(model["blocks"]):
        bias = g.op("Gather", model["biases"][layer], "distances", axis=2)
        mixed = g.attention(g.op("MatMul", norm(g, x, first_gain), qkv.T), bias, heads, width, layer, is_fused, True)
        x = g.op("Add", x, g.op("MatMul", mixed, merge.T))
        hidden = model["activation"](g, g.op("MatMul", norm(g, x, second_gain), up.T))
        x = g.op("Add", x, g.op("MatMul", hidden, down.T))
    last = norm(g, g.op("Gather", x, np.int64(-1), axis=1), model["last_norm"])
    best = g.op("ArgMax", g.op("MatMul", last, model["head"].T), axis=1, keepdims=0)
    g.op("Cast", best, outputs=["next"], to=TensorProto.INT32)

    def integers(name, *shape):
        return helper.make_tensor_value_info(name, TensorProto.INT32, shape)

    def caches(when):
        shape = ["batch", heads, when, width // heads]
        names = [f"{when}_{name}{layer}" for layer in range(len(model["blocks"])) for name in "kv"]
        return [floats(name, *shape) for name in names]

    inputs = [integers("tokens", "batch", "new"), integers("places", "new"), integers("distances", "new", "present")]
    g.save(path, inputs + caches("past"), [integers("next", "batch")] + caches("present"))


def main(source, target):
    header, tensors = read_model(source)
    read = row_model if header["kind"] == "rows" else paper_model
    for style in ("fused", "plain"):
        export(read(tensors, header["config"]), f"{target}-{style}.onnx", style == "fused")


if __name__ == "__main__":
    main(*sys.argv[1:])
