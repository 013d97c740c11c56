"""CSV and TSV files, as spreadsheets and programs save them. This package needs nothing of the language.

`reader` finds the separator and the header, and gives every cell as text. `columns` decides what each column holds,
and `numerals` reads a number as people write it. A file that cannot be read one way for sure raises `Fault`.
"""

from kinescript.media.tables.reader import Table, read_table

__all__ = ["Table", "read_table"]
