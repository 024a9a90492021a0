"""Usage: waits.py UNIT_MS. Waits one unit in several ways, and prints the nanoseconds of each."""

import asyncio
import queue
import select
import signal
import socket
import subprocess
import sys
import threading
import time

UNIT = int(sys.argv[1]) / 1000


def expect(error, call, *arguments, **options):
    try:
        call(*arguments, **options)
    except error:
        return
    raise AssertionError(f"{call} did not raise {error}")


def answered_in_time():
    answers = queue.Queue()
    threading.Timer(UNIT, answers.put, ["answer"]).start()
    answers.get(timeout=1000 * UNIT)


def silent_socket():
    near, far = socket.socketpair()
    near.settimeout(UNIT)
    expect(TimeoutError, near.recv, 1)


def interval_timer():
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
    signal.setitimer(signal.ITIMER_REAL, UNIT)
    signal.sigwait([signal.SIGALRM])


WAITS = {
    "sleep": lambda: time.sleep(UNIT),
    "signal": interval_timer,
    "event": lambda: threading.Event().wait(UNIT),
    "select": lambda: select.select([], [], [], UNIT),
    "answer": answered_in_time,
    "socket": silent_socket,
    "asyncio": lambda: expect(
        asyncio.TimeoutError, asyncio.run, asyncio.wait_for(asyncio.sleep(1000 * UNIT), UNIT)
    ),
    "child": lambda: expect(
        subprocess.TimeoutExpired, subprocess.run, ["sleep", "infinity"], timeout=UNIT
    ),
}

for name, wait in WAITS.items():
    start = time.monotonic_ns()
    wait()
    print(name, time.monotonic_ns() - start)
