import csv
from pathlib import Path

DATA = Path(__file__).with_name("data")


def load():
    stock = {}
    for name in ("stock.csv", "corrections.csv"):
        with open(DATA / name, newline="") as file:
            stock.update((row["name"], int(row["quantity"])) for row in csv.DictReader(file))
    return stock


def total(stock):
    return sum(stock.values())


def missing(stock):
    return low(stock, 1)


def low(stock, below):
    return sorted(name for name, quantity in stock.items() if quantity < below)


def largest(stock):
    return max(stock, key=stock.get, default=None)


def line(stock, name):
    return f"{name} x{stock[name]}"
