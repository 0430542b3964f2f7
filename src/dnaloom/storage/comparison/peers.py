"""Chamaeleo's codecs behind the comparison's interface. This runs in their environment, without dnaloom.

They map rows of bits to strands. As in Chamaeleo's own pipeline, a row starts with its index, and ends in
Reed-Solomon parity where the RSRL paper lists it. To that we add a vote among the reads of a row.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from Chamaeleo.methods import ecc, fixed, flowed

# The coder, the bits of a row that make about 150 nt, and whether 24 of them are parity.
SCHEMES = {
    "church": (fixed.Church, 152, False),
    "goldman": (fixed.Goldman, 240, False),
    "grass": (fixed.Grass, 272, True),
    "blawat": (fixed.Blawat, 240, True),
    # The redundancy that gives about the density of the paper's Table 1. At its default of 0.07 it seldom decodes.
    "fountain": (lambda: flowed.DNAFountain(redundancy=0.45), 272, False),
    "yin-yang": (flowed.YinYangCode, 152, True),
}

# Yin-Yang passes a float here, which Python refuses from 3.12 on.
random.randint = lambda a, b: random.randrange(a, int(b) + 1)


class Codec:
    def __init__(self, name: str) -> None:
        make, self.row_bits, checked = SCHEMES[name]
        self.coder, self.parity = make(), ecc.ReedSolomon() if checked else None
        self.fountain = name == "fountain"  # its seeds take the place of an index

    def encode(self, data: bytes) -> list[str]:
        random.seed(0)
        count, index_bits, width = self._layout(len(data))
        bits = np.unpackbits(np.frombuffer(data, np.uint8), count=count * width).reshape(count, width)
        indices = np.arange(count)[:, None] >> np.arange(index_bits)[::-1] & 1
        rows = np.hstack([indices, bits]).tolist()
        if self.parity:
            rows = [self.parity.insert_one(row) for row in rows]
        return ["".join(strand) for strand in self.coder.encode(rows)]

    def decode(self, reads: list[str], size: int) -> bytes:
        count, index_bits, _ = self._layout(size)
        self.coder.decode_packets = self.coder.total_count = count
        self.coder.index_length = index_bits
        commonest = Counter(reads).most_common()
        if self.fountain:
            whole = self.row_bits // 2 + 4 * self.coder.header_size
            rows = self.coder.decode([list(read) for read, _ in commonest if len(read) == whole])
        else:
            votes: dict[int, list[list[int]]] = defaultdict(list)
            for read, copies in commonest:
                for row in self._rows_of(read):
                    votes[int("".join(map(str, row[:index_bits])), 2)] += [row[index_bits:]] * copies
            if missing := sum(index not in votes for index in range(count)):
                raise ValueError(f"{missing} of {count} rows have no read")
            rows = [np.mean(votes[index], axis=0) > 0.5 for index in range(count)]
        return np.packbits(rows).tobytes()[:size]

    def _layout(self, size: int) -> tuple[int, int, int]:
        """The number of rows, and the bits of index and of data in each."""
        index_bits = 0
        while True:
            width = self.row_bits - 24 * bool(self.parity) - index_bits
            count = max(1, -(-8 * size // width))
            if self.fountain or count.bit_length() <= index_bits:
                return count, index_bits, width
            index_bits += 1

    def _rows_of(self, read: str) -> Iterator[list[int]]:
        with suppress(ValueError, IndexError, KeyError):  # how these coders meet a damaged read
            for row in self.coder.decode([list(read)]):
                if len(row) == self.row_bits:
                    checked = self.parity.remove_one(row) if self.parity else {"type": True, "data": row}
                    if checked["type"]:
                        yield checked["data"]
