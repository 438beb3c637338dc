"""What the exports for ONNX Runtime share: a graph under construction, attention, and our files."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open


def read_model(path):
    """The header and the tensors of one of Spyhop's model files."""
    with safe_open(path, "np") as file:
        tensors = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}
        return json.loads(file.metadata()["spyhop"]), tensors


def floats(name, *shape):
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)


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

    def attention(self, qkv, bias, heads, width, layer, is_fused, is_cached=False):
        parts = self.op("Split", qkv, outputs=[f"{name}{layer}" for name in "qkv"], axis=2)
        past, present = ([f"{when}_{name}{layer}" for name in "kv" if is_cached] for when in ("past", "present"))
        if is_fused:
            inputs, outputs = [*parts, "", "", bias, *past], [f"mixed{layer}", *present]
            self.op("MultiHeadAttention", *inputs, outputs=outputs, domain="com.microsoft", num_heads=heads)
            return outputs[0]
        q, k, v = (self.op("Transpose", self.op("Reshape", x, [0, 0, heads, -1]), perm=[0, 2, 1, 3]) for x in parts)
        if is_cached:
            k, v = (self.op("Concat", old, x, outputs=[name], axis=2) for old, x, name in zip(past, (k, v), present))
        scores = self.op("MatMul", q, self.op("Transpose", k, perm=[0, 1, 3, 2]))
        scores = self.op("Add", self.op("Mul", scores, np.float32((width / heads) ** -0.5)), bias)
        mixed = self.op("MatMul", self.op("Softmax", scores, axis=3), v)
        return self.op("Reshape", self.op("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, width])

    def save(self, path, inputs, outputs):
        graph = helper.make_graph(self.nodes, "peer", inputs, outputs, self.constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=operators, ir_version=9), path)
