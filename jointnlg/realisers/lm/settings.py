"""Which language model is used, and how it is asked."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field

from jointnlg.core.extras import require
from jointnlg.core.settings import Settings
from jointnlg.core.storage import Stored
from jointnlg.language.grammar import Grammar
from jointnlg.realisers.lm.automaton import AutomatonRealiser, compile_grammar

if TYPE_CHECKING:
    from jointnlg.realisers.lm.model import LanguageModel

PROMPT = (
    "Directions inside the building: Walk down the hall and turn left. Go past the table. "
    "Exit the room and take a right. Wait by the stairs."
)


class LMSettings(Settings):
    kind: Literal["lm"] = "lm"
    model: str = Field(
        "HuggingFaceTB/SmolLM2-135M",
        min_length=1,
        max_length=255,
        description="a hub name or a folder",
    )
    revision: str = Field("main", min_length=1, description="a branch, tag or commit on the hub")
    prompt: str = Field(PROMPT, max_length=2000, description="the text before each instruction")
    memory: int = Field(
        2, ge=1, le=4, description="spoken constituents by which beginnings are told apart"
    )
    device: str = Field("cpu", description="where torch runs the model, such as cuda")

    def located(self, base: Path) -> Self:
        """Return these settings with the model's full path, if it is a folder as seen from here."""
        folder = base / self.model
        return self.changed(model=str(folder.resolve())) if folder.is_dir() else self

    def files(self) -> list[tuple[str, int, int]]:
        """Return the name, size and time of each file of a model that lies in a folder."""
        folder = Path(self.model)
        found = sorted(filter(Path.is_file, folder.iterdir())) if folder.is_dir() else []
        return [(each.name, each.stat().st_size, each.stat().st_mtime_ns) for each in found]

    def load(self) -> "LanguageModel":
        """Open the model, and download it first if need be."""
        require("lm", "a language model", "torch", "transformers")
        from jointnlg.realisers.lm.model import LanguageModel

        return LanguageModel(self.model, self.revision, self.device, self.prompt)

    def score(self, grammar: Grammar) -> Stored:
        """Let the model score the grammar. It takes the place of fitting on a corpus."""
        model = self.load()
        types = compile_grammar(grammar, self.memory, model.log_probabilities)
        return Stored({"commit": model.commit, "types": types})

    def restore(self, stored: Stored, grammar: Grammar) -> AutomatonRealiser:
        return AutomatonRealiser(grammar, stored.body)
