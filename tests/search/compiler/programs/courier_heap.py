"""Collecting parcels, where each move runs Dijkstra's algorithm with heapq."""

import heapq
import math
from collections import defaultdict

ROADS = "hub-a:4 hub-b:2 a-c:5 b-c:8 b-d:3 c-e:1 d-e:7 d-f:2 e-g:6 f-g:3 hub-f:9 g-h:2 a-h:11"
graph = defaultdict(list)
for road in ROADS.split():
    ends, km = road.split(":")
    u, v = ends.split("-")
    graph[u].append((v, int(km)))
    graph[v].append((u, int(km)))


def dijkstra(source):
    dist = {source: 0}
    heap = [(0, source)]
    while heap:
        d, node = heapq.heappop(heap)
        if d > dist[node]:
            continue
        for neighbour, weight in graph[node]:
            if d + weight < dist.get(neighbour, math.inf):
                dist[neighbour] = d + weight
                heapq.heappush(heap, (d + weight, neighbour))
    return dist


start = ("hub", tuple("abcdefgh"))
yields = "cost, state"


def moves(state):
    here, todo = state
    dist = dijkstra(here)
    for town in todo:
        yield dist[town], (town, tuple(t for t in todo if t != town))


def goal(state):
    return not state[1]
