"""The follower's memory of where it has walked, by which it finds its way back."""

from jointnlg.world.grid import Cell, Pose, World


class Trail:
    """Makes moves and remembers them. It finds ways only over steps that it has taken or seen."""

    def __init__(self, world: World, pose: Pose) -> None:
        self.world, self.pose = world, pose
        self.trodden = {pose.cell}
        self.retraced = 0  # steps onto cells where it had been before
        self.moves = ""  # made, and not yet reported
        self._links: dict[Cell, dict[Cell, None]] = {}  # the neighbours of each cell, as met

    def see(self, pose: Pose, moves: str) -> list[Cell]:
        """Take note of the steps of a way that is in sight, and return its cells."""
        cells = []
        for move in moves:
            before, pose = pose, self.world.walk(pose, move)
            if pose.cell != before.cell:
                cells.append(pose.cell)
                self._links.setdefault(before.cell, {})[pose.cell] = None
                if self.world.step_to(pose, before.cell):  # as it does not from an escalator
                    self._links.setdefault(pose.cell, {})[before.cell] = None
        return cells

    def make(self, moves: str) -> None:
        for cell in self.see(self.pose, moves):
            self.retraced += cell in self.trodden
            self.trodden.add(cell)
        self.pose, self.moves = self.world.walk(self.pose, moves), self.moves + moves

    def go_to(self, goal: Cell, heading: int | None = None) -> bool:
        """Walk a shortest known way to a cell and face a heading. Tell whether there was one."""
        came, queue = {self.pose.cell: self.pose.cell}, [self.pose.cell]
        for cell in queue:
            if goal in came:
                break
            fresh = [after for after in self._links.get(cell, ()) if after not in came]
            came |= dict.fromkeys(fresh, cell)
            queue += fresh
        if goal not in came:
            return False
        way = [goal]
        while way[-1] != self.pose.cell:
            way.append(came[way[-1]])
        for cell in reversed(way[:-1]):
            self.retraced += cell in self.trodden
            self.trodden.add(cell)
            step = self.world.step_to(self.pose, cell) or ""
            self.pose, self.moves = self.world.walk(self.pose, step), self.moves + step
        if heading is not None and heading != self.pose.heading:
            self.make(self.world.turn_to(self.pose, heading))
        return True
