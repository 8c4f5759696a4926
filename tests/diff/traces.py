"""Reads and writes traces as docs/diff.md describes them, with none of the product's code."""

from __future__ import annotations

import struct
import sys
from pathlib import Path

from support import MESON_SKIP, find_nvcc

HERE = Path(__file__).resolve().parent
MAGIC = b"cusim-trace\n"
FACT, ANSWER, BUFFER, FREE, BYTES, FILL, CALL, LAUNCH, FINISH, END = range(1, 11)

MASK = 2**64 - 1
P1, P2, P3 = 0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9
P4, P5 = 0x85EBCA77C2B2AE63, 0x27D4EB2F165667C5


def xxh64(data, seed):
    def rotate(word, bits):
        word &= MASK
        return (word << bits | word >> (64 - bits)) & MASK

    def mix(lane, word):
        return rotate(lane + word * P2, 31) * P1 & MASK

    done = len(data) // 32 * 32
    state = seed + P5
    if done:
        lanes = [seed + P1 + P2, seed + P2, seed, seed - P1]
        for words in struct.iter_unpack("<4Q", data[:done]):
            lanes = list(map(mix, lanes, words))
        state = sum(map(rotate, lanes, (1, 7, 12, 18)))
        for lane in lanes:
            state = (state ^ mix(0, lane)) * P1 + P4
    state += len(data)
    for width in (8, 4, 1):
        while len(data) - done >= width:
            word = int.from_bytes(data[done : done + width], "little")
            done += width
            if width == 8:
                state = rotate(state ^ mix(0, word), 27) * P1 + P4
            elif width == 4:
                state = rotate(state ^ word * P1, 23) * P2 + P3
            else:
                state = rotate(state ^ word * P5, 11) * P1
    state &= MASK
    for shift, factor in ((33, P2), (29, P3), (32, 1)):
        state = (state ^ state >> shift) * factor & MASK
    return state


def read(path):
    """A list of (kind, payload)."""
    data, records = Path(path).read_bytes(), []
    start = len(MAGIC) + 4
    while start < len(data):
        kind, size = struct.unpack_from("<II", data, start)
        records.append((kind, data[start + 8 : start + 8 + size]))
        start += size + 16
    return records


def encode(records, version=1):
    data, checksum = MAGIC + struct.pack("<I", version), 0
    for kind, payload in records:
        record = struct.pack("<II", kind, len(payload)) + payload
        checksum = xxh64(record, checksum)
        data += record + struct.pack("<Q", checksum)
    return data


def facts(records):
    pairs = (payload.decode().split("\0")[:2] for kind, payload in records if kind == FACT)
    return dict(reversed(list(pairs)))


def with_fact(records, name, value):
    return [(FACT, f"{name}\0{value}\0".encode()), *records]


def with_answer(records, question, a, value):
    key = struct.pack("<IQ", question, a)
    return [
        (kind, payload[:20] + struct.pack("<q", value) + payload[28:])
        if kind == ANSWER and payload.startswith(key)
        else (kind, payload)
        for kind, payload in records
    ]


def require_nvcc():
    if not find_nvcc():
        print("skipped: there is no nvcc")
        sys.exit(MESON_SKIP)
