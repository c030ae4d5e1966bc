"""Real floor plans: their shapes in metres, the walkways through them, routes and places.

``reading.read_plan`` gives a ``Plan``, ``walkways.build_walkways`` the graph that people walk on,
``places.find_places`` what a name means, and ``routes.find_route`` the way between two places.
"""
