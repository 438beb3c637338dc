"""Exports a coda model for ONNX Runtime.

    voices.py wham-mini.safetensors OUT    both networks, as OUT/NETWORK-STYLE.onnx
    voices.py CHECKPOINTS OUT              the coarse network in 8 bits and the codec's decoder

Each graph takes `input`, the codec's vectors, whose lookup the peer is thus spared. For WhAM they
are written to OUT/PART.bin. CHECKPOINTS are the random ones of tests/wham/checkpoints.py.
"""

import pathlib
import pickle
import sys
import zipfile

import numpy as np
from graph import Graph, floats, read_model

BUCKET_STARTS = [8, 12, 16, 23, 32, 46, 64, 91]
DECODER_RATES = [6, 4, 4, 2, 2, 2]


def read_checkpoint(path):
    """The tensors, with weight norms and adapters merged, and the network's settings."""
    archive = zipfile.ZipFile(path)

    class Reader(pickle.Unpickler):
        def persistent_load(self, storage):
            return np.frombuffer(archive.read(f"weights/data/{storage[2]}"), np.float32)

        def find_class(self, _, name):
            return (lambda values, _, shape, *rest: values.reshape(shape)) if "rebuild" in name else dict

    root = Reader(archive.open("weights/data.pkl")).load()
    tensors = root["state_dict"]
    for name in list(tensors):
        if name.endswith("weight_v"):
            direction = tensors[name]
            tensors[name[:-2]] = direction * tensors[name[:-1] + "g"] / np.sqrt((direction**2).sum((1, 2), keepdims=True))
        if name.endswith("lora_A"):
            weight = name.replace("lora_A", "weight")
            tensors[weight] = tensors[weight] + tensors[name[:-1] + "B"] @ tensors[name] / 8
    return tensors, root["metadata"]["kwargs"]


def exact(g, x, weight):
    return g.op("MatMul", x, weight.T)


def rounded(weight):
    scales = np.abs(weight).max(1) / 127
    return np.round(weight / scales[:, None]).astype(np.int8), scales


def dynamic_int8(g, x, weight):
    levels, scales = rounded(weight)
    return g.op("DynamicQuantizeMatMul", x, levels.T, scales, domain="com.microsoft")


def block_int8(g, x, weight):
    (levels, scales), (outputs, inputs) = rounded(weight), weight.shape
    blocks = (levels.astype(np.int16) + 128).astype(np.uint8).reshape(outputs, -1, 128)
    sizes = dict(K=inputs, N=outputs, bits=8, block_size=128, accuracy_level=4)
    return g.op("MatMulNBits", x, blocks, np.repeat(scales, inputs // 128), domain="com.microsoft", **sizes)


def transformer(tensors, size, positions, path, product=exact, is_fused=True):
    g, heads = Graph(), size["heads"]
    embedding = tensors["embedding.out_proj.weight"].reshape(size["width"], -1)
    distances = np.arange(positions)[None] - np.arange(positions)[:, None]
    buckets = 16 * (distances > 0) + abs(distances).clip(max=7) + np.searchsorted(BUCKET_STARTS, abs(distances), "right")
    bias = g.constant(tensors["transformer.layers.0.self_attn.relative_attention_bias.weight"][buckets].transpose(2, 0, 1)[None])

    def norm(x, gain):
        return g.op("SimplifiedLayerNormalization", x, gain, epsilon=1e-6)

    x = g.op("Add", exact(g, "input", embedding), tensors["embedding.out_proj.bias"])
    for layer in range(size["layers"]):
        prefix = f"transformer.layers.{layer}."
        own = {name.split(".")[-2]: value for name, value in tensors.items() if name.startswith(prefix) and name.endswith(".weight")}
        qkv = product(g, norm(x, own["norm_1"]), np.concatenate([own[f"w_{name}s"] for name in "qkv"]))
        x = g.op("Add", x, product(g, g.attention(qkv, bias, heads, size["width"], layer, is_fused), own["fc"]))
        signal, gate = g.op("Split", product(g, norm(x, own["norm_3"]), own["w_1"]), outputs=[f"signal{layer}", f"gate{layer}"], axis=2)
        x = g.op("Add", x, product(g, g.op("Mul", signal, g.op("FastGelu", gate, domain="com.microsoft")), own["w_2"]))
    logits = product(g, norm(x, tensors["transformer.norm.weight"]), tensors["classifier.weight"])
    g.op("Add", logits, tensors["classifier.bias"], outputs=["output"])
    g.save(path, [floats("input", 1, positions, embedding.shape[1])], [floats("output", 1, positions, len(tensors["classifier.bias"]))])


def decoder(tensors, shape, path):
    g = Graph()

    def conv(x, prefix, index, dilation=1, stride=None):
        if index > 0:
            alpha = tensors[f"{prefix}.{index - 1}.alpha"]
            x = g.op("Add", x, g.op("Mul", g.op("Mul", *[g.op("Sin", g.op("Mul", x, alpha))] * 2), 1 / (alpha + np.float32(1e-9))))
        weight, bias = (tensors[f"{prefix}.{index}.{part}"] for part in ("weight", "bias"))
        if stride:
            return g.op("ConvTranspose", x, weight, bias, strides=[stride], pads=[stride // 2] * 2)
        return g.op("Conv", x, weight, bias, dilations=[dilation], pads=[dilation * (weight.shape[2] // 2)] * 2)

    def branch(x, prefix):
        for unit, dilation in enumerate([1, 3, 5]):
            x = g.op("Add", x, conv(conv(x, f"{prefix}.{unit}.layer", 1, dilation), f"{prefix}.{unit}.layer", 3))
        return x

    x = conv("input", "decoder.model", 0)
    for stage, stride in enumerate(DECODER_RATES, 1):
        x = conv(x, f"decoder.model.{stage}.block", 1, stride=stride)
        x = g.op("Mean", *[branch(x, f"decoder.model.{stage}.block.2.mrf_blocks.{index}.block") for index in range(3)])
    g.op("Tanh", conv(x, "decoder.model", 8), outputs=["output"])
    g.save(path, [floats("input", *shape)], [floats("output", 1, 1, "samples")])


def mini(source, out):
    header, tensors = read_model(source)
    for network, positions in [("rhythm", 13), ("sound", 6)]:
        own = {name.removeprefix(f"{network}."): value for name, value in tensors.items()}
        for style in ("fused", "plain"):
            transformer(own, header["config"][network], positions, out / f"{network}-{style}.onnx", is_fused=style == "fused")


def wham(source, out):
    codec, _ = read_checkpoint(source / "codec.pth")

    def vectors(row, seconds):
        """Those of `Tokens::pattern`, as [frames, 8]."""
        tokens = (row * 131 + np.arange(int(np.ceil(seconds * 44100 / 768))) * 17) % 1024
        return codec[f"quantizer.quantizers.{row}.codebook.weight"][tokens]

    def contribution(row):
        weight, bias = (codec[f"quantizer.quantizers.{row}.out_proj.{part}"] for part in ("weight", "bias"))
        return (vectors(row, 0.5) @ weight[..., 0].T + bias).T

    latent = sum(map(contribution, range(14)))[None]
    latent.tofile(out / "decode.bin")
    decoder(codec, latent.shape, out / "decode.onnx")

    tensors, settings = read_checkpoint(source / "coarse.pth")
    rows, size = settings["n_codebooks"], dict(width=settings["embedding_dim"], heads=settings["n_heads"], layers=settings["n_layers"])
    order = np.arange(1024 * rows).reshape(1024, rows).T.ravel()
    tensors["classifier.weight"] = tensors["classifier.layers.0.weight"][order, :, 0]
    tensors["classifier.bias"] = tensors["classifier.layers.0.bias"][order]
    known = np.concatenate([vectors(row, 2) for row in range(rows)], 1)
    known.tofile(out / "coarse.bin")
    for product in (dynamic_int8, block_int8):
        transformer(tensors, size, len(known), out / f"coarse-{product.__name__}.onnx", product)


if __name__ == "__main__":
    source, out = map(pathlib.Path, sys.argv[1:])
    (wham if source.is_dir() else mini)(source, out)
