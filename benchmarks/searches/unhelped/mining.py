"""A loop whose time is in hashlib."""
import hashlib

found = []
for nonce in range(400_000):
    if hashlib.sha256(f"block {nonce}".encode()).hexdigest().startswith("0000"):
        found.append(nonce)
print(found)
