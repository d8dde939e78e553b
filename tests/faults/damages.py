"""Ways to damage one part of an HDF5 file, one cell of a table, or a few bytes of any file."""

import re
from functools import partial

import h5py
import numpy as np

WHOLES = [-1, 0, 1, 2, 255, 2**20, 2**31 - 1, -(2**31), 2**32 + 1, 2**62, 2**63 - 1, -(2**63)]
REALS = [np.nan, np.inf, -np.inf, -1, 0, 1e-40, 1e30, -1e30]
TEXTS = [b"", b"x", b"-1", b"0", b"1", b"2,1", b"2147483647", b"1e30", b"\xff\xfe", b"x" * 5000]
TEXTS += [b"0000-01-01", b"9999-12-31", b"raw+gbdt", b"cnn+df", b"arnn", b"knn"]
# In capitals, a name is not mistaken for a result that is no number.
CELLS = [*TEXTS[:11], b"NaN", b"Inf", b"-1e30", b"1e-40", b"1e300", b'"', b"a\0b", b"9" * 20]
CELLS += [b"9999-12-31", b"1970-01-01", b"2014-02-30", b"2013-12-31", b"2015-01-01 00:00:01"]
TYPES = ["u1", "i1", "i4", "i8", "f4", "f8", ">f8", "S8", "?", "i4,f4", h5py.string_dtype()]
SHAPES = {
    "no rows": lambda array: array[:0],
    "a row fewer": lambda array: array[:-1],
    "a row more": lambda array: np.concatenate([array, array[-1:]]),
    "twice the rows": lambda array: np.concatenate([array, array]),
    "a column fewer": lambda array: array[:, :-1] if array.ndim == 2 else array[:, None],
    "a column more": lambda array: np.column_stack(
        [array, array[:, -1:] if array.ndim == 2 else array]
    ),
    "reversed": lambda array: array[::-1],
    "as one row": lambda array: array.reshape(1, -1),
    "three dimensions": lambda array: array.reshape(-1, 1, 1),
    "no dimensions": lambda array: np.zeros((), array.dtype),
}


def with_value(value, place, array):
    """`value` may be a function of the old value and its index. `place` is a share, or None."""
    array = array.astype("S5001") if array.dtype.kind == "S" else array.copy()
    flat = array.reshape(-1)
    for at in range(flat.size) if place is None else [int(place * (flat.size - 1))]:
        flat[at] = np.array(value(flat[at], at) if callable(value) else value).astype(flat.dtype)
    return array.astype(f"S{max(map(len, flat)) + 1}") if array.dtype.kind == "S" else array


def with_type(dtype, array):
    if np.dtype(dtype).kind == "O":
        return np.full(array.shape, "x", dtype)
    numbers = array.dtype.kind != "S" and np.dtype(dtype).kind in "uif"
    with np.errstate(invalid="ignore"):
        return array.astype(dtype) if numbers else np.zeros(array.shape, dtype)


def changes_of(array, random):
    """Pairs of a name and a function from the array to a damaged one."""
    yield from SHAPES.items()
    for dtype in random.sample(TYPES, 3):
        yield f"type {dtype}", partial(with_type, dtype)
    values = {
        str(value)[:20]: value for value in {"S": TEXTS, "f": REALS}.get(array.dtype.kind, WHOLES)
    }
    if array.dtype.kind in "iu":
        # As a child's index, these make cycles and shared branches.
        values["its index"] = lambda _, at: at
        values["one more"] = lambda old, _: int(old) + 1
        values["one less"] = lambda old, _: int(old) - 1
    places = [0, random.random(), 1, None] if array.size > 1 else [0] * array.size
    for name, value in values.items():
        for place in places:
            yield f"{name} at {place}", partial(with_value, value, place)


def replace(make, path, file):
    old, attributes = file[path], dict(file[path].attrs)
    del file[path]
    if make and isinstance(new := make(file, path, old), h5py.Dataset):
        new.attrs.update(attributes)


def changed(change, file, path, old):
    return file.create_dataset(path, data=change(old[()]))


def hollow(axis, file, path, old):
    shape = [2**40 if at == axis else size for at, size in enumerate((*old.shape, 1)[:2])]
    return file.create_dataset(path, shape, old.dtype, chunks=(1, 1), maxshape=(None, None))


STRUCTURES = {
    "missing": None,
    "an empty group": lambda file, path, _: file.create_group(path),
    "one number": lambda file, path, _: file.create_dataset(path, data=[1]),
    "a link to the root": lambda file, path, _: file.update({path: file["/"]}),
    "a link to nothing": lambda file, path, _: file.update({path: h5py.SoftLink("/nothing")}),
}


def change_attribute(change, path, name, file):
    old = np.atleast_1d(file[path].attrs.pop(name))
    if change:
        file[path].attrs[name] = change(old)


def damages_of(file, random):
    """Pairs of a description and a function that damages an open copy of the file.

    Parts that differ only by a number in their path, as folds and layers do, count as one.
    """
    alike = {}
    file.visit(lambda path: alike.setdefault(re.sub(r"\d+", "N", path), []).append(path) and None)
    for path in ["/", *map(random.choice, alike.values())]:
        part, makers = file[path], {} if path == "/" else dict(STRUCTURES)
        if isinstance(part, h5py.Dataset):
            makers |= {"huge": partial(hollow, 0), "hugely wide": partial(hollow, 1)}
            makers |= {name: partial(changed, how) for name, how in changes_of(part[()], random)}
        for name, make in makers.items():
            yield f"{path}: {name}", partial(replace, make, path)
        for attribute, value in part.attrs.items():
            for name, how in [("missing", None), *changes_of(np.atleast_1d(value), random)]:
                yield f"{path}@{attribute}: {name}", partial(change_attribute, how, path, attribute)


def with_damaged_cell(content, random):
    """A description, and the CSV text with another value in one cell or in a whole column."""
    rows = [line.split(b",") for line in content.splitlines()]
    column, value = random.randrange(len(rows[0])), random.choice(CELLS)
    row = random.choice([None, 0, 1, random.randrange(len(rows)), len(rows) - 1])
    for cells in rows[1:] if row is None else [rows[row]]:
        cells[column] = value
    return f"{value[:20]} in row {row}, column {column}", b"\n".join([*map(b",".join, rows), b""])


def with_damaged_bytes(content, random):
    """A description, and the content cut short, or with other bytes in one place."""
    at = random.randrange(len(content))
    new = random.choice([None, random.randbytes(1), random.randbytes(4), bytes(64)])
    if new is None:
        return f"cut at {at}", content[:at]
    return f"{new[:4]} at {at}", content[:at] + new + content[at + len(new) :]
