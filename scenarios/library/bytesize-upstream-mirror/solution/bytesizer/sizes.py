from decimal import Decimal

UNITS = {"B": 1, "kB": 10**3, "MB": 10**6, "GB": 10**9}
UNITS.update(KiB=2**10, MiB=2**20, GiB=2**30)


def parse_size(text):
    number, unit = text.split()
    return int(Decimal(number) * UNITS[unit])
