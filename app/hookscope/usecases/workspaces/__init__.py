"""Creating, opening and remembering workspaces, each of which is a data folder."""
