def to_csv(rows):
    return "".join(",".join(str(cell) for cell in row) + "\n" for row in rows)
