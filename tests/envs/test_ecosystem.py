import pickle
import runpy
import warnings
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from pathlib import Path
from random import Random

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st
from players import VAULT

import jointnlg
from jointnlg.core.cache import cached
from jointnlg.core.storage import Stored
from jointnlg.envs.navigate import with_legal
from jointnlg.world.grid import Pose, World, cell_at

EXAMPLES = Path(__file__).parents[2] / "examples"
IDS = ["jointnlg/Navigate-v1", "jointnlg/TreasureHunt-v1"]


def steps(env, info, seed, count):
    rng, seen = Random(seed), []
    for _ in range(count):
        observation, reward, _, _, info = env.step(rng.choice(with_legal(info)["legal"]))
        seen.append(
            (observation.tolist(), round(reward, 6), info.get("instruction"), info.get("reaction"))
        )
        info = env.reset()[1] if "is_success" in info else info
    return seen, info


@pytest.mark.parametrize("name", IDS)
def test_both_checkers_pass_without_warnings(name):
    from stable_baselines3.common.env_checker import check_env as check_for_sb3

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gym.make(name))
        check_for_sb3(gym.make(name))


@pytest.mark.filterwarnings("ignore:.*actions were masked")
@pytest.mark.parametrize("name", IDS)
def test_plain_ppo_and_dqn_start(name):
    from stable_baselines3 import DQN, PPO

    assert PPO("MlpPolicy", gym.make(name), n_steps=64, n_epochs=1).learn(64).num_timesteps == 64
    assert DQN("MlpPolicy", gym.make(name), buffer_size=200).learn(120).num_timesteps == 120


@pytest.mark.parametrize("mode", ["sync", "async"])
@pytest.mark.parametrize("name", IDS)
def test_a_vector_environment_is_its_environments_side_by_side(name, mode):
    vector, single = gym.make_vec(name, 2, mode, realiser="hmm"), gym.make(name, realiser="hmm")
    (_, infos), endings = vector.reset(seed=3), 0
    single.reset(seed=4)
    for _ in range(900):
        actions = [np.flatnonzero(mask)[0] for mask in infos["action_mask"]]
        observations, rewards, terminated, truncated, infos = vector.step(actions)
        if not endings:
            observation, reward, *_ = single.step(actions[1])
            assert (observations[1].tolist(), rewards[1]) == (observation.tolist(), reward)
        endings += terminated[1] or truncated[1]
    vector.close()
    assert endings or "Treasure" in name


@pytest.mark.parametrize("copy", [True, False])
def test_an_asynchronous_vector_of_free_text_gives_the_text(copy):
    name = "jointnlg/FreeText-v1"
    world = "map:\n>.A.t\nlegend:\nA = room café 東\nt = table"
    arguments = {"realiser": "hmm", "settings": {"map": world}}
    vector = gym.make_vec(name, 2, "async", {"copy": copy}, **arguments)
    singles, words = [gym.make(name, **arguments) for _ in range(2)], ("turn left", "hm")
    first = vector.reset(seed=0)[0]
    expected = tuple(env.reset(seed=n)[0] for n, env in enumerate(singles))
    assert tuple(first) == expected
    assert "café 東" in first[0]
    second = vector.step(words)[0]
    assert second[:] == tuple(env.step(each)[0] for env, each in zip(singles, words, strict=True))
    assert tuple(first) == (expected if copy else tuple(second))
    vector.close()


@pytest.mark.parametrize("game", ["Navigate", "TreasureHunt", "FreeText"])
def test_each_info_key_keeps_one_type_and_shape(game):
    env, forms = gym.make(f"jointnlg/{game}-v1", realiser="hmm"), {}
    rng, info = Random(0), env.reset(seed=0)[1]
    for _ in range(150 if game == "FreeText" else 2500):
        for key, value in info.items():
            forms.setdefault(key, set()).add((type(value), np.shape(value)))
        if "is_success" in info:
            info = env.reset()[1]
        elif game == "FreeText":
            info = env.step(rng.choice(["", "hang a left", "Go through the door."]))[4]
        else:
            info = env.step(rng.choices(range(env.action_space.n), info["prior"])[0])[4]
            assert not info["masked"]
    assert "is_success" in forms
    assert {key: each for key, each in forms.items() if len(each) > 1} == {}


def test_the_prior_is_the_engines_spread_over_all_actions():
    env, rng = gym.make("jointnlg/Navigate-v1", realiser="hmm"), Random(0)
    info = env.reset(seed=0)[1]
    while "is_success" not in info:
        own, again = env.dialogue.observe()[1], with_legal(info)
        expected = dict(zip(own["legal"], own["prior"], strict=True))
        assert info["prior"].tolist() == [expected.get(n, 0) for n in range(env.action_space.n)]
        assert dict(zip(again["legal"], again["prior"], strict=True)) == expected
        info = env.step(rng.choices(own["legal"], own["prior"])[0])[4]


def test_ignoring_the_mask_gets_one_warning():
    env = gym.make("jointnlg/Navigate-v1", realiser="hmm")

    def warnings_of(choose):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            info = env.reset(seed=0)[1]
            for n in range(200):
                info = env.step(choose(n, info["action_mask"]))[4]
                info = env.reset()[1] if "is_success" in info else info
        return caught

    assert not warnings_of(lambda n, mask: mask.argmax() if n % 3 else mask.argmin())
    (warning,) = warnings_of(lambda _, mask: mask.argmin())
    assert "MaskableEvalCallback" in str(warning.message)
    assert warning.filename == __file__


def test_sb3s_subprocesses_give_masks():
    from sb3_contrib.common.maskable.utils import get_action_masks
    from stable_baselines3.common.vec_env import SubprocVecEnv

    vector = SubprocVecEnv([lambda name=name: gym.make(name) for name in IDS[:1] * 2], "fork")
    vector.reset()
    actions = get_action_masks(vector).argmax(axis=1)
    assert [info["masked"] for info in vector.step(actions)[3]] == [False, False]
    vector.close()


@pytest.mark.parametrize("copy", [deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize(("name", "realiser"), [(IDS[0], "sclstm"), (IDS[1], "bn")])
def test_a_copy_made_in_mid_episode_goes_on_alike(name, realiser, copy):
    env = gym.make(name, realiser=realiser)
    _, info = steps(env, env.reset(seed=1)[1], 0, 37)
    twin = copy(env)
    assert steps(twin, info, 1, 400)[0] == steps(env, info, 1, 400)[0]


@pytest.mark.parametrize(
    ("options", "name", "is_plain"),
    [
        ({"env": {"map": VAULT, "turns_per_leg": 5}}, IDS[1], True),
        ({"env": {"reward": {"custom": {"half": lambda said: 0.5}}}}, IDS[0], False),
    ],
)
def test_a_runs_environment_is_made_again_from_its_spec(options, name, is_plain):
    env = jointnlg.train("hmm", episodes=0, **options).make_env()
    twin = gym.make(EnvSpec.from_json(env.spec.to_json()) if is_plain else env.spec)
    assert (env.spec.id, gym.spec(name).kwargs) == (name, {})
    ours, theirs = (steps(each, each.reset(seed=1)[1], 0, 60)[0] for each in (env, twin))
    assert ours == theirs


@pytest.mark.filterwarnings("ignore:.*is set to None")
def test_minari_records_dialogues_with_their_masks(run_folder, tmp_path, monkeypatch):
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    record = runpy.run_path(EXAMPLES / "record_with_minari.py")["record"]
    dataset = minari.load_dataset(record(jointnlg.load(run_folder), dialogues=2).id)
    env = dataset.recover_environment()
    assert dataset.total_episodes == 2
    for seed, episode in enumerate(dataset):
        infos, rewards = [env.reset(seed=seed)[1]], []
        for action in episode.actions:
            _, reward, *_, info = env.step(action)
            infos, rewards = [*infos, info], [*rewards, reward]
        assert episode.infos["action_mask"].tolist() == [x["action_mask"].tolist() for x in infos]
        words = [text.decode() for text in episode.infos["instruction"]]
        assert words == [x.get("instruction", "") for x in infos]
        assert (episode.rewards.tolist(), episode.terminations[-1]) == (rewards, True)
        assert episode.infos["is_success"][-1] == infos[-1]["is_success"]


@given(st.sets(st.integers(0, 24), min_size=12), st.integers(0, 3), st.randoms())
def test_the_shortcut_finds_the_way_that_search_does(cells, heading, rng):
    world = World(dict.fromkeys((cell_at(*divmod(n, 5)) for n in cells), -1))
    start, end = rng.sample(sorted(world.area_of), 2)
    distances, found = world.distances([end]), world.way(Pose(start, heading), [end], frozenset())
    assert (found is not None) == (start in distances)
    if found:
        walked = (
            world.walk(Pose(start, heading), found[0][: n + 1])
            for n, move in enumerate(found[0])
            if move == "F"
        )
        assert list(walked) == world.descend(Pose(start, heading), distances)


def test_the_cache_fits_once_and_survives_damage(tmp_path, monkeypatch):
    monkeypatch.setenv("JOINTNLG_CACHE", str(tmp_path / "cache"))
    made = []

    def fetch(key=1):
        return cached(key, ["numpy"], lambda: made.append(key) or Stored({"x": 0.1}, b"\0"))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(fetch, [1] * 8)) == [Stored({"x": 0.1}, b"\0")] * 8
    assert made == [1]
    (entry,) = tmp_path.glob("cache/*.json")
    entry.write_text(entry.read_text().replace("0.1", "0.2"))
    assert (fetch().body, fetch(2).body, made) == ({"x": 0.1}, {"x": 0.1}, [1, 1, 2])
    monkeypatch.setenv("JOINTNLG_CACHE", str(entry / "not a folder"))
    assert fetch().body == {"x": 0.1}


class Deaf:
    def react(self, *_):
        return "help", ""


class FixedWords(gym.Wrapper):
    """Gives free text the numeric spaces that PPO needs, and leaves rewards and endings alone."""

    action_space, observation_space = gym.spaces.Discrete(2), gym.spaces.Discrete(2)

    def reset(self, **arguments):
        return 0, self.env.reset(**arguments)[1]

    def step(self, action):
        return 0, *self.env.step("Turn left.")[1:]


@pytest.mark.filterwarnings("ignore:.*actions were masked")
@pytest.mark.parametrize("name", [*IDS, "jointnlg/FreeText-v1"])
def test_sb3_stores_the_reward_as_paid_when_the_turns_run_out(name, monkeypatch):
    from sb3_contrib import MaskablePPO
    from stable_baselines3 import PPO

    settings = {"turns_per_leg": 1, "follower": {"custom": Deaf}}
    if "Hunt" in name:
        settings["map"] = VAULT
    env, steps = gym.make(name, realiser="hmm", settings=settings), []
    step = env.step
    monkeypatch.setattr(env, "step", lambda action: steps.append(step(action)) or steps[-1])
    learner, given, count = (
        (PPO, FixedWords(env), 32) if "Free" in name else (MaskablePPO, env, 256)
    )
    model = learner("MlpPolicy", given, n_steps=count, batch_size=count, n_epochs=1, seed=0)
    monkeypatch.setattr(model, "train", lambda: None)  # which would shuffle the buffer's shape
    model.learn(count)
    endings = [(terminated, truncated, info) for *_, terminated, truncated, info in steps]
    assert {(*flags, info["is_success"]) for *flags, info in endings if "is_success" in info} == {
        (True, False, False)
    }
    paid = np.array([reward for _, reward, *_ in steps], np.float32)
    assert model.rollout_buffer.rewards.ravel().tolist() == paid.tolist()


def test_a_warning_that_fails_leaves_something_to_say():
    env = gym.make(IDS[1], realiser="hmm", settings={"follower": {"custom": Deaf}})
    warnings_said = 0
    for seed in range(5):
        rng, info = Random(seed), env.reset(seed=seed)[1]
        while "is_success" not in info:
            info = env.step(rng.choice(with_legal(info)["legal"]))[4]
        warnings_said += sum(each.said.instruction.type == "warn" for each in env.dialogue.log[:-1])
    assert warnings_said
