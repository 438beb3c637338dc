"""Seconds a step of the default prover's training in PyTorch, on one thread, to set beside

    RAYON_NUM_THREADS=1 spyhop train rows --max 999999 --steps 100 -o OUT

It has the same network, optimisers and number of rows, on random tokens and in one batch. Its rows
are 19 tokens long, which is the mean of what that command draws.
"""

import time

import torch
import torch.nn.functional as F

LAYERS, HEADS, WIDTH, ROWS, ROW, STEPS = 4, 5, 80, 256, 19, 30
torch.set_num_threads(1)


def weight(*shape):
    return (torch.randn(shape) * shape[-1] ** -0.5).requires_grad_()


shapes = [(3 * WIDTH, WIDTH), (WIDTH, WIDTH), (4 * WIDTH, WIDTH), (WIDTH, 4 * WIDTH)]
blocks = [[weight(*shape) for shape in shapes] for _ in range(LAYERS)]
others = [weight(100, WIDTH), weight(ROW, WIDTH), weight(LAYERS, HEADS, ROW, 3 * ROW), weight(2 * LAYERS + 1, WIDTH), weight(100, WIDTH)]
embedding, places, biases, gains, head = others
optimisers = [torch.optim.Muon([matrix for block in blocks for matrix in block]), torch.optim.Adam(others, fused=True)]


def step():
    tokens = torch.randint(100, (ROWS, ROW))
    x = F.embedding(tokens, embedding) + places
    for layer, (qkv, merge, up, down) in enumerate(blocks):
        parts = F.linear(F.rms_norm(x, [WIDTH], gains[2 * layer]), qkv).view(ROWS, ROW, 3, HEADS, -1)
        q, k, v = parts.permute(2, 0, 3, 1, 4)
        k, v = (torch.cat([own.roll(2, 0), own.roll(1, 0), own], 2) for own in (k, v))
        mixed = F.scaled_dot_product_attention(q, k, v, biases[layer])
        x = x + F.linear(mixed.transpose(1, 2).flatten(2), merge)
        x = x + F.linear(F.relu(F.linear(F.rms_norm(x, [WIDTH], gains[2 * layer + 1]), up)).square(), down)
    F.cross_entropy(F.linear(F.rms_norm(x, [WIDTH], gains[-1]), head).flatten(0, 1), tokens.flatten()).backward()
    for optimiser in optimisers:
        optimiser.step()
        optimiser.zero_grad()


step()
start = time.perf_counter()
for _ in range(STEPS):
    step()
print(f"PyTorch {torch.__version__}: {(time.perf_counter() - start) / STEPS:.3f} s a step")
