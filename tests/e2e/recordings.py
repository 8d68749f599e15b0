"""Writes recordings from docs/recording-format.md alone, for lengths and faults that no run could give."""
import gzip
import zlib

MAGIC = b"\x89JVMLAG\x01"
MAGIC_2 = b"\x89JVMLAG\x02"
END, TARGET, TICK, PAUSE = range(4)
COLLECTION, COVERAGE, TEXT, STACK = 5, 11, 128, 129
NEWEST = 1
NOT_MEASURED = -(2**63)
SHAPE_WITH_DIGITS = 224
UNITS = 1, 512, 1000, 2**20
WALL_NS = 1_777_636_800 * 10**9
TICK_NS = 10**8
TICK_FIELDS_BEFORE_WALL = 39


def varint(value):
    out = bytearray()
    while value >= 0x80:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(out + bytes([value]))


def zigzag(amount):
    amount = (amount + 2**63) % 2**64 - 2**63
    return (amount << 1 ^ amount >> 63) % 2**64


def change(amount):
    return varint(zigzag(amount))


def first(value):
    """Of a series, which starts as "not measured"."""
    return change(value + 2**63)


def number(value):
    return varint(2 * value + 1)


def text(value):
    return varint(len(value)) + value


def record(kind, *fields):
    payload = b"".join(fields)
    return bytes([kind]) + varint(len(payload)) + payload


def start(name=b"Synthetic"):
    target = record(
        TARGET,
        first(WALL_NS),
        number(4242),
        text(name),
        text(b"hotspot"),
        text(b"21"),
        text(b"g1"),
        bytes(5),
        number(0),
        number(0),
        number(0),
    )
    return target + record(TICK, first(0), bytes(TICK_FIELDS_BEFORE_WALL - 1), first(WALL_NS))


def tick(after_ns=TICK_NS):
    return record(TICK, change(after_ns))


def pause(start_field, duration_ns, operation=b"G1CollectForAllocation"):
    return record(PAUSE, start_field, number(duration_ns), bytes(3), text(operation), number(1))


def write(path, *parts):
    path.write_bytes(MAGIC + gzip.compress(b"".join(parts) + record(END), 1))
    return path


def shaped(kind, *amounts):
    """Format 2: an event's record and its digits. None stands for the usual shape."""
    shapes, digits = bytearray(), b""
    for amount in amounts:
        if amount is None or zigzag(amount) < SHAPE_WITH_DIGITS - 1:
            shapes.append(0 if amount is None else zigzag(amount) + 1)
            continue
        unit = max(index for index, size in enumerate(UNITS) if amount % size == 0)
        code = zigzag(amount // UNITS[unit])
        count = (code.bit_length() + 7) // 8
        shapes.append(SHAPE_WITH_DIGITS + 8 * unit + count - 1)
        digits += code.to_bytes(count, "little")
    return record(kind, shapes), digits


def blocks(*groups):
    """Format 2: each list of records as a block. An event's record comes in a pair with its digits."""
    checksum, out = 0, []
    for group in groups:
        pairs = [each if isinstance(each, tuple) else (each, b"") for each in group]
        records, digits = (b"".join(part) for part in zip(*pairs))
        body = len(records).to_bytes(2, "little") + records + digits
        checksum = zlib.crc32(body, checksum)
        out += varint(len(body)), body, checksum.to_bytes(4, "little")
    return b"".join(out)


def start_2(*measured_subjects):
    """The first block, and one with the first tick."""
    target = record(TARGET, first(WALL_NS), number(4242), bytes(9), number(0), number(0), number(0))
    coverage = [
        shaped(COVERAGE, None if index else NOT_MEASURED, subject, 1) for index, subject in enumerate(measured_subjects)
    ]
    unchanged = [None] * (TICK_FIELDS_BEFORE_WALL - 1)
    return [target, *coverage], [shaped(TICK, NOT_MEASURED, *unchanged, NOT_MEASURED + WALL_NS)]


def steady(path, seconds, worst_second=None):
    """A pause of 5 ms in each second, and one of 90 ms in the worst."""

    def second(start_field, duration_ns):
        return pause(start_field, duration_ns) + tick() * 10

    usual = second(change(10**9), 5 * 10**6)
    before = seconds - 1 if worst_second is None else worst_second - 1
    worst = b"" if worst_second is None else second(change(10**9), 9 * 10**7) + usual * (seconds - worst_second - 1)
    return write(path, start(), second(first(0), 5 * 10**6), usual * before, worst)
