"""Exact values of finite games: minimax regret, Rademacher averages and dimensions."""
