"""Separates a prompt's English from its syntax, without moving a character.

The result is a *mask*: a copy as long as the prompt, so that an offset means the same in both.

    In the prompt                              In the mask
    (rain:1.2), [dusk], # a comment            spaces in place of brackets, weights and comments
    <lora:ink:1>, embedding:x, BREAK, AND      line breaks, which end a clause
    {goat|pony}, [goat:pony:0.5]               the first option alone
    __nature/animals__                         its noun: animals
    "OPEN LATE"                                one ", which stands for the lettering
    \\(bird\\)                                   one ~, which marks an aside
"""

import re
from bisect import bisect_left
from dataclasses import dataclass

from ...errors import EpigError
from .brackets import Parentheses, check_depth, read_parentheses
from .fields import Fields, Span, read_fields
from .lists import class_of

MAX_LENGTH = 20_000

_HAS_SYNTAX = re.compile(r"""[][(){}<>"“«「#/\\|:^@+=]|_[_.o]|--|BREAK|AND|ADD|['‘](?!s\b)""")
_SYNTAX = re.compile(
    r"""
      (?P<emoticon> (?<![^\s,]) (?: >?[:;][dDoOpPtT3<>/|()] | [dD]: | [\^>o@=+.]_[\^<o@=+.] ) (?=\s*(?:,|$)) )  # :d
    | (?P<colour> \#(?:[0-9a-fA-F]{8}|[0-9a-fA-F]{6}|(?=[a-fA-F]*\d)[0-9a-fA-F]{3})\b )                     # #ff0088
    | (?P<comment> /\*(?s:.*?)(?:\*/|\Z) | (?<!:)//.* | (?<!\w)\#(?![^\s\#]).* | (?<![^\n])\#.*(?=\n) | (?<=\n)\#.* )
    | (?P<option> (?<!\S)--[a-z]+\b.* )                                                     # --ar 16:9 --no fog
    | (?P<tag> <[^<>\n]*> | \b(?:embedding|artist|rating):[^\s,()]+ | \bhttps?://[^\s,()]+ )    # <lora:ink:0.7>
    | (?P<region> (?::\s*-?[\d.]+\s*)?\b(?:BREAK|AND|ADD(?:COMM|BASE|COL|ROW))\b | \[SEP\] )    # :1.2 AND
    | (?P<last_weight> (?<![:\d]):\s*-?[\d.]+\s*\Z )                                        # a barn :0.8
    | (?P<emphasis> (?<![^\s,])-?\d*\.?\d+::[^:\n{}|]*:: )                                  # -1::fog::
    | (?P<part_weight> ::(?:\ ?-?\d*\.?\d+)? )                                              # goat::2
    | (?P<wildcard> (?<!\w)__[^\s_,][^\s,()]{0,200}?(?:\([^()\n]*\))?__ )                   # __animals__
    | (?P<quotation> "[^"\n]*" | “[^“”\n]*” | «[^«»\n]*» | 「[^「」\n]*」
        | (?<![\w'’])['‘](?!s\b)\w(?:[^'‘’\n]|(?<=\w)['’](?=\w))*(?<!\s)['’](?!\w)          # 'it's open'
        | (?<=[a-z]{2})'(?!(?:s|t|ve|ll|re|d|m)\b)(?<!s')\w[^'\n]*'(?!s\b) )                # says'open'
    | (?P<unfinished> (?<!\S)["“](?=\w) )                                                   # says "open
    | (?P<aside> \\\([^()\n]*\\\) | \\[][(){}] )                                            # \(bird\)
    | (?P<open> \$?\{ | \[ )
    | (?P<close> [}\]] )
    | (?P<divider> [|:] )
    """,
    re.VERBOSE,
)
# What stands before a choice's first option: "${figure:", "{2$$", "{0.5::" or "["
_CHOICE_PREFIX = re.compile(r"\$\{\w+[:=]?!?|\{[~@!]?(?:[\d-]+\$\$(?:[^$|{}]*\$\$)?)?(?:[\d.]+::)?|\[")
_TITLE_ENDS = re.compile(r"\s*(?:$|[,.;|\n]|by\b)")  # '"The Harbour" by Turner'
_NO_BRACKETS = str.maketrans("()[]{}\\", "       ")


@dataclass(frozen=True)
class Syntax:
    mask: str
    fields: Fields
    parentheses: Parentheses
    atoms: tuple[Span, ...] = ()
    """Choices, schedules, quotations, comments and the like, which no insertion may enter."""
    enclosures: tuple[Span, ...] = ()
    """The outermost atoms, brackets and weighted stretches. A clause is added outside them."""
    walls: tuple[int, ...] = ()
    """Where a part of the prompt ends: at BREAK, a region's weight, an option or the end of a field."""
    unclosed: int = MAX_LENGTH + 1
    """Where a bracket or quotation opens that nothing closes. A clause is added before it."""

    def atom_at(self, offset: int) -> Span | None:
        """The widest atom that an insertion at `offset` would split."""
        at = bisect_left(self.atoms, (offset,)) - 1
        return self.atoms[at] if at >= 0 and offset < self.atoms[at][1] else None

    def way_out(self, offset: int) -> int:
        """The first offset from `offset` on that is outside every enclosure."""
        at = bisect_left(self.enclosures, (offset,)) - 1
        return max(offset, self.enclosures[at][1]) if at >= 0 else offset

    def wall_after(self, offset: int) -> int:
        at = bisect_left(self.walls, offset)
        return self.walls[at] if at < len(self.walls) else len(self.mask)


def read_syntax(prompt: str) -> Syntax:
    """Raises EpigError if the prompt is not text, too long or nested too deep."""
    if not isinstance(prompt, str):
        raise EpigError(f"The prompt must be text, not {type(prompt).__name__}.")
    if len(prompt) > MAX_LENGTH:
        raise EpigError(f"The prompt has {len(prompt):,} characters and the limit is {MAX_LENGTH:,}. Shorten it.")
    fields = read_fields(prompt)
    if fields.descriptions == ((0, len(prompt)),) and not _HAS_SYNTAX.search(prompt):
        return Syntax(prompt, fields, Parentheses())
    return _Scanner(_only_descriptions(prompt, fields), fields).scan()


def _only_descriptions(prompt: str, fields: Fields) -> str:
    """The prompt with line breaks in place of its labels and of all that describes nothing."""
    text = ["\n"] * len(prompt)
    for start, end in fields.descriptions:
        text[start:end] = _unescaped(prompt[start:end]) if fields.is_json else prompt[start:end]
    for _, (start, end) in fields.labels:
        text[start:end] = "\n" * (end - start)
    return "".join(text)


def _unescaped(json_text: str) -> str:
    r"""Text of the same length in which \" is a quotation mark, \n is blank and \u00e9 is part of its word."""
    text = re.sub(r'\\"(.*?)\\"', r'" \1 "', json_text)
    return re.sub(r"\\u....|\\.", lambda escape: "xxxxxx" if len(escape[0]) == 6 else "  ", text)


def _merged(spans: list[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return tuple(merged)


class _Scanner:
    """Each group of _SYNTAX is handled by the method of its name."""

    def __init__(self, text: str, fields: Fields) -> None:
        self.text, self.fields = text, fields
        self.mask = list(text.translate(_NO_BRACKETS))
        self.atoms: list[Span] = []
        self.enclosures: list[Span] = []
        self.walls = [end for _, end in fields.descriptions]
        self.unclosed = [MAX_LENGTH + 1]
        self.opened: list[list[int]] = []  # each open bracket's offset, then its dividers'
        self.first_word = len(text) - len(text.lstrip(" \t\r\n(["))
        self.part_start = self.first_word  # of the part that the next "::" weighs
        self.has_regions = False

    def scan(self) -> Syntax:
        parentheses = read_parentheses(self.text)
        for match in _SYNTAX.finditer(self.text):
            getattr(self, match.lastgroup or "")(*match.span())
        atoms = _merged(self.atoms)
        self.weights(parentheses, Syntax("", self.fields, parentheses, atoms))
        self.unclosed += [opened[0] for opened in self.opened]
        if parentheses.unclosed is not None:
            self.unclosed.append(parentheses.unclosed)
        enclosures, walls = _merged(self.atoms + self.enclosures), tuple(sorted(self.walls))
        return Syntax("".join(self.mask), self.fields, parentheses, atoms, enclosures, walls, min(self.unclosed))

    def fill(self, start: int, end: int, character: str) -> None:
        self.mask[start:end] = character * (end - start)

    def hide(self, start: int, end: int, sign: str = " ") -> None:
        """Make an atom of a stretch, and show only `sign` of it."""
        self.atoms.append((start, end))
        self.fill(start, end, " ")
        self.mask[end - 1] = sign

    def weights(self, parentheses: Parentheses, so_far: Syntax) -> None:
        """Parentheses inside a clause stay, since they part its words: "a girl (fox ears:1.2)"."""
        for group in parentheses.groups:
            self.enclosures.append((group.start, group.end))
            if so_far.atom_at(group.start + 1) or so_far.atom_at(group.end - 1):
                continue
            self.fill(group.stop, group.end, " ")
            before = self.text[max(0, group.start - 3) : group.start].rstrip()[-1:]
            if before == ")":  # "(rain)(dusk)" is two clauses
                self.mask[group.start] = ","
            elif before.isalnum():
                self.mask[group.start], self.mask[group.end - 1] = "(", ")"

    def emoticon(self, start: int, end: int) -> None:
        self.atoms.append((start, end))
        self.mask[start:end] = self.text[start:end]

    def colour(self, start: int, end: int) -> None:
        self.atoms.append((start, end))

    def comment(self, start: int, end: int) -> None:
        self.hide(start, end)

    def tag(self, start: int, end: int) -> None:
        self.hide(start, end, "\n")

    def option(self, start: int, end: int) -> None:
        self.hide(start, end, "\n")
        self.walls.append(start)

    def region(self, start: int, end: int) -> None:
        if self.text[start:end] == "AND" and self.text.isupper():  # "A CAT AND A DOG"
            return
        self.has_regions = True
        self.option(start, end)

    def last_weight(self, start: int, end: int) -> None:
        if self.has_regions:
            self.option(start, end)

    def emphasis(self, start: int, end: int) -> None:
        if self.text[start] == "-":  # a negative weight asks for less of it
            self.hide(start, end, "\n")
            return
        self.enclosures.append((start, end))
        self.hide(start, self.text.index("::", start) + 2)
        self.hide(end - 2, end)

    def part_weight(self, start: int, end: int) -> None:
        if self.opened:  # "[smiling::0.6]"
            self.opened[-1].append(start)
            return
        self.enclosures.append((self.first_word, end))
        self.hide(self.part_start if "-" in self.text[start:end] else start, end, "\n")
        self.part_start = end

    def wildcard(self, start: int, end: int) -> None:
        """`__nature/wild_animals__` is read as "animals", and `__people/jobs__` as "people"."""
        name_end = start + len(self.text[start:end].partition("(")[0])
        words = list(re.compile(r"[^\W_]+").finditer(self.text, start, name_end))
        creatures = [word for word in words if class_of(word[0].lower()) in ("person", "animal")]
        self.hide(start, end)
        for noun in (creatures or words)[-1:]:
            self.mask[noun.start() : noun.end()] = noun[0]

    def quotation(self, start: int, end: int) -> None:
        if start == self.first_word and _TITLE_ENDS.match(self.text, end):  # the picture's title, so it is read
            self.atoms.append((start, end))
            self.mask[start] = self.mask[end - 1] = " "
        else:
            self.hide(start, end, '"')

    def unfinished(self, start: int, end: int) -> None:
        self.unclosed.append(start)
        self.fill(start, end, " ")

    def aside(self, start: int, end: int) -> None:
        self.hide(start, end, "~")

    def open(self, start: int, end: int) -> None:
        self.opened.append([start])
        check_depth(len(self.opened))

    def divider(self, start: int, end: int) -> None:
        if self.opened:
            self.opened[-1].append(start)
        elif self.text[start] == "|":
            self.mask[start] = ","

    def close(self, _: int, end: int) -> None:
        if not self.opened:
            return
        start, *dividers = self.opened.pop()
        self.enclosures.append((start, end))
        prefix = _CHOICE_PREFIX.match(self.text, start)
        first_option = prefix.end() if prefix else start + 1
        if dividers or first_option > start + 1:
            self.atoms.append((start, end))
            self.fill(start, first_option, " ")
            self.fill(next((at for at in dividers if at >= first_option), end), end, " ")
