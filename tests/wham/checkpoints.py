"""Writes WhAM checkpoints with random weights, by default of the full published size (3.1 GB).

    python3 tests/wham/checkpoints.py FOLDER [--width 1280 --heads 20 --layers 20 16 ...]

It needs only the standard library, and shares no code with the reader that it tests.
"""

import argparse
import array
import functools
import math
import pathlib
import random
import struct
import zipfile

ENCODER_RATES = [2, 6, 8, 8]
DECODER_RATES = [6, 4, 4, 2, 2, 2]
CODEBOOKS, TOKENS, LATENT, RANK = 14, 1024, 8, 8

# Drawing 760 million values would take Python minutes, so tensors are cut from pools. The length
# is prime, so that rows do not repeat.
POOL = 200_003


@functools.cache
def pool(mean, deviation):
    draw = random.Random(f"{mean} {deviation}")
    return array.array("f", (draw.gauss(mean, deviation) for _ in range(POOL))).tobytes() * 2


def normed(name, shape, outputs, gain):
    """A convolution under weight norm. A tensor is a name, a shape, a mean and a deviation."""
    yield f"{name}.bias", [outputs], 0, 0.02
    yield f"{name}.weight_g", [shape[0], 1, 1], gain, gain / 10
    yield f"{name}.weight_v", shape, 0, 1


def conv(prefix, index, inputs, outputs, taps, gain=0.7, transposed=False):
    """Layer `index`, after the snake that is numbered before it."""
    if index > 0:
        yield f"{prefix}.{index - 1}.alpha", [1, inputs, 1], 1, 0.2
    shape = [inputs, outputs, taps] if transposed else [outputs, inputs, taps]
    yield from normed(f"{prefix}.{index}", shape, outputs, gain)


def unit(prefix, channels, first_taps, second_taps):
    yield from conv(prefix, 1, channels, channels, first_taps)
    yield from conv(prefix, 3, channels, channels, second_taps, gain=0.2)


def codec(encoder_dim, decoder_dim):
    channels = encoder_dim
    yield from conv("encoder.block", 0, 1, channels, 7, gain=4)
    for stage, stride in enumerate(ENCODER_RATES, 1):
        for index in range(3):
            yield from unit(f"encoder.block.{stage}.block.{index}.block", channels, 7, 1)
        yield from conv(f"encoder.block.{stage}.block", 4, channels, 2 * channels, 2 * stride)
        channels *= 2
    yield from conv("encoder.block", 6, channels, channels, 3)
    for row in range(CODEBOOKS):
        prefix = f"quantizer.quantizers.{row}"
        yield from normed(f"{prefix}.in_proj", [LATENT, channels, 1], LATENT, 0.7)
        yield from normed(f"{prefix}.out_proj", [channels, LATENT, 1], channels, 0.2)
        yield f"{prefix}.codebook.weight", [TOKENS, LATENT], 0, 1
    yield from conv("decoder.model", 0, channels, decoder_dim, 7)
    channels = decoder_dim
    for stage, stride in enumerate(DECODER_RATES, 1):
        prefix = f"decoder.model.{stage}.block"
        yield from conv(prefix, 1, channels, channels // 2, 2 * stride, transposed=True)
        channels //= 2
        for branch, taps in enumerate([3, 7, 11]):
            for index in range(3):
                name = f"{prefix}.2.mrf_blocks.{branch}.block.{index}.layer"
                yield from unit(name, channels, taps, taps)
    yield from conv("decoder.model", 8, channels, 1, 7)


def transformer(rows, conditioning, width, heads, layers):
    yield "embedding.special.MASK", [rows, LATENT], 0, 1
    yield "embedding.out_proj.weight", [width, rows * LATENT, 1], 0, (rows * LATENT) ** -0.5
    yield "embedding.out_proj.bias", [width], 0, 0.02
    yield "transformer.layers.0.self_attn.relative_attention_bias.weight", [32, heads], 0, 1
    matrices = [(f"self_attn.{name}", width, width) for name in ["w_qs", "w_ks", "w_vs", "fc"]]
    matrices += [("feed_forward.w_1", 4 * width, width), ("feed_forward.w_2", width, 2 * width)]
    for layer in range(layers):
        prefix = f"transformer.layers.{layer}"
        yield f"{prefix}.norm_1.weight", [width], 1, 0.2
        yield f"{prefix}.norm_3.weight", [width], 1, 0.2
        for name, outputs, inputs in matrices:
            yield f"{prefix}.{name}.weight", [outputs, inputs], 0, 0.6 * inputs**-0.5
            if name != "self_attn.w_ks":
                yield f"{prefix}.{name}.lora_A", [RANK, inputs], 0, 0.6 * inputs**-0.5
                yield f"{prefix}.{name}.lora_B", [outputs, RANK], 0, 1
    yield "transformer.norm.weight", [width], 1, 0.2
    outputs = TOKENS * (rows - conditioning)
    yield from normed("classifier.layers.0", [outputs, width, 1], outputs, 2)


def pickled(value):
    """Protocol 2, as `torch.save` writes it. Bytes are taken to be pickled already."""
    if isinstance(value, bytes):
        return value
    if isinstance(value, bool):
        return b"\x88" if value else b"\x89"
    if isinstance(value, int):
        return b"J" + struct.pack("<i", value)
    if isinstance(value, str):
        return b"X" + struct.pack("<I", len(value)) + value.encode()
    if isinstance(value, dict):
        return b"}(" + b"".join(pickled(part) for item in value.items() for part in item) + b"u"
    items = b"".join(map(pickled, value))
    return b"(" + items + b"t" if isinstance(value, tuple) else b"](" + items + b"e"


def tensor(key, shape):
    storage = pickled(("storage", b"ctorch\nFloatStorage\n", key, "cuda:0", math.prod(shape)))
    strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    hooks = b"ccollections\nOrderedDict\n)R"
    arguments = pickled((storage + b"Q", 0, tuple(shape), strides, False, hooks))
    return b"ctorch._utils\n_rebuild_tensor_v2\n" + arguments + b"R"


def write(path, kwargs, tensors):
    tensors, draw = list(tensors), random.Random(path.name)
    state = {name: tensor(str(key), shape) for key, (name, shape, *_) in enumerate(tensors)}
    index = pickled({"state_dict": state, "metadata": {"kwargs": kwargs}})
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("weights/data.pkl", b"\x80\x02" + index + b".")
        for key, (_, shape, mean, deviation) in enumerate(tensors):
            start, count = 4 * draw.randrange(POOL), math.prod(shape)
            turn = pool(mean, deviation)[start : start + 4 * POOL]
            archive.writestr(f"weights/data/{key}", (turn * (count // POOL + 1))[: 4 * count])
        archive.writestr("weights/version", "3\n")
    parameters = sum(math.prod(shape) for _, shape, *_ in tensors)
    print(f"{path.name}: {len(tensors)} tensors, {parameters} parameters")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("--encoder-dim", type=int, default=64)
    parser.add_argument("--decoder-dim", type=int, default=1536)
    parser.add_argument("--width", type=int, default=1280)
    parser.add_argument("--heads", type=int, default=20)
    parser.add_argument("--layers", type=int, nargs=2, default=[20, 16], metavar=("COARSE", "C2F"))
    sizes = parser.parse_args()
    sizes.folder.mkdir(parents=True, exist_ok=True)

    kwargs = dict(sample_rate=44100, encoder_dim=sizes.encoder_dim, encoder_rates=ENCODER_RATES)
    kwargs |= dict(decoder_dim=sizes.decoder_dim, decoder_rates=DECODER_RATES)
    kwargs |= dict(n_codebooks=CODEBOOKS, codebook_size=TOKENS, codebook_dim=LATENT)
    write(sizes.folder / "codec.pth", kwargs, codec(sizes.encoder_dim, sizes.decoder_dim))
    stages = [("coarse", 4, 0), ("c2f", CODEBOOKS, 4)]
    for (name, rows, conditioning), layers in zip(stages, sizes.layers):
        kwargs = dict(n_codebooks=rows, n_conditioning_codebooks=conditioning, n_layers=layers)
        kwargs |= dict(embedding_dim=sizes.width, n_heads=sizes.heads, vocab_size=TOKENS)
        kwargs |= dict(latent_dim=LATENT, flash_attn=False, r_cond_dim=0, noise_mode="mask")
        tensors = transformer(rows, conditioning, sizes.width, sizes.heads, layers)
        write(sizes.folder / f"{name}.pth", kwargs, tensors)


if __name__ == "__main__":
    main()
