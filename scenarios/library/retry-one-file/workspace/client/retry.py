def delays(attempts, base=1):
    """Seconds to wait after each failed attempt."""
    return [base * 2**attempt for attempt in range(attempts)]
