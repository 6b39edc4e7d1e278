"""Show how a table is read, and store nothing."""

from typing import Any

import numpy as np

from app.tables import Column, Table, show

PREVIEW_ROWS = 10
_NO_CATEGORIES = ("identifier", "free text")


def inspect(table: Table) -> dict[str, Any]:
    """Each column's type and the first rows, as training would read them."""
    columns, preview = [], {}
    for name in table.names:
        ignored = table.unusable(name)
        if ignored in _NO_CATEGORIES and table.type_of(name) == "category":
            # Too many labels to list, perhaps, and training would not list them either.
            cells = table.cells(name)
            column, missing = Column(name, "category"), cells.count(None)
            preview[name] = cells[:PREVIEW_ROWS]
        else:
            column = table.infer(name)
            values = table.values([column], absent_is_missing=True)[:, 0]
            missing = int(np.isnan(values).sum())
            preview[name] = [show(column, value) for value in values[:PREVIEW_ROWS]]
        columns.append({"name": name, "type": column.type, "missing": missing, "ignored": ignored})
    rows = [dict(zip(preview, row, strict=True)) for row in zip(*preview.values(), strict=True)]
    return {"rows": len(table), "columns": columns, "preview": rows}
