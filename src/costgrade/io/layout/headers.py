"""What a column's header says about it, judged by whole words."""

import re

from costgrade.core.text import words

_NUMBERED = (
    "serial|row|line|item|part|project|programme|program|contract|ref|reference|case|record|id|job|s|sl|sr"
    "|proj|prog|pgm|model|tail|drawing|order|system|aircraft|sample|entry|obs|observation|seq|sequence"
)
_IDENTIFIER = re.compile(
    rf"(.* )?(id|uid|uuid|identifier)|(({_NUMBERED}) )?(no|nr|num|number|#)|({_NUMBERED}) code"
    r"|row|serial|ref|wbs|s / n|unnamed \d+|column [a-z]|序号|编号"
)
_MAYBE_IDENTIFIER = re.compile(r"index|idx|item|code|key|seq|sequence|sn|obs|case|model|variant")
_NAME = re.compile(r"(.* )?name|programme|program|project|title|designation|名称|型号")
_NOTES = re.compile(r"(.* )?(notes?|comments?|remarks?|description|url|备注)( \d+)?")
_DATE = re.compile(r"(.* )?([a-z]?year|date|fy|年份|日期)( .*)?")
_EVENT = re.compile(
    r"(.* )?(start|end|finish|launch|flight|deliver|award|complet|sign|ioc)(y|e?d|ion)?( on)?"
)
_RATE = re.compile(r"\b(per|a|man|staff|person|work|to) (year|date)|/ year|fy \d|year \d")


def _says(pattern: re.Pattern[str], header: str) -> bool:
    return pattern.fullmatch(" ".join(words(header))) is not None


def says_identifier(header: str) -> bool:
    return _says(_IDENTIFIER, header)


def may_say_identifier(header: str) -> bool:
    return _says(_MAYBE_IDENTIFIER, header)


def says_name(header: str) -> bool:
    return _says(_NAME, header)


def says_notes(header: str) -> bool:
    return _says(_NOTES, header)


def says_currency(header: str) -> bool:
    return bool({"currency", "ccy", "unit", "units"} & set(words(header)))


def says_event(header: str) -> bool:
    return _says(_EVENT, header)


def says_date(header: str) -> bool:
    """A point in time: not a rate such as 'hours per year', nor a span such as 'life (year)'."""
    outside_brackets = re.sub(r"[(\[].*", "", header)
    return _says(_DATE, outside_brackets) and not _RATE.search(" ".join(words(outside_brackets)))
