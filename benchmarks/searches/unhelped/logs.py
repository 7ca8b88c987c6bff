"""Regular expressions over the lines of a log."""
import re
from collections import Counter

LINE = re.compile(r"(?P<day>\d+)/(?P<month>\w+) (?P<verb>GET|PUT) (?P<page>\S+) (?P<status>\d{3})")

pages = Counter()
for n in range(100_000):
    line = f"{n % 28 + 1}/May {'GET' if n % 7 else 'PUT'} /shelf{n % 13}/item{n * n % 997} {200 + n % 3 * 102}"
    match = LINE.fullmatch(line)
    if match["status"] == "404":
        pages[re.sub(r"item\d+", "item", match["page"])] += 1
print(pages.most_common(3))
