"""Show how a table is read, and store nothing."""

from typing import Any

import numpy as np

from app.schemas.options import InspectOptions
from app.tables import Table, show

PREVIEW_ROWS = 10


def inspect(table: Table, options: InspectOptions) -> dict[str, Any]:
    """Each column's type and the first rows, as training would read them."""
    labels = {table.require(name, "option 'categorical'") for name in options.categorical or ()}
    columns, preview = [], {}
    for name in table.names:
        ignored = None if name in labels else table.unusable(name)
        kind = "category" if name in labels else table.type_of(name) or "number"
        if ignored and kind == "category":
            # Training would not list these labels, and there may be millions.
            cells = table.cells(name)
            missing, preview[name] = cells.count(None), cells[:PREVIEW_ROWS]
        else:
            column = table.infer(name, kind)
            values = table.values([column], absent_is_missing=True)[:, 0]
            missing = int(np.isnan(values).sum())
            preview[name] = [show(column, value) for value in values[:PREVIEW_ROWS]]
        columns.append({"name": name, "type": kind, "missing": missing, "ignored": ignored})
    rows = [dict(zip(preview, row, strict=True)) for row in zip(*preview.values(), strict=True)]
    return {"rows": len(table), "columns": columns, "preview": rows}
