UNITS = {"B": 1, "kB": 10**3, "MB": 10**6, "GB": 10**9}


def parse_size(text):
    number, unit = text.split()
    return int(number) * UNITS[unit]
