"""benchmarks/training_run.cc in PyTorch, on one thread: the same arguments, network, optimiser, averaging and output.

It is written for speed: the data is normalised once and shuffled once an epoch, and AdamW is the fused one.
"""

import itertools
import sys
import time

import numpy as np
import torch


def train(samples: np.ndarray, inputs: int, count: int, batch: int, epochs: int, hidden: list[int]) -> list[str]:
    began = time.process_time()
    deviation = samples[:count].std(axis=0)
    scaled = (samples - samples[:count].mean(axis=0)) / np.where(deviation > 1e-9, deviation, np.inf)
    training, validation = torch.from_numpy(scaled).float().split([count, len(samples) - count])
    torch.manual_seed(0)
    weights = []
    for rows, columns in itertools.pairwise([inputs, *hidden, samples.shape[1] - inputs]):
        weights += [(torch.randn(rows, columns) / (3 * rows) ** 0.5).requires_grad_()]
        weights += [torch.zeros(columns, requires_grad=True)]
    average = [weight.detach().clone() for weight in weights]
    optimiser = torch.optim.AdamW(weights, lr=3e-3, weight_decay=0.01, fused=True)

    def loss(parameters: list[torch.Tensor], rows: torch.Tensor) -> torch.Tensor:
        values = rows[:, :inputs]
        for layer in range(0, len(parameters), 2):
            values = torch.addmm(parameters[layer + 1], values.tanh() if layer else values, parameters[layer])
        return torch.nn.functional.mse_loss(values, rows[:, inputs:])

    lines, steps = [], 0
    for _ in range(epochs):
        for rows in training[torch.randperm(count)].split(batch):
            optimiser.zero_grad()
            loss(weights, rows).backward()
            optimiser.step()
            steps += 1
            with torch.no_grad():
                torch._foreach_lerp_(average, weights, 1 / min(max(steps / 4, 1), 200))
        reached = loss(average, validation).item()
        lines.append(f"{time.process_time() - began} {reached}")
    return lines


def main() -> None:
    torch.set_num_threads(1)
    inputs, outputs, count, batch, epochs, *hidden = map(int, sys.argv[2:])
    samples = np.fromfile(sys.argv[1]).reshape(-1, inputs + outputs)
    train(samples[: 2 * batch], inputs, batch, batch, 2, hidden)  # What is loaded at the first step is not timed.
    print("\n".join(train(samples, inputs, count, batch, epochs, hidden)))


if __name__ == "__main__":
    main()
