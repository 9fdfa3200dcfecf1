import csv
from pathlib import Path

DATA = Path(__file__).with_name("data")


def load():
    stock = {}
    for name in ("stock.csv", "corrections.csv"):
        with open(DATA / name, newline="") as file:
            stock.update((row["name"], int(row["quantity"])) for row in csv.DictReader(file))
    return stock
