"""Runs the `olgame` command in this process."""

import pytest

from olgame.cli import main


def exit_status(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(arguments)
    return stopped.value.code
