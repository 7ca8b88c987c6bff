from brushfire.runtime.errors import NotCompilable
def translate(*a, **k):
    raise NotCompilable("the compiler is not there yet")
