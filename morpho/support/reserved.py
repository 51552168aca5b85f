"""The names that no setting may have."""

# Settings are passed by name, beside these arguments of the API's own.
API_ARGUMENTS = frozenset(
    [
        "out",
        "workers",
        "scheduler",
        "config",
        "start",
        "fitness",
        "watch",
        "seeds",
        "same_function",
        "robot",
        "robots",
        "source",
        "folder",
        "video",
        "lineage",
        "generation",
        "child",
        "race",
        "announce",
        "figures",
        "history",
    ]
)

# These are given like settings, and are taken out before the settings are made.
SHORTHANDS = frozenset(["preset", "control", "own_code"])
