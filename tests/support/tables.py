"""Reading and changing the wide CSV files and suspect lists of the tests."""

import csv

LABEL, METER = "label", "meter_id"


def read_rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0].keys())
        writer.writeheader()
        writer.writerows(rows)
    return path


def probabilities(path):
    """Of the meters that had enough readings."""
    return {row[METER]: float(row["probability"]) for row in read_rows(path) if row["probability"]}


def labels_and_scores(rows, suspects, meter=METER, label=LABEL):
    scores = probabilities(suspects)
    scored = [row for row in rows if row[meter] in scores]
    return [int(row[label]) for row in scored], [scores[row[meter]] for row in scored]
