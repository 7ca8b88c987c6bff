"""Sees that the order of a set, which is not Python's, can change nothing but the order of moves.

A call *draws* if it advances an iterator whose order is not Python's: a set's, a shuffled
sequence's, or that of a generator which yields within a loop over one. Only a loop may draw, and
`loops` checks each. What a loop appends to is shuffled, unless it is soon sorted, and to use a
shuffled sequence by place *reveals* its order, which is refused. `library/order.py` has the roles
by which the library's functions are excepted.
"""
