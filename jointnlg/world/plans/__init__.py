"""Real floor plans: their shapes in metres, the walkways through them, routes and places.

``reading.read_plan`` gives a ``Plan``, ``walkways.build_walkways`` the graph that people walk on,
and ``site.PlanMap`` the world that directions are given in.

A plan is a graph with moves, and not a space of continuous poses, so that the follower's search,
plug-in followers and the guide work as they do in grids. Real junctions have arms at every angle,
so a heading is in degrees. The price is that nobody can be told to stop in the middle of a hall.
"""
