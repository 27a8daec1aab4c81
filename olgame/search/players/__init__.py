"""The candidates against an adversary's lower bound: built-in and made-up players."""
