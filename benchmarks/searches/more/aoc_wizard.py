"""Advent of Code: the cheapest way to win a duel, with dicts for states and `deepcopy`."""
from copy import deepcopy

SPELLS = [
    {"name": "dart", "cost": 53, "damage": 4},
    {"name": "leech", "cost": 73, "damage": 2, "heal": 2},
    {"name": "ward", "cost": 113, "turns": 6},
    {"name": "venom", "cost": 173, "turns": 6},
    {"name": "spring", "cost": 229, "turns": 5},
]


def apply_effects(game):
    game["armor"] = 7 if "ward" in game["effects"] else 0
    for name in list(game["effects"]):
        if name == "venom":
            game["boss"] -= 3
        elif name == "spring":
            game["mana"] += 101
        game["effects"][name] -= 1
        if game["effects"][name] == 0:
            del game["effects"][name]


def won(game):
    global best, best_casts
    if game["boss"] <= 0 and game["spent"] < best:
        best, best_casts = game["spent"], game["casts"]
    return game["boss"] <= 0


def play(game, hard=False):
    if hard:
        game["hp"] -= 1
    if game["hp"] <= 0:
        return
    apply_effects(game)
    if won(game):
        return
    for spell in SPELLS:
        if spell["cost"] > game["mana"] or spell["name"] in game["effects"] or game["spent"] + spell["cost"] >= best:
            continue
        g = deepcopy(game)
        g["mana"] -= spell["cost"]
        g["spent"] += spell["cost"]
        g["boss"] -= spell.get("damage", 0)
        g["hp"] += spell.get("heal", 0)
        g["casts"].append(spell["name"])
        if "turns" in spell:
            g["effects"][spell["name"]] = spell["turns"]
        apply_effects(g)
        if not won(g):
            g["hp"] -= max(1, 9 - g["armor"])
            play(g, hard=hard)


for part in (1, 2):
    best, best_casts = float("inf"), None
    play(dict(hp=50, mana=500, armor=0, boss=51, spent=0, effects={}, casts=[]), hard=part == 2)
    print("part", part, best, best_casts)
