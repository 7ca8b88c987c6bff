"""Exploring with two bits for every state that could exist, where states can be numbered.

It takes over from the hashed search of `explore`, and has no plain version. It gives the same layer
sizes, but meets the states of a layer in no particular order.
"""
