"""What a building is: grids, floor plans, and how a person sees either."""

from jointnlg.world import grid_survey  # noqa: F401  (which registers the survey of grids)
