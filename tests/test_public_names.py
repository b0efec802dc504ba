"""What is public must keep working. After adding to it, run `python -m tests.interface`."""

import inspect

from tests import interface


def test_the_public_names_are_the_pinned_ones():
    pinned = interface.PINNED.read_text(encoding="utf-8")
    assert interface.public_names().splitlines() == pinned.splitlines()


def test_the_api_reference_is_current():
    written = interface.REFERENCE.read_text(encoding="utf-8")
    assert interface.reference().splitlines() == written.splitlines()


def test_every_public_function_has_an_example():
    functions = [
        (name, thing)
        for prefix, entries in interface.sections()
        for name, thing in entries
        if inspect.isfunction(thing) and name.rpartition(".")[0] == prefix
    ]
    assert len(functions) > 30
    assert [name for name, thing in functions if ">>>" not in thing.__doc__] == []
