"""Exports a GCD model for ONNX Runtime: export.py MODEL.safetensors OUT.onnx fused|plain

The graph reads new tokens against a key-value cache, and gives the next token.
`places` [tokens] picks each token's position embedding, and `distances` [tokens, keys] each
attention bias; the last distance hides a key.
"""

import json
import sys

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

HIDDEN = -60000.0
ROW_SLOTS = 25


class Graph:
    def __init__(self):
        self.nodes, self.constants = [], []

    def constant(self, array):
        """Stored in half precision where that is exact, as our files are. ORT folds the cast."""
        array = np.asarray(array)
        is_half = array.dtype == np.float32 and (array.astype(np.float16) == array).all()
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(array.astype(np.float16) if is_half else array, name))
        return self.op("Cast", name, to=TensorProto.FLOAT) if is_half else name

    def op(self, kind, *inputs, outputs=None, **attributes):
        inputs = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        names = outputs or [f"n{len(self.nodes)}"]
        self.nodes.append(helper.make_node(kind, inputs, names, **attributes))
        return names if len(names) > 1 else names[0]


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


def attention(g, qkv, bias, heads, width, layer, is_fused):
    parts = g.op("Split", qkv, outputs=[f"{name}{layer}" for name in "qkv"], axis=2)
    past, present = ([f"{when}_{name}{layer}" for name in "kv"] for when in ("past", "present"))
    if is_fused:
        outputs = [f"mixed{layer}", *present]
        inputs = [*parts, "", "", bias, *past]
        return g.op("MultiHeadAttention", *inputs, outputs=outputs, domain="com.microsoft", num_heads=heads)[0]
    q, *new = (g.op("Transpose", g.op("Reshape", x, [0, 0, heads, -1]), perm=[0, 2, 1, 3]) for x in parts)
    k, v = (g.op("Concat", old, x, outputs=[name], axis=2) for old, x, name in zip(past, new, present))
    scores = g.op("MatMul", q, g.op("Transpose", k, perm=[0, 1, 3, 2]))
    scores = g.op("Add", g.op("Mul", scores, np.float32((width / heads) ** -0.5)), bias)
    mixed = g.op("MatMul", g.op("Softmax", scores, axis=3), v)
    return g.op("Reshape", g.op("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, width])


def export(model, is_fused):
    g, heads, norm = Graph(), model["heads"], model["norm"]
    width = model["tokens"].shape[1]
    x = g.op("Add", g.op("Gather", model["tokens"], "tokens"), g.op("Gather", model["places"], "places"))
    for layer, (first_gain, qkv, merge, second_gain, up, down) in enumerate(model["blocks"]):
        bias = g.op("Gather", model["biases"][layer], "distances", axis=2)
        mixed = attention(g, g.op("MatMul", norm(g, x, first_gain), qkv.T), bias, heads, width, layer, is_fused)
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
        return [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in names]

    inputs = [integers("tokens", "batch", "new"), integers("places", "new"), integers("distances", "new", "present")]
    graph = helper.make_graph(g.nodes, "prover", inputs + caches("past"), [integers("next", "batch")] + caches("present"), g.constants)
    operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=operators, ir_version=9)


def main(source, target, style):
    with safe_open(source, "np") as file:
        header = json.loads(file.metadata()["spyhop"])
        tensors = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}
    read = row_model if header["kind"] == "rows" else paper_model
    onnx.save(export(read(tensors, header["config"]), style == "fused"), target)


if __name__ == "__main__":
    main(*sys.argv[1:])
