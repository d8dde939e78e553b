# A package is built for each.
python: ["3.11"]
