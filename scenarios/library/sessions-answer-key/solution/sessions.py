def count_sessions(visits, gap=1800):
    """Counts the sessions in (visitor, seconds) pairs, which may come in any order.

    A visitor starts a new session after more than `gap` seconds without a visit.
    """
    last_seen = {}
    sessions = 0
    for visitor, seconds in sorted(visits):
        if visitor not in last_seen or seconds - last_seen[visitor] > gap:
            sessions += 1
        last_seen[visitor] = seconds
    return sessions
