"""A small instruction-tuned model from Hugging Face as the instruction giver.

pip install '.[neural]' transformers
python examples/language_model.py [MODEL] [EPISODES]
"""

import sys
from functools import cache
from statistics import fmean

import gymnasium as gym
from transformers import pipeline

import jointnlg  # noqa: F401  (registers the environment)

TASK = "You guide someone through a building. Tell them the start of their route in one sentence."
SHOWN = [
    ("Route: left, 3 forward, right, 1 forward.", "Turn left, walk 3 steps, then turn right."),
    ("Route: 2 forward (through 1 doorway), left, 4 forward.", "Walk 2 steps, then turn left."),
    ("Route: around, 5 forward.", "Turn around and walk 5 steps."),
]


def main(model: str = "HuggingFaceTB/SmolLM2-135M-Instruct", episodes: str = "20") -> None:
    speak = pipeline("text-generation", model, dtype="float32")  # the quickest on a CPU
    chat = [{"role": "system", "content": TASK}]
    for route, words in SHOWN:
        chat += [{"role": "user", "content": route}, {"role": "assistant", "content": words}]

    @cache
    def instruct(route: str) -> str:
        asked = [*chat, {"role": "user", "content": route}]
        (answer,) = speak(asked, max_new_tokens=24, do_sample=False)
        return answer["generated_text"][-1]["content"]

    env, scores = gym.make("jointnlg/FreeText-v0"), []
    for episode in range(int(episodes)):
        observation, info = env.reset(seed=0, options={"split": "test", "episode": episode})
        total = 0.0
        while "is_success" not in info:
            route = next(line for line in observation.splitlines() if line.startswith("Route"))
            observation, reward, _, _, info = env.step(words := instruct(route))
            total += reward
            print(f"{words!r}: {info['reaction']}", file=sys.stderr)
        scores.append((info["is_success"], info["turns"], total))
    success, turns, reward = map(fmean, zip(*scores, strict=True))
    print(f"success {success:.0%}, turns {turns:.2f}, reward {reward:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
