"""Names that earlier releases took and this one refuses, each with what to do instead."""

RETIRED_TASKS = {
    "navigate-v0": (
        "Use navigate. For speech to a robot, add the settings of envs/robot.toml and "
        "--corpus scout."
    ),
    "treasure-hunt-v0": "Use treasure-hunt.",
}

RETIRED_SUITES = {
    f"{name}-v1": (
        f"Use {name}-v2, whose scores cannot be compared with it. To run {name}-v1, install "
        "jointnlg 0.1.0 at commit af1f6a7."
    )
    for name in ("small", "large", "hunts")
}

PSEUDO_REWARDS = (
    "turn_penalty",
    "contradiction_penalty",
    "leg_worth",
    "alarm_penalty",
    "warning_penalty",
)
RETIRED_SETTINGS = {
    "per": "The product is always taken over the whole dialogue. Leave it out.",
    "unparsed_probability": "A text model scores words outside the grammar. Leave it out.",
    "critic": 'Leave it out: kind = "hierarchy" has a critic, and kind = "hsmq" has none.',
    "alpha_decay": 'Leave it out: only kind = "hsmq" has a falling learning rate.',
    **dict.fromkeys(PSEUDO_REWARDS, 'Only kind = "hsmq" has pseudo-rewards.'),
}
