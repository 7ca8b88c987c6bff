"""The whole graph of states, and the questions that only it can answer.

`building` makes a `structure.Graph` in either engine. Each analysis is a file of kernels over its
`arcs`, and none recurs. Nothing is imported here, so that a small count never loads NumPy.
"""
