"""Blue and orange, which colour-blind readers tell apart. Shape or lightness always repeats what a colour says."""

INK = "#1b2430"
MUTED = "#566170"
GREY = "#9aa4b1"
GRID = "#e2e6eb"
BAND = "#f3f5f8"
WHITE = "#ffffff"
BLUE = "#17548f"
MID_BLUE = "#7fa9d1"
PALE_BLUE = "#dce9f5"
ORANGE = "#b9530a"
PALE_ORANGE = "#f0b27a"
SERIES = (BLUE, "#d98200", "#00856a", "#b0407f", "#3f9fd6", "#6b5a00", "#7a5cc0")
"""For many series at once, each of which also has a shape of its own."""


def tint(colour: str, strength: float) -> str:
    """From white at 0 to the colour itself at 1."""
    return "#" + bytes(round(255 + (part - 255) * strength) for part in bytes.fromhex(colour[1:])).hex()


def ink_on(strength: float) -> str:
    """For text on a tint."""
    return WHITE if strength > 0.68 else INK
