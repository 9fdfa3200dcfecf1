def count_sessions(visits, gap=1800):
    """Counts the sessions in (visitor, seconds) pairs, which may come in any order.

    A visitor starts a new session after more than `gap` seconds without a visit.
    """
    raise NotImplementedError
