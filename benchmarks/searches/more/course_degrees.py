"""Coursework: degrees of separation, with frontier classes that are scanned and sliced."""
import random

people = {}
movies = {}


class Node():
    def __init__(self, state, parent, action):
        self.state = state
        self.parent = parent
        self.action = action


class Frontier():
    def __init__(self):
        self.nodes = []

    def add(self, node):
        self.nodes.append(node)

    def has_state(self, state):
        return any(node.state == state for node in self.nodes)

    def empty(self):
        return len(self.nodes) == 0


class FifoFrontier(Frontier):
    def remove(self):
        if self.empty():
            raise Exception("nothing to remove")
        node = self.nodes[0]
        self.nodes = self.nodes[1:]
        return node


def load_data():
    random.seed(50)
    for i in range(4000):
        people[str(i)] = {"name": f"Actor {i}", "birth": 1940 + i % 60, "movies": set()}
    for i in range(2500):
        stars = {str(n) for n in random.sample(range(4000), 4)}
        movies[f"m{i}"] = {"title": f"Film {i}", "stars": stars}
        for star in stars:
            people[star]["movies"].add(f"m{i}")


def costars(person_id):
    pairs = set()
    for movie_id in people[person_id]["movies"]:
        for star in movies[movie_id]["stars"]:
            pairs.add((movie_id, star))
    return pairs


def shortest_path(source, target):
    frontier = FifoFrontier()
    frontier.add(Node(state=source, parent=None, action=None))
    explored = set()
    while True:
        if frontier.empty():
            return None
        node = frontier.remove()
        if node.state == target:
            path = []
            while node.parent is not None:
                path.append((node.action, node.state))
                node = node.parent
            path.reverse()
            return path
        explored.add(node.state)
        for action, state in costars(node.state):
            if not frontier.has_state(state) and state not in explored:
                frontier.add(Node(state=state, parent=node, action=action))


def main():
    print("Loading data...")
    load_data()
    for source, target in [("1", "2"), ("30", "400")]:
        path = shortest_path(source, target)
        if path is None:
            print("Not connected.")
        else:
            print(f"{people[source]['name']} to {people[target]['name']}: {len(path)} degrees")


if __name__ == "__main__":
    main()
