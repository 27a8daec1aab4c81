"""Searches for the opponent that comes closest to breaking a bound."""
