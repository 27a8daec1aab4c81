"""The games. A scenario's `kind` names a module here, and the class named like it."""
