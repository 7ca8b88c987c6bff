"""A snake whose body is a deque, steered by an Enum whose values are steps."""

from collections import deque
from enum import Enum


class Direction(Enum):
    UP = (0, -1)
    DOWN = (0, 1)
    LEFT = (-1, 0)
    RIGHT = (1, 0)


WIDTH, HEIGHT = 6, 5
APPLES = [(4, 1), (1, 3), (5, 4)]
start = deque([(2, 0), (1, 0), (0, 0)])
key = tuple
yields = "label, state"


def moves(snake):
    options = {}
    eaten = len(snake) - 3
    for direction in Direction:
        dx, dy = direction.value
        head = (snake[0][0] + dx, snake[0][1] + dy)
        if head[0] in (-1, WIDTH) or head[1] in (-1, HEIGHT) or head in snake:
            continue
        body = deque(snake)
        body.appendleft(head)
        if eaten == len(APPLES) or head != APPLES[eaten]:
            body.pop()
        options[direction.name.lower()] = body
    return options


def goal(snake):
    return len(snake) == 3 + len(APPLES)
