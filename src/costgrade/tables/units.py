"""Currencies and units that people write in cells and headers."""

import re

CURRENCY = (
    r"(?:US|CA?|AU?|NZ|HK|S|R)?\$|[€£¥₹₩₽₺₪元円]|zł|kr\.?"
    r"|USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|INR|KRW|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR|RUB|SGD|HKD|ILS|TRY|AED"
)
SCALE = r"[kKMBm万亿]|MM|[bBmM]n|Mio\.?|[Tt]housands?|[Mm]illions?|[Bb]illions?"
MEASURE = (
    r"k?g|lbs?|lbf|t|tons?|tonnes?|[kcm]?m|ft|in|mi|nmi?|k?m[23]|ft[23]|sq ?ft|km/h|m/s|mph|kts?|knots"
    r"|m?s|min|h|hrs?|hours?|days?|weeks?|months?|yrs?|years?|[kMG]?W[eh]?|hp|k?N|[kMG]?Hz|[kM]?Pa|bar|psi"
    r"|[kMGT]B|[kMG]bps|dB|rpm|°[CF]?|K?S?LOC"
)

_BRACKETED = re.compile(r"[(\[]([^()\[\]]+)[)\]]")
_MONEY = re.compile(rf"(?<![A-Za-z])(?:{SCALE})?[ _]?(?:{CURRENCY})[ _]?(?:{SCALE}|'?000s?)?(?![A-Za-z])")
_SNAKE_MONEY = re.compile(r"(?<=_)[kmb]?_?(?:usd|eur|gbp)(?:_?(?:[kmb]|bn))?$", re.IGNORECASE)


def is_currency(text: str) -> bool:
    return re.fullmatch(CURRENCY, text) is not None


def is_unit(text: str) -> bool:
    """Whether a cell holds a unit and nothing else."""
    return bool(_BRACKETED.fullmatch(text) or _MONEY.fullmatch(text) or re.fullmatch(f"%|{MEASURE}", text))


def unit_in_header(header: str) -> str | None:
    """'$M' from 'Cost ($M)' or 'Cost in $M', and 'hours' from 'Cost [hours]', but nothing from 'Cost (est.)'."""
    for inside in _BRACKETED.findall(header):
        if _MONEY.search(inside) or re.search(rf"\b(?:{SCALE}|{MEASURE}|dollars|euros|pounds)$", inside):
            return str(inside).strip()
    found = _MONEY.search(header) or _SNAKE_MONEY.search(header)
    return found[0].replace("_", " ").strip() if found else None
