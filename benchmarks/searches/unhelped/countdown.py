"""A loop that sleeps."""
import time

for left in range(25, 0, -1):
    print(left, flush=True)
    time.sleep(0.02)
print("Lift off")
