"""Users' own worlds: drawn grids and SAIL's maps."""
