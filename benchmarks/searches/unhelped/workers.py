"""Threads that share a queue and a dict."""
import queue
import threading

jobs, lengths, lock = queue.Queue(), {}, threading.Lock()


def work():
    while (start := jobs.get()) is not None:
        n, length = start, 1
        while n != 1:
            n, length = 3 * n + 1 if n % 2 else n // 2, length + 1
        with lock:
            lengths[start] = length


threads = [threading.Thread(target=work) for _ in range(4)]
for thread in threads:
    thread.start()
for job in [*range(1, 30_000), *[None] * len(threads)]:
    jobs.put(job)
for thread in threads:
    thread.join()
print(max((length, start) for start, length in lengths.items()))
