"""Kinds of character, as patterns for `regex` in its version 1."""

_UNSPACED = r"\p{Han}\p{Hira}\p{Kana}\u30fc\uff70\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

UNSPACED = (
    rf"[[{_UNSPACED}]&&[\p{{L}}\p{{Nl}}]]"  # letters of scripts that put no space after a word
)
LETTER = rf"[[\w\xad\p{{No}}]--{UNSPACED}]"  # or digit, or accent

# One character as a reader sees it. \X takes quadratic time on a row of flags.
CHARACTER = r"(?:\p{RI}{2}|\S(?:[\p{M}\p{EMod}\U000e0020-\U000e007f]|\u200d\p{ExtPict}?)*+)"
