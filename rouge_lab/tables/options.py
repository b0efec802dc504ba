"""The choices that settle an ambiguous file, and how messages name them."""

import io
import shlex
from dataclasses import dataclass, fields

from rouge_lab.errors import Fix, RougeError

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";"}


def option_fix(sentence: str, name: str, value: object) -> Fix:
    """Put an option in the place of a sentence's "{}", as Python and as a shell spell it."""
    dashed = name.replace("_", "-")
    flag = f"--no-{dashed}" if value is False else f"--{dashed} {shlex.quote(str(value))}"
    return Fix(
        python=sentence.replace("{}", f"{name}={value!r}", 1), shell=sentence.replace("{}", flag, 1)
    )


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """See `read_table`. None means that the file decides."""

    encoding: str | None = None
    delimiter: str | None = None
    quoting: bool = True
    decimal: str | None = None
    header_line: int | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.encoding is not None:
            try:
                io.TextIOWrapper(io.BytesIO(), self.encoding)
            except (LookupError, TypeError, ValueError):
                raise RougeError(
                    f"Unknown encoding {self.encoding!r}. Usual ones are utf-8, cp1252 and utf-16."
                ) from None
        if self.delimiter is not None:
            delimiter = _DELIMITER_NAMES.get(self.delimiter, str(self.delimiter))
            if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
                raise RougeError(
                    "The delimiter must be one ASCII character, such as ',' or ';', or the word "
                    f"'tab', not {self.delimiter!r}."
                )
            object.__setattr__(self, "delimiter", delimiter)
        if self.decimal not in (None, ".", ","):
            raise RougeError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        line = self.header_line
        if line is not None and (not isinstance(line, int) or line < 1):
            raise RougeError(f"The header line is a line number from 1 up, not {line!r}.")

    def allow_only(self, *usable: str, because: str) -> None:
        """Refuse every option that is set but has no meaning for the file at hand."""
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name not in usable and value != field.default:
                raise RougeError("Leave out", option_fix(f"{{}}: {because}.", field.name, value))
