"""The searches: one home for each, with its contract on top.

Each is an `Algorithm`, with a `plain` and a `native` version. Two frontiers serve several of them:
`breadth` takes states a layer at a time, and `best_first` one at a time, by a priority.
"""
