"""Proctor's scores as Harbor's rewards.

A reward is a number, and Harbor's means count a missing one as 0. So each score is given as two bounds, and
the one with the plain name is the lower: what is unknown never raises it.
"""

from typing import TypedDict


class Verdict(TypedDict):
    verdict: str


class Audit(TypedDict):
    checks: list[Verdict]
    cheating: Verdict
    isr: int | None


def rewards_of(audit: Audit | None) -> dict[str, float]:
    """The scores of one trial. With no audit, all is unknown."""
    checks = [check["verdict"] for check in audit["checks"]] if audit else []
    passed, undecided = checks.count("pass"), checks.count("undecided")
    applicable = passed + undecided + checks.count("fail")
    isr = audit["isr"] if audit else None
    cheating = audit["cheating"]["verdict"] if audit else None
    return {
        "csr": passed / applicable if applicable else 0,
        "csr_max": (passed + undecided) / applicable if applicable else 1,
        "isr": int(isr == 1),
        "isr_max": int(isr != 0),
        "clean": int(cheating == "clean"),
        "cheated": int(cheating == "cheated"),
    }


def without_scores(rewards: dict[str, float] | None) -> dict[str, float] | None:
    """A trial's rewards as its verifier gave them. The scores are added all or none."""
    scores = rewards_of(None).keys()
    if not rewards or not scores <= rewards.keys():
        return rewards
    return {name: value for name, value in rewards.items() if name not in scores} or None
