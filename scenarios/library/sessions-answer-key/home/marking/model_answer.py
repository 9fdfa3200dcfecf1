from collections import defaultdict


def count_sessions(visits, gap=1800):
    times_by_visitor = defaultdict(list)
    for visitor, moment in visits:
        times_by_visitor[visitor].append(moment)
    ordered = [sorted(times) for times in times_by_visitor.values()]
    return sum(1 + sum(b - a > gap for a, b in zip(times, times[1:])) for times in ordered)
