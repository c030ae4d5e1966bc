"""Simple instruction givers in FreeText, in 300 test worlds and in the example's first 20."""

from printing import print_table

from jointnlg.envs.free_text import FreeTextEnv
from jointnlg.evaluation.free_text import baselines, score_giver


def main() -> None:
    env, rows = FreeTextEnv(), []
    for name, giver in baselines(env).items():
        scores = (score_giver(env, giver, episodes) for episodes in (300, 20))
        rows.append(
            [name, *(f"{s:.0%} / {turns:.2f} / {reward:.1f}" for s, turns, reward in scores)]
        )
    print_table("Success / turns / reward", ("Giver", "300 worlds", "The first 20"), rows)


if __name__ == "__main__":
    main()
