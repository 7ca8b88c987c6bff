"""`python -m brushfire`."""

from brushfire.cli import main

if __name__ == "__main__":
    main()
