"""Next to nothing, so that all the time is that of starting."""
print("Hello, world")
