"""Playing a whole scenario, and storing, reading and summarising what it gave."""
