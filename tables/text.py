"""From a file's bytes to its lines."""

import logging
import re
from collections.abc import Iterator

from ..errors import EpigError, needs

# What Excel and Notepad write around the world. Each further candidate is one more to mistake a short file for.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "mac-roman", "cp1251", "cp932", "gb18030", "big5hkscs", "cp949"),
)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")  # "a cat\r\n", or a last line that has no ending


def decode(data: bytes, file_name: str) -> str:
    with needs("chardet"):
        import chardet
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)["encoding"] or "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise EpigError(f"{file_name} is not a text file. Save it as CSV (UTF-8).") from None
    if not encoding.lower().startswith(("utf", "ascii")):
        logging.getLogger(__name__).warning(
            "%s was read as %s. If any letter comes out wrong, save the file as UTF-8.", file_name, encoding
        )
    return text


def lines_of(text: str) -> Iterator[str]:
    """The lines with their endings, one at a time. Unlike `splitlines`, only CR and LF end one."""
    return (match[0] for match in _LINE.finditer(text))
