def delays(attempts, base=1, cap=30):
    """Seconds to wait after each failed attempt."""
    return [min(cap, base * 2**attempt) for attempt in range(attempts)]
