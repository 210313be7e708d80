"""What is refused before it can exhaust the machine. Each limit is far above any real export."""

from coursewise.errors import InputError

MAX_BYTES = 4 * 2**30  # of a file or a whole archive, unpacked
MAX_RATIO = 200  # unpacked to packed; tables shrink about 5 to 30 times
RATIO_FROM_BYTES = 64 * 2**20
MAX_ROWS = 100_000_000
MAX_COLUMNS = 5_000
MAX_SPARSE_CELLS = 50_000_000  # in a sheet, or to pad rows that are shorter than their header
MAX_FIELD_BYTES = 8 * 2**20  # a course summary may hold a pasted picture
MAX_NESTING = 32
MAX_HTML_TAGS = 30_000  # in one cell; parsing takes the square of their depth


def check_limit(name: str, amount: float, limit: int, what: str) -> None:
    if amount > limit:
        raise InputError(f"{name} is past the limit of {limit:,} {what}. Export only the rows and columns needed.")


def check_unpacked(name: str, unpacked: int, packed: int) -> None:
    check_limit(name, unpacked, MAX_BYTES, "bytes, unpacked")
    if unpacked > max(RATIO_FROM_BYTES, MAX_RATIO * packed):
        raise InputError(
            f"{name} unpacks to more than the limit of {MAX_RATIO} times its size. If you trust it, unpack it first."
        )
