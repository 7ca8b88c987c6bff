"""Why native code stopped, and the words of the job that it is given."""

FOUND, DONE, FULL, MISFIT = -1, 0, 1, 2
FIRST_FAULT = 3  # from here on, Python must take the state over
FAULTS_FOR_A_UNIT = 1 << 16
UNFORESEEN = FAULTS_FOR_A_UNIT - 1  # a fault that belongs to no line

ARENA, ARENA_END, STATUS, SPENT = range(4)
FREE = 4  # eight words that belong to the caller
FIRST_UNIT = 12  # for each unit, the addresses of its tables and of its memo
