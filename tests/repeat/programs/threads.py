"""Threads share a queue and the interpreter's lock, and say which of them did each job."""
import queue
import threading
import time

jobs = queue.Queue(maxsize=3)
lines = []


def work():
    while (job := jobs.get()) is not None:
        total = sum(n * n for n in range(3000 * (job % 5)))
        if job % 2 == 0:
            time.sleep(0.01)
        lines.append(f"{threading.current_thread().name} did job {job}: {total}")


workers = [threading.Thread(target=work, name=f"worker {n}") for n in range(4)]
for worker in workers:
    worker.start()
for job in [*range(60), *[None] * len(workers)]:
    jobs.put(job)
for worker in workers:
    worker.join()
assert len(lines) == 60
print(*lines, "done", sep="\n")
