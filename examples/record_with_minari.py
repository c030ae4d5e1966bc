"""Records a run's dialogues, with their action masks, as a Minari dataset for offline learning.

pip install "minari[create,hdf5]"
python examples/record_with_minari.py RUN
"""

import sys

import minari

import jointnlg


class SameKeys(minari.StepDataCallback):
    """Minari needs the same keys at every step, and `info` has some only when they apply."""

    def __call__(self, env, obs, info, **step):
        kept = {
            "action_mask": info["action_mask"],
            "instruction": info.get("instruction", ""),
            "reaction": info.get("reaction", ""),
            "is_success": info.get("is_success", False),
        }
        return super().__call__(env, obs, kept, **step)


def record(run, name="jointnlg/dialogues-v0", dialogues=20):
    """Return a new dataset.

    In an episode, `infos["action_mask"][n]` is the mask of action n. Texts come back as bytes.
    """
    env = minari.DataCollector(run.make_env(), SameKeys, record_infos=True)
    for seed in range(dialogues):
        observation, info = env.reset(seed=seed)
        while "is_success" not in info:  # The loop gets the environment's own `info`.
            observation, *_, info = env.step(run.act(observation, info))
    dataset = env.create_dataset(
        name,
        algorithm_name="jointnlg",
        description="A trained policy guides simulated followers through buildings.",
    )
    env.close()
    return dataset


if __name__ == "__main__":
    dataset = record(jointnlg.load(sys.argv[1]))
    print(f"{dataset.id} has {dataset.total_episodes} dialogues and {dataset.total_steps} steps.")
