"""The candidates against a player's guarantee: scripts for the scripted adversary."""
