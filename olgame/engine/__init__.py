"""Plays the rounds of one match, compiled or interpreted."""
