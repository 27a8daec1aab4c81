"""Does a strategy keep the protocol? Behind `olgame check` and `olgame.testing.check_strategy`."""
