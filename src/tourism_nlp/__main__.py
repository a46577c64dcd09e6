"""`python -m tourism_nlp` is the `tourism-nlp` command."""

from tourism_nlp.cli import main

if __name__ == "__main__":
    main()
