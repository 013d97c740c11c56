"""`python -m kinescript` is `kine`."""

from kinescript.cli import main

if __name__ == "__main__":
    main()
