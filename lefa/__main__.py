"""`python -m lefa` is the `lefa` command."""

from lefa.reporting.command import main

if __name__ == "__main__":
    main()
