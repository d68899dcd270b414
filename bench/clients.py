"""Clients that are light enough to leave the server as the thing measured."""

import re
import socket
import struct
from dataclasses import dataclass

from scratch.installation import ScratchError
from scratch.server import PORT, SUPERUSER, Server

PROTOCOL_VERSION = 3 << 16
RECEIVE_BYTES = 1 << 20
# Enough for the messages that follow the last row.
TAIL_BYTES = 512


@dataclass(frozen=True)
class Transfer:
    rows: int
    size: int


@dataclass(frozen=True)
class Throughput:
    transactions: int
    per_second: float


def _message(kind: bytes, body: bytes) -> bytes:
    return kind + struct.pack("!i", len(body) + 4) + body


def drain(server: Server, database: str, statement: str) -> Transfer:
    """Receive a SELECT's or COPY's output and discard it; a driver would parse and hold it all."""
    login = f"user\0{SUPERUSER}\0database\0{database}\0\0".encode()
    buffer = memoryview(bytearray(RECEIVE_BYTES))
    size, tail = 0, b""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(server.folder / f".s.PGSQL.{PORT}"))
        connection.sendall(
            _message(b"", struct.pack("!i", PROTOCOL_VERSION) + login)
            + _message(b"Q", statement.encode() + b"\0")
            + _message(b"X", b"")
        )
        while received := connection.recv_into(buffer):
            size += received
            tail = (tail + buffer[:received][-TAIL_BYTES:])[-TAIL_BYTES:]
    if completion := re.search(rb"(?:SELECT|COPY) (\d+)\0Z", tail):
        return Transfer(int(completion[1]), size)
    raise ScratchError(f"{statement} failed:\n{server.log_tail(5)}")


def pgbench(server: Server, database: str, *options: str) -> Throughput:
    report = server.run("pgbench", "--no-vacuum", *options, database=database)
    [transactions] = re.findall(r"actually processed: (\d+)", report)
    [per_second] = re.findall(r"tps = ([\d.]+)", report)
    return Throughput(int(transactions), float(per_second))
