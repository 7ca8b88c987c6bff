"""A duel of spells: a dict of statistics, a table of dicts, and timers."""

SPELLS = [
    dict(name="dart", mana=50, damage=4),
    dict(name="leech", mana=70, damage=2, heal=2),
    dict(name="ward", mana=110, turns=6),
    dict(name="venom", mana=170, turns=6),
    dict(name="well", mana=230, turns=5),
]
start = {"hp": 42, "mana": 500, "boss": 50, "effects": {}}
yields = "label, state, cost"


def tick(game):
    active = game["effects"]
    if "venom" in active:
        game["boss"] -= 3
    if "well" in active:
        game["mana"] += 100
    game["effects"] = {name: left - 1 for name, left in active.items() if left > 1}


def moves(game):
    if game["boss"] <= 0:
        return
    for spell in SPELLS:
        g = dict(game)
        tick(g)
        if spell["mana"] > g["mana"] or spell["name"] in g["effects"]:
            continue
        g["mana"] -= spell["mana"]
        g["boss"] -= spell.get("damage", 0)
        g["hp"] += spell.get("heal", 0)
        if "turns" in spell:
            g["effects"][spell["name"]] = spell["turns"]
        tick(g)
        g["hp"] -= 2 if "ward" in g["effects"] else 9
        if g["hp"] > 0 or g["boss"] <= 0:
            yield spell["name"], g, spell["mana"]


def key(game):
    return game["hp"], game["mana"], game["boss"], frozenset(game["effects"].items())


def goal(game):
    return game["boss"] <= 0
