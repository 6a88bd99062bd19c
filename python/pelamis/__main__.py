"""The entry point of `python -m pelamis`."""

from pelamis._launcher import main

if __name__ == "__main__":
    main()
