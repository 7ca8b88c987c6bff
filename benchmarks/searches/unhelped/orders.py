"""Records written as JSON and read back."""
import json

total = 0
for n in range(30_000):
    order = {"id": n, "buyer": f"buyer {n % 91}", "lines": [{"item": k, "pence": n * k % 500} for k in range(4)]}
    text = json.dumps(order, sort_keys=True)
    total += sum(line["pence"] for line in json.loads(text)["lines"])
print(total, text)
