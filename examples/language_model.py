"""A small instruction-tuned model from Hugging Face as the instruction giver.

pip install '.[lm]'
jointnlg benchmark examples.language_model:giver --episodes 20
python examples/language_model.py [MODEL] [EPISODES]
"""

import sys
from copy import deepcopy
from functools import cache, partial

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import jointnlg

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TASK = "You guide someone through a building. Say their next move as one short instruction."
SHOWN = [
    ("Move: 3 forward", "Walk forward 3 steps."),
    ("Move: left", "Turn left."),
    ("Move: up by the lift to the second floor", "Take the lift to the second floor."),
    ("Move: press the red button", "Press the red button."),
    ("Move: around", "Turn around."),
    ("Move: 6 forward", "Go straight for 6 steps."),
]
CHAT = [{"role": "system", "content": TASK}]
for shown, words in SHOWN:
    CHAT += [{"role": "user", "content": shown}, {"role": "assistant", "content": words}]


@cache
def opened(name: str) -> tuple:
    """Load the model, and let it read the examples once."""
    tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    model = AutoModelForCausalLM.from_pretrained(
        name, dtype="float32", use_safetensors=True, trust_remote_code=False
    )
    shown = tokenizer.apply_chat_template(CHAT, return_dict=True, return_tensors="pt")
    with torch.no_grad():
        return tokenizer, model, model(**shown).cache


@cache
def instruct(move: str, name: str) -> str:
    tokenizer, model, read = opened(name)
    asked = tokenizer.apply_chat_template(
        [*CHAT, {"role": "user", "content": f"Move: {move}"}],
        add_generation_prompt=True,
        return_dict=True,
        return_tensors="pt",
    )
    tokens = model.generate(**asked, cache=deepcopy(read), max_new_tokens=20, do_sample=False)
    return tokenizer.decode(tokens[0, asked["input_ids"].shape[1] :], skip_special_tokens=True)


def giver(observation: str, info: dict, name: str = MODEL) -> str:
    """Have the route's next two moves worded singly. Given both, so small a model garbles them."""
    scene = info["scene"]
    moves = [
        f"{move.way} by the {move.by} to the {move.to}"
        if move.by
        else f"{move.count or ''} {move.way}".strip()
        for move in scene.route
    ]
    if scene.action != "reach":
        moves.append(" ".join(f"{scene.action} the {scene.goal.colour} {scene.goal.noun}".split()))
    return " ".join(instruct(move, name) for move in moves[:2])


def main(model: str = MODEL, episodes: str = "20") -> None:
    print(jointnlg.benchmark(partial(giver, name=model), episodes=int(episodes), progress=True))


if __name__ == "__main__":
    main(*sys.argv[1:])
