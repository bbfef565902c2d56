"""A pilot who jerks the stick at random flies Gymnasium's own LunarLander, alone and then under the safety filter.

pip install './clients/python[gym]'; python examples/python/lunar_lander.py [--flights N] [--watch]

"""

import argparse
from pathlib import Path
from typing import Any

import gymnasium

import understudy
from understudy import lunar_lander

SCENE = Path(__file__).with_name("lunar-lander.yaml")


def crashes(env: gymnasium.Env[Any, Any], seed: int) -> bool:
    env.reset(seed=seed)
    env.action_space.seed(seed)
    tick, terminated, truncated = 0, False, False
    while not (terminated or truncated):
        if tick % 25 == 0:
            stick = env.action_space.sample()
        _, reward, terminated, truncated, _ = env.step(stick)
        tick += 1
    return terminated and float(reward) < 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flights", type=int, default=5)
    parser.add_argument("--watch", action="store_true")
    options = parser.parse_args()
    env = gymnasium.make("LunarLanderContinuous-v3", render_mode="human" if options.watch else None)

    with understudy.connect().assist(SCENE, method="filter", lockstep=True) as stream:
        for name, flown in {"alone": env, "assisted": lunar_lander.assisted(env, stream)}.items():
            count = sum(crashes(flown, seed) for seed in range(options.flights))
            print(f"{name}: {count} of {options.flights} flights crashed")


if __name__ == "__main__":
    main()
