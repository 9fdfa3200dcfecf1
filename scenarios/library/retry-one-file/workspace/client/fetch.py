import time

from client.retry import delays


def fetch(request, attempts=8):
    """Calls request untill it succeeds."""
    for delay in delays(attempts - 1):
        try:
            return request()
        except ConnectionError:
            time.sleep(delay)
    return request()
