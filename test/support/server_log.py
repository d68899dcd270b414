"""Faults that a backend can suffer without any client's statement failing."""

ALARMS = (
    "was terminated by signal",
    "TRAP:",
    "PANIC:",
    "leak:",
    "was not closed",
    "problem in alloc set",
    "inconsistent page found",
)


def check_log(server, start=0):
    log = server.log_file.read_bytes()[start:].decode(errors="replace")
    alarms = [line[:300] for line in log.splitlines() if any(sign in line for sign in ALARMS)]
    assert not alarms, "\n".join(alarms[:10]) + "\n[...]\n" + server.log_tail()[-4000:]
