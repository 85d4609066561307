"""What an agent sends, and how it must read on the page.

`reads` is the visible text. Compare it with runs of whitespace collapsed: a new line in it stands
for the gap between lines, blocks or cells. List markers are not part of the text.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    sent: str
    reads: str
    bold: str | None = None
    struck: str | None = None


AS_SENT = [
    # Ranges, times and labels
    "Between 4~6% over 18~48 months, or ~$310",
    "한도 500~3,000만원, 거치 1~~3년, 상환 5~~10년",
    "Status:approved on 09:15, case:K77, ratio 3:1",
    "금리:연 4.2%, 담당:김대리",
    # Masks
    "Cards ****1234 and ****9876",
    "Cards *1234 and *9876 at 6.1%*",
    "Call 010-**-**34 or 010-****-**77",
    "Held by J*** K** and M** L***",
    "Account **4821 of K**",
    "Born **/**/1990, SSN ***-**-6789",
    "홍*동, 김*수, 이**님과 박**님",
    "박**님은 6.4%** 적용",
    "*대상은 홍*동 고객",
    "PIN:\n***",
    "Write to j***@example.com or k***@example.com",
    # Arithmetic and footnotes
    "2500*12*3 = 90000 and 4 * 5 * 6 = 120",
    "P*r*(1+r)**n / ((1+r)**n - 1)",
    "From 5.9%* or 6.4%** a year",
    "*Interest is P*(1+r), kept in D:\\*.csv",
    "*Subject to approval\n**Fees apply",
    # Names, entities, backslashes and HTML
    "Fields __init__, _loan_id_ and PLAN_B_36; sign here ____",
    "&copy; 2027, &#36;5 &amp; AT&T",
    r"Saved in C:\temp\*.pdf and \\server\loans\_2027",
    "It ends in a backslash\\\nand goes on",
    "<b>5%</b> <!-- fee 2% --> <script>alert(1)</script>",
    "<div>\n3~4% and 5~6%\n</div>",
    "It`s 5% and that`s final",
    # The start of a line
    "-5% this year\n+3 points",
    "- 5%",
    "10,000\n- 500\n+ 3\n= 9,503",
    "> 650 is enough\n>= 720 is better",
    "#1 choice\n# of payments: 36",
    "1) Apply\n2) Sign",
    "36. three years\n60. five years",
    "2028. 3. 15. 만기",
    "1. 3. 2028",
    "Total 1,200\n=====",
    "::note\n::: 5 days",
    ":::warning\nLate fee 2%\n:::\nand 9 more",
    # Brackets and links that are not allowed
    "[2]: https-only\n[^a]: 0.5% fee\n\nSee [2] and [^a], [x] signed",
    "[Pay](javascript:alert(1)) or [log out](/logout)",
    "<ftp://example.com/a_b_c>",
    # Bare addresses
    "See https://example.com/a_b_c?x=1&y=~2*3#top, then www.example.com/~me_2.",
    "https://example.com/apply에서 3~5일, 7~9일",
    "https://example.com/a%20b&copy;x or first_last@example.com",
]

CASES = [
    *(Case(text, text) for text in AS_SENT),
    Case("You pay **$312.40** a month", "You pay $312.40 a month", bold="$312.40"),
    Case("**월 31만원(고정)**으로 계산", "월 31만원(고정)으로 계산", bold="월 31만원(고정)"),
    Case("금리는**4.2%**입니다", "금리는4.2%입니다", bold="4.2%"),
    Case('**"우대"**를 적용', '"우대"를 적용', bold='"우대"'),
    Case("**Term:**36 months", "Term:36 months", bold="Term:"),
    Case("**card ****1234** is on file", "card ****1234 is on file", bold="card ****1234"),
    Case("**4~6%** or 7~9%", "4~6% or 7~9%", bold="4~6%"),
    Case("From **5.9%*** a year", "From 5.9%* a year", bold="5.9%"),
    Case("***Note:** rates vary*", "Note: rates vary", bold="Note:"),
    Case("__Read this__ *now* or _later_", "Read this now or later", bold="Read this"),
    Case("~~9.1%~~에서 8.4%로", "9.1%에서 8.4%로", struck="9.1%"),
    Case("Quote `x*y*z:1~2~3` to us", "Quote x*y*z:1~2~3 to us"),
    Case("```text\n2*3*4 ~5~ \\* &amp;\n```", "2*3*4 ~5~ \\* &amp;"),
    Case("```7.5% fixed\n36 months\n```", "7.5% fixed\n36 months"),
    Case("Read [the 3~5 **terms**](https://example.com/t_1)", "Read the 3~5 terms", bold="terms"),
    Case("![Chart 1](https://example.com/c.png)", "Chart 1"),
    Case("[Call us](tel:1588-0000)", "Call us (1588-0000)"),
    Case("## Plan #\n> Due in 3~5 or 7~9 days", "Plan #\nDue in 3~5 or 7~9 days"),
    Case("- 12 months\n  - [x] 4~5%\n- 24 months", "12 months\n[x] 4~5%\n24 months"),
    Case("1. Apply\n2. Sign\n7. Repay", "Apply\nSign\n7. Repay"),
    Case("Sum\n---\n1,200", "Sum\n1,200"),
    Case("Fees:\n\n        2*3*4 = 24", "Fees:\n2*3*4 = 24"),
    Case("Term | APR\n--|--\n12 | 4~5% | 6~7%", "Term\nAPR\n12\n4~5% | 6~7%"),
    Case("First 1~2\r\n\r\n- then 3~4\r\n", "First 1~2\nthen 3~4"),
    Case("1,0\u200b00 won", "1,000 won"),
]
