"""A run is a trained agent with its fitted models. This is its interface for programs."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from jointnlg.agents.episodes import Episode, Scores, held_out_episodes, score
from jointnlg.agents.learning import make_agent
from jointnlg.agents.protocol import Instructor
from jointnlg.core.arguments import FilePath, checked
from jointnlg.core.errors import SettingsError
from jointnlg.core.outputs import check_output
from jointnlg.core.settings import Source
from jointnlg.core.storage import claim_empty, write_atomically
from jointnlg.corpora.loading import load_tables
from jointnlg.dialogue.settings import HUNT, NAVIGATE, EnvSettings, env_settings
from jointnlg.dialogue.simulation import Simulation
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.evaluation.naturalness import Naturalness, report
from jointnlg.evaluation.samples import sample_of_dialogues
from jointnlg.evaluation.unaided import with_unaided
from jointnlg.follower.reactions import fit_reactions
from jointnlg.render.text import draw_map, draw_turns, turns_of
from jointnlg.runs import transcripts
from jointnlg.runs.acting import Actor
from jointnlg.runs.directions import ROUTE, Directions, directions
from jointnlg.runs.explaining import Decision, decisions
from jointnlg.runs.folders import read_run, write_run
from jointnlg.runs.guide import GridGuide, Guide
from jointnlg.runs.record import RunParts
from jointnlg.runs.specs import spec_of
from jointnlg.runs.trips import Giver, trip_between
from jointnlg.tasks.hunt import new_game
from jointnlg.world.map_file import MapFile
from jointnlg.world.reading import read_map_file, world_text


class Run:
    """A trained agent with all that it needs. ``train`` and ``load`` make one."""

    def __init__(self, parts: RunParts, folder: Path | None = None) -> None:
        self._parts, self._folder = parts, folder
        self._givers: dict[str, Giver] = {}

    @checked
    def evaluate(
        self,
        episodes: int = 500,
        seed: int = 0,
        env: Source | EnvSettings | None = None,
        *,
        dialogues: FilePath | None = None,
        replace: bool = False,
        encoding: str | None = None,
    ) -> Scores:
        """Score the agent in worlds that no training run meets.

        Args:
            episodes: How many dialogues to play, each in a world of its own.
            seed: The same seed gives the same worlds and dialogues.
            env: Other settings or a world file, in place of the run's own.
            dialogues: A file to write, with a JSON line for each dialogue.
            replace: Whether ``dialogues`` may replace a file that is not an earlier output.
            encoding: The encoding of text files that are not Unicode, in place of a guess.

        Returns:
            The means of success, turns, satisfaction and more, and the share who arrive unaided.
            ``strangers`` and ``familiar`` have them for each kind of follower.
        """
        check_output(dialogues, transcripts.KIND, replace, [self._folder, env])
        instructor = agent_of(self, None if env is None else settings_of(self, env))
        played: Iterable[Episode] = held_out_episodes(*instructor, episodes, seed)
        if dialogues is not None:
            own = [*instructor.env.simulation.settings.reward.custom]
            played = transcripts.write_dialogues(Path(dialogues), played, own)
        return with_unaided(score(played), *instructor, seed)

    @checked
    def naturalness(
        self,
        episodes: int = 500,
        seed: int = 0,
        corpus: FilePath | None = None,
        *,
        encoding: str | None = None,
    ) -> Naturalness:
        """Measure how far the agent's wording is from that of people whom it was not fitted on.

        Args:
            episodes: How many dialogues to sample the wording from. All are with strangers, since
                the directions of the default corpus were written for strangers.
            seed: The same seed gives the same dialogues and the same samples of them.
            corpus: Another corpus. All its speakers count if the run was fitted on none of them.
            encoding: The encoding of text files that are not Unicode, in place of a guess.

        Returns:
            The KL divergence from the held-out speakers, beside theirs from each other, and the
            AUC of a classifier that tries to tell the agent from them.
        """
        parts = self._parts
        tables = (
            parts.tables
            if corpus is None
            else load_tables(corpus, parts.realiser.grammar, fitting=False)
        )
        played = held_out_episodes(*parts.instructor, episodes, seed, familiar=False)
        said = sample_of_dialogues(played)
        are_others = tables.speakers.keys().isdisjoint(parts.tables.fitting)
        return report(said, tables, parts.realiser.grammar, seed, are_others and bool(corpus))

    @checked
    def demo(self, seed: int = 0, gif: FilePath | None = None, *, replace: bool = False) -> str:
        """Play one dialogue in an unseen world.

        Args:
            seed: It chooses the world and the dialogue.
            gif: A file to write an animation of the dialogue to.
            replace: Whether ``gif`` may replace a file that is not an earlier output.

        Returns:
            The map and the dialogue, as text.
        """
        check_output(gif, "animation", replace, [self._folder])
        (episode,) = held_out_episodes(*self._parts.instructor, 1, seed)
        game = self._parts.env.dialogue.game
        fresh = new_game(game.task, game.turns_per_leg)
        won = "takes the trophy" if game.task.puzzle else "reaches the goal"
        lost = "sets off an alarm" if game.tripped else "has not reached the goal"
        text = (
            f"{draw_map(fresh)}\n\n"
            f"The follower {'knows' if episode.familiar else 'does not know'} the building.\n"
            f"{draw_turns(turns_of(episode.log))}\n"
            f"The follower {won if game.arrived else lost} "
            f"after {game.turns} of {game.limit} turns."
        )
        if gif is not None:
            from jointnlg.render.animation import film

            write_atomically(Path(gif), film(fresh, episode.log))
        return text

    @checked
    def explain(self, seed: int = 0) -> list[Decision]:
        """Show why the hierarchy says what it does, in the dialogue that ``demo`` plays.

        Args:
            seed: It chooses the world and the dialogue.

        Returns:
            Each decision's subtask and state, and its actions with their values and probabilities.
        """
        return decisions(self._parts, seed)

    @checked
    def draw(
        self, out: FilePath, formats: str | Sequence[str] = ("png", "svg"), *, replace: bool = False
    ) -> list[Path]:
        """Draw the hierarchy, and the Bayesian network or the HMM's trellis of each type.

        Args:
            out: The folder to write to.
            formats: Any of "png", "svg" and "pdf".
            replace: Whether a diagram may replace a file that is not an earlier output.

        Returns:
            The files that were written.
        """
        from jointnlg.runs.diagrams import write_diagrams

        kinds = formats.lower().replace(",", " ").split() if isinstance(formats, str) else formats
        return write_diagrams(self._parts, Path(out), kinds, replace)

    def make_env(self) -> NavigateEnv:
        """Make the Gymnasium environment that the run was trained in.

        Returns:
            A new environment, with the run's settings, realiser and follower, and a ``spec``.
        """
        env = NavigateEnv(simulation=self._parts.env.simulation)
        env.spec = spec_of(self._parts)
        return env

    def act(self, observation: Any, info: Mapping[str, Any], *, seed: int | None = None) -> int:
        """Draw the policy's action, in an environment like the one that ``make_env`` gives.

        Args:
            observation: What ``reset`` or ``step`` returned last.
            info: The ``info`` that came with it.
            seed: It restarts the policy's own random stream, which begins as with a seed of 0.

        Returns:
            One of the legal actions.
        """
        return self._actor.act(observation, info, seed)

    @cached_property
    def _actor(self) -> Actor:
        """A copy of the agent, so that evaluating in between does not change its draws."""
        return Actor(agent_of(self, self._parts.settings.env))

    @checked
    def instruct(
        self,
        world: FilePath | MapFile,
        start: str,
        goal: str,
        *,
        familiar: bool = False,
        step_free: bool = False,
        units: str | None = None,
        seed: int | float | str | bytes | None = 0,
        picture: FilePath | None = None,
        geojson: FilePath | None = None,
        replace: bool = False,
        encoding: str | None = None,
    ) -> Directions:
        """Give directions from one place to another in a world of your own.

        Args:
            world: A floor plan, a drawn world or a SAIL map, or what ``load_world`` made of one.
            start: A place's name, number or kind, or ``"x,y"`` in a grid. It may end in a heading,
                as ``"facing east"``.
            goal: A place, likewise. Of several that it can mean, the nearest is taken.
            familiar: Whether the follower knows the rooms by name.
            step_free: Whether to take lifts and ramps, and no stairs or escalators.
            units: ``"metres"`` or ``"feet"``, for the words. The default is the run's own.
            seed: The same seed gives the same wording.
            picture: A PNG file to draw the way in.
            geojson: A file to write the steps to, as a GeoJSON FeatureCollection.
            replace: Whether an output may replace a file that is not an earlier output.
            encoding: The encoding of text files that are not Unicode, in place of a guess.

        Returns:
            The instructions, their steps with lines and manoeuvres, and how to stand at the start.
        """
        check_output(picture, "picture", replace, [self._folder, world])
        check_output(geojson, ROUTE, replace, [self._folder, world])
        trip = trip_between(_walkable(world), start, goal, step_free)
        outputs = (None if each is None else Path(each) for each in (picture, geojson))
        return directions(self._giver(units), trip, familiar, cast(int, seed), *outputs)

    @checked
    def guide(
        self,
        world: FilePath | MapFile,
        goal: str,
        *,
        familiar: bool = False,
        step_free: bool = False,
        units: str | None = None,
        seed: int = 0,
        encoding: str | None = None,
    ) -> Guide:
        """Make a guide that is told each new pose, and answers with the next words.

        Args:
            world: A floor plan, a drawn world or a SAIL map, or what ``load_world`` made of one.
            goal: A place, as for ``instruct``. Of several, the nearest to the first pose is taken.
            familiar: Whether the user knows the rooms by name.
            step_free: Whether to take lifts and ramps, and no stairs or escalators.
            units: ``"metres"`` or ``"feet"``. The default is the run's own.
            seed: The same seed and the same poses give the same words.
            encoding: The encoding of text files that are not Unicode, in place of a guess.

        Returns:
            The guide. Call its ``update`` with the user's first pose, and then with each new one.
        """
        plan = _walkable(world)
        if plan.is_grid:
            return GridGuide(self._giver(units), plan, goal, familiar, step_free, seed)
        from jointnlg.runs.plan_guide import PlanGuide  # whose libraries are slow to import

        return PlanGuide(self._giver(units), plan, goal, familiar, step_free, seed)

    def _giver(self, units: str | None) -> Giver:
        """Return a copy of the agent that speaks in these units. It is made only once."""
        own = self._parts.settings.env
        units = own.units if units is None else units.lower().replace("meters", "metres")
        if units not in self._givers:
            if units not in ("metres", "feet"):
                raise SettingsError(f"units must be 'metres' or 'feet', not {units!r}.")
            settings = own.changed(kind=NAVIGATE, map="", units=units)
            self._givers[units] = Giver(agent_of(self, settings))
        return self._givers[units]

    @checked
    def save(self, folder: FilePath) -> None:
        """Write the run to disk, so that ``load`` can open it.

        Args:
            folder: A new or empty folder.
        """
        with claim_empty(Path(folder)):
            write_run(self._parts.record(), Path(folder))


def _walkable(world: FilePath | MapFile) -> MapFile:
    if isinstance(world, MapFile):
        plan, name = world, "the world"
    else:
        plan, name = read_map_file(world_text(Path(world)), str(world)), str(world)
    if plan.puzzle:
        raise SettingsError(f"{name} is a treasure hunt. Try it with `evaluate --env`.")
    return plan


def settings_of(run: Run, env: Source | EnvSettings | None = None) -> EnvSettings:
    """Return the run's own environment settings, or read the others that a user names."""
    own = run._parts.settings.env
    return own if env is None else env_settings(env, own)


def agent_of(run: Run, settings: EnvSettings | None = None) -> Instructor:
    """Return the run's agent, or a copy of it in an environment with these settings."""
    parts, own = run._parts, run._parts.settings.env
    if settings is None:
        return parts.instructor
    grammar = parts.realiser.grammar
    settings = settings.changed(variables=own.variables)  # which the policy was trained to see
    if settings.kind == HUNT != own.kind:
        raise SettingsError(
            f"this run has learnt to navigate, and not to hunt. Train with --env {HUNT}."
        )
    reactions = parts.env.simulation.reactions
    if settings.follower.features != own.follower.features:
        reactions = fit_reactions(parts.tables, tuple(grammar.types), settings.follower.features)
    other = NavigateEnv(
        simulation=Simulation(settings, grammar, parts.realiser, reactions, parts.tables)
    )
    agent = make_agent(parts.settings.agent, other)
    agent.restore(parts.agent.stored(), partly=settings.kind != own.kind)
    return Instructor(other, agent)


@checked
def load(
    folder: FilePath,
    *,
    allow_import: bool = False,
    plugins: Mapping[str, object] | None = None,
) -> Run:
    """Open a saved run. No code in its folder is run.

    Args:
        folder: A folder that ``train`` or ``Run.save`` wrote.
        allow_import: Whether to import the plug-in modules that the run names, which runs them.
        plugins: Your own ``"realiser"``, ``"agent"`` or ``"follower"``, or a variable or a factor
            under its name, in place of an import.

    Returns:
        The run.
    """
    record = read_run(Path(folder))
    settings = record.settings.with_plugins(plugins or {}, allow_import, record.folder)
    return Run(dataclasses.replace(record, settings=settings).restore(), Path(folder))
