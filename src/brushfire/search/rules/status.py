"""Why native code stopped, and the words of the job that it is given."""

FOUND, DONE, FULL, MISFIT = -1, 0, 1, 2
FIRST_FAULT = 3  # from here on, Python must take the state over
FAULTS_FOR_A_UNIT = 1 << 16

FINISHED, TABLE, STATUS, SPENT = range(4)  # `TABLE` is the address of the goal states' table
FIRST_UNIT = 4  # for each unit, the address of its context
