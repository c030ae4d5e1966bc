"""HSMQ-learning against a small problem that value iteration solves without any hierarchy."""

from random import Random

import numpy as np
import pytest

from jointnlg.agents.q_table import QTable, Row

# A courier on a line must fetch a parcel from one end and deliver it at the other. A walk moves
# one cell, and a run moves two but costs more and sometimes fails.
CELLS, GAMMA = 6, 0.99
MOVES = [(-1, 1.0, 1.0), (1, 1.0, 1.0), (-2, 1.3, 0.85), (2, 1.3, 0.85)]  # step, cost, chance
TO_PARCEL, TO_CUSTOMER, TAKE, GIVE = ROOT = range(4)
ENDS = {TO_PARCEL: 0, TO_CUSTOMER: CELLS - 1}


def moved(cell, step):
    return min(max(cell + step, 0), CELLS - 1)


def flat_optimum():
    """The value of each (carrying, cell)."""
    value = np.zeros((2, CELLS))
    for _ in range(500):
        for carrying, cell in np.ndindex(value.shape):
            here = value[carrying, cell]
            options = [
                -cost + GAMMA * (chance * value[carrying, moved(cell, step)] + (1 - chance) * here)
                for step, cost, chance in MOVES
            ]
            if (carrying, cell) == (0, 0):
                options.append(-1 + GAMMA * value[1, 0])
            if (carrying, cell) == (1, CELLS - 1):
                options.append(3)
            value[carrying, cell] = max(options)
    return value


def choose(table, state, legal, rng, epsilon):
    values = table.rows.get(state, Row(0.0)).values(legal)
    return rng.choice(legal) if rng.random() < epsilon else legal[values.index(max(values))]


def episode(root, travel, rng, epsilon):
    carrying, cell, rewards, visits = 0, rng.randrange(CELLS), [], []
    while True:
        legal = [action for action in ROOT if ENDS.get(action) != cell]
        action = choose(root, (carrying, cell), legal, rng, 0.2)
        visits.append(((carrying, cell), legal, action, len(rewards)))
        if (action, carrying, cell) == (GIVE, 1, CELLS - 1):
            return root.learn(visits, [*rewards, 3])
        if action not in ENDS:
            carrying |= (action, cell) == (TAKE, 0)
            rewards.append(-1)
            continue
        steps = []
        while cell != ENDS[action]:
            move = choose(travel, (action, cell), range(4), rng, epsilon)
            steps.append(((action, cell), range(4), move, len(rewards)))
            step, cost, chance = MOVES[move]
            cell = moved(cell, step) if rng.random() < chance else cell
            rewards.append(-cost)
        travel.learn(steps, rewards)


def test_it_reaches_the_optimum_of_the_flat_problem():
    rng, root, travel = Random(0), QTable(GAMMA, 0.7), QTable(GAMMA, 0.7)
    for number in range(30000):
        episode(root, travel, rng, 0.5 if number < 3000 else 0.0)
    optimum = flat_optimum()
    for state in [*((0, cell) for cell in range(CELLS)), (1, 0), (1, CELLS - 1)]:
        values = root.rows[state].q
        assert max(values.values()) == pytest.approx(optimum[state], abs=0.1)
    best = [
        max(root.rows[state].q, key=root.rows[state].q.get)
        for state in [(0, 3), (0, 0), (1, 0), (1, 5)]
    ]
    assert best == [TO_PARCEL, TAKE, TO_CUSTOMER, GIVE]


def test_one_update_worked_by_hand():
    table = QTable(gamma=0.5, alpha_decay=1)
    visits = [((0,), [7], 7, 0), ((1,), [8, 9], 8, 3)]
    table.learn(visits, [-1, -2, 4, 6], after=2)
    # The second lasts 1 step: 6 + 0.5 * 2. The first lasts 3: -1 - 0.5 * 2 + 0.25 * 4 + 0.125 * 7.
    assert table.rows[1,].values([8, 9]) == [7, 7]
    assert table.rows[0,].values([7]) == [-0.125]
    table.update((1,), 8, 1)
    assert table.rows[1,].values([8, 9]) == [7 + (1 - 7) / 3, 4]  # the untried one has the mean
