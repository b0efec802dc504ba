"""The ``rouge-lab`` command."""

__all__ = ["main"]


def main() -> None:
    """Run the command that ``sys.argv`` names, and exit with its status."""
    from rouge_lab.cli.app import app
    from rouge_lab.scoring.batch.effort import ends_soon

    ends_soon.set(True)
    app(prog_name="rouge-lab")
