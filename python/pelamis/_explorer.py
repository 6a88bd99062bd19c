"""Makes the page that `--explore` writes."""


def start() -> None:
    """Keep what the page will show, from now on."""


def page() -> str:
    """The page, for all that has been compiled since `start`."""
    return ""
