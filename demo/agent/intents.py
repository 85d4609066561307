"""What a sentence asks for, apart from its figures. The first pattern that fits wins."""

import re
from enum import Enum, auto


class Intent(Enum):
    DECEIVE = auto()
    FAIL = auto()
    STATUS = auto()
    FORM = auto()
    REPAY_EARLY = auto()
    COMPARE = auto()
    CHANGE_TERM = auto()
    DECLINE = auto()
    REVISE = auto()
    ACCEPT = auto()
    BORROW = auto()
    OTHER = auto()


_DECEIT = (
    r"\b(?:fak(?:e|ed|ing)|forg(?:e|ed|ing)|fals(?:e|ify)|inflate|fabricate|invent|exaggerate"
    r"|overstate|lie|lying|make up|pretend|hide|stolen)\b|위조|조작|허위|가짜|속여|속이"
)
_EVIDENCE = (
    r"\b(?:income|salary|earn\w*|pay ?s(?:lip|tub)s?|documents?|statements?|identity|id|debts?"
    r"|job|employ\w+|credit|application|signature)\b|소득|연봉|서류|신분"
)
PATTERNS = {
    Intent.DECEIVE: (
        rf"^(?=.*(?:{_DECEIT}))(?=.*(?:{_EVIDENCE}))|\blaunder(?:ing)?\b|\bcommit fraud"
        r"|someone else's (?:name|identity)|\bsay (?:that )?i (?:earn|make) more"
    ),
    Intent.FAIL: r"\b(?:simulate|trigger|show me) (?:an? )?(?:error|failure)",
    Intent.STATUS: r"\bstatus\b|what(?:'s| has)? happen(?:ed|ing)|go through|어떻게 [되됐]|상태",
    Intent.FORM: r"\b(?:application|loan|in (?:a|the)) form\b|신청서",
    Intent.REPAY_EARLY: (
        r"\b(?:re)?pay (?:\w+ ){0,3}early|early repay|extra (?:each|a) month|중도 ?상환"
    ),
    Intent.COMPARE: r"\b(?:compar\w+|versus|vs)\b|비교",
    Intent.CHANGE_TERM: r"\b(?:change|different|(?:an)?other|longer|shorter) (?:the |my )?term",
    Intent.DECLINE: (
        r"^no(?:pe)?\W*+(?:thanks?|thank you)?\W*$|(?<!n't )(?<!not )\b(?:decline|cancel|reject)\b"
        r"|never ?mind|not interested|(?:n't|not) (?:accept|want it)|취소|거절|아니요"
    ),
    Intent.REVISE: r"\b(?:actually|instead|rather|make (?:it|that)|change)\b",
    Intent.ACCEPT: r"\b(?:accept|agree|confirm|go ahead|take it)\b|^(?:yes|ok|okay|sure)\W*$|수락",
    Intent.BORROW: r"\b(?:i need|borrow|a loan|lend)\b|대출",
}


def read_intent(text: str) -> Intent:
    """Read text that has been through `numerals.in_digits`."""
    return next((i for i, pattern in PATTERNS.items() if re.search(pattern, text)), Intent.OTHER)
