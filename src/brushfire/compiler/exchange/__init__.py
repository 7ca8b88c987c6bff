"""Python's values into a region's memory, and out of it again.

`describing` turns types into `forms`, which are plain data and can be stored. `packing` and
`unpacking` need only those. Both work a column at a time, so that C's loops do most of the work.
"""
