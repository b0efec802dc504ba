"""``python -m rouge_lab`` is the ``rouge-lab`` command."""

from rouge_lab.cli import main

if __name__ == "__main__":
    main()
