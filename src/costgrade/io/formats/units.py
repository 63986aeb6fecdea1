"""Currencies and units that people write in cells and headers."""

import re

from costgrade.core.text import PER_CENT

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

_POWERS = {"k": 3, "t": 3, "万": 4, "m": 6, "亿": 8, "b": 9}
_SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£"}
_BRACKETED = re.compile(r"[(\[]([^()\[\]]+)[)\]]")
_MONEY = re.compile(rf"(?<![A-Za-z])(?:{SCALE})?[ _]?(?:{CURRENCY})[ _]?(?:{SCALE}|'?000s?)?(?![A-Za-z])")
_SNAKE_MONEY = re.compile(r"(?<=_)[kmb]?_?(?:usd|eur|gbp)(?:_?(?:[kmb]|bn))?$", re.IGNORECASE)
_DOLLAR_YEAR = re.compile(
    r"(?<![A-Za-z\d])(?:(?:constant|const\.?|in|at) )*"
    r"(?:[FBC]Y[ ']?(?P<short>\d\d)|(?:[FBC]Y ?)?(?P<full>(?:19|20)\d\d))(?!\d|[-/]\d)(?:[ _]prices)?",
    re.IGNORECASE,
)
_IN_MONEY = rf"(?=[ _]?(?:{_MONEY.pattern}|(?i:dollars?|euros?|pounds|prices|terms|usd|eur|gbp)))"
_THEN_YEAR = re.compile(
    r"(?<![A-Za-z])(?:(?i:[TR]Y|YOE|year[- _]of[- _]expenditure|not[- _]inflation[- _]adjusted)"
    r"(?![A-Za-z])|(?i:(?:then|real|current)[- _]?years?|as[- _]?spent|nominal|money[- _]of[- _]the[- _]day)"
    rf"(?![A-Za-z])|(?i:current|outturn|escalated|cash){_IN_MONEY})"
)
_CONSTANT = re.compile(r"(?<![A-Za-z])(?:BY|(?i:constant|base[- _]year))(?![A-Za-z])")


def full_year(year: int) -> int:
    """Two-digit years run from 1950 to 2049."""
    return year if year >= 100 else year + (2000 if year < 50 else 1900)


def dollar_year(text: str) -> int | None:
    """2024 from 'Cost (FY24 $M)' or 'Cost, 2024 prices', but nothing from a span of years."""
    found = list(_DOLLAR_YEAR.finditer(text))
    if len(found) != 1 or re.search(
        r"\d\d ?(?:[-–]|to) ?(?:FY)?\d\d|(?:to|since|from|until|after|before) (?:FY)?\d", text
    ):
        return None
    return full_year(int(found[0]["short"] or found[0]["full"]))


def prices_in_title(title: str) -> str:
    """A year in a title is a dollar year only where money follows it, as in 'Vehicles, FY2019 $K'."""
    marks = (found for pattern in (_DOLLAR_YEAR, _THEN_YEAR) for found in pattern.finditer(title))
    money = re.compile(rf" ?(?:{_MONEY.pattern}|dollars|euros|pounds|prices|terms)")
    stated = []
    for mark in marks:
        after = money.match(title, mark.end())
        # 'Nominal designs' says nothing of money, where 'as spent' and 'then-year' can mean nothing else.
        if after or mark[0].endswith("prices") or (says_then_year(mark[0]) and not mark[0].isalpha()):
            stated.append(mark[0] + (after[0] if after else ""))
    return " ".join(stated)


def says_then_year(text: str) -> bool:
    return _THEN_YEAR.search(text) is not None


def says_constant(text: str) -> bool:
    return _CONSTANT.search(text) is not None


def without_year(text: str) -> str:
    rest = " ".join(_THEN_YEAR.sub("", _DOLLAR_YEAR.sub("", text)).split())
    return re.sub(r" ?[(\[] ?[)\]]|(?<=[(\[]) |,? (?=[)\]])", "", rest).strip(" ,;_")


def has_scale(unit: str) -> bool:
    """Whether money is counted in thousands or more."""
    return re.search(rf"(?<![A-Za-z])(?:{SCALE})(?![A-Za-z])|000", re.sub(CURRENCY, " ", unit)) is not None


def same_unit(first: str, second: str) -> bool:
    """'lb' is 'LBS', but 'm' is not 'ms'."""
    spellings = [unit.casefold().replace(" ", "") for unit in (first, second)]
    return len({unit.removesuffix("s") if len(unit) > 2 else unit for unit in spellings}) == 1


def conversion_factor(given: str, wanted: str) -> float | None:
    """What turns an amount in the `given` unit into the `wanted` one: 1000 from $B to $M. None if they differ in kind.

    As in a cell, an amount with a currency and no scale takes the scale of its column: $520 under $M is 520.
    """
    given, wanted = without_year(given), without_year(wanted)
    if same_unit(given, wanted):
        return 1.0
    if (given, wanted) == ("%", PER_CENT):
        return 100.0
    (own, own_power), (other, other_power) = _currency_and_power(given), _currency_and_power(wanted)
    if own_power is None or other_power is None or own not in ("", other):
        return None
    if not own_power:
        return 1.0
    return float(10 ** (own_power - other_power)) if other or other_power else None


def _currency_and_power(unit: str) -> tuple[str, int | None]:
    """The power of ten is None for anything but money."""
    found = re.fullmatch(rf"({SCALE})? ?({CURRENCY})? ?({SCALE})?", unit)
    if not found or unit == "m":
        return "", None
    scale = (found[1] or found[3] or "").lower()[:1]
    return _SIGNS.get(found[2], found[2] or ""), _POWERS.get(scale, 0)


def is_currency(text: str) -> bool:
    return re.fullmatch(CURRENCY, text) is not None


def is_money(text: str) -> bool:
    return _MONEY.fullmatch(without_year(text)) is not None


def is_unit(text: str) -> bool:
    """Whether a cell holds a unit and nothing else."""
    return bool(_BRACKETED.fullmatch(text) or is_money(text) or re.fullmatch(f"%|{MEASURE}", text))


def unit_in_header(header: str) -> str | None:
    """'$M' from 'Cost ($M)' or 'Cost in $M', and 'hours' from 'Cost [hours]', but nothing from 'Cost (est.)'."""
    for inside in _BRACKETED.findall(header):
        if _MONEY.search(inside) or re.search(rf"\b(?:{SCALE}|{MEASURE}|dollars|euros|pounds)$", inside):
            return str(inside).strip()
    found = _MONEY.search(header) or _SNAKE_MONEY.search(header)
    return found[0].replace("_", " ").strip() if found else None


def stated_unit(header: str) -> str | None:
    """Also 'kg' from 'mass_kg'."""
    ending = re.search(rf"[_,] ?({MEASURE})$", header, re.IGNORECASE)
    return unit_in_header(header) or (ending[1] if ending else None)
