"""Real floor plans: their shapes in metres, the walkways through them, routes and places.

``reading.read_plan`` gives a ``Plan``, ``walkways.build_walkways`` the graph that people walk on,
and ``site.PlanMap`` the world that directions are given in.
"""
