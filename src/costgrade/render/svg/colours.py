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


def tint(colour: str, strength: float) -> str:
    """From white at 0 to the colour itself at 1."""
    return "#" + bytes(round(255 + (part - 255) * strength) for part in bytes.fromhex(colour[1:])).hex()


def ink_on(strength: float) -> str:
    """For text on a tint."""
    return WHITE if strength > 0.68 else INK
