"""Pictures of an evaluation."""

from functools import partial
from typing import Literal

from app.plots.subjects import Result
from app.registry import Registry
from app.schemas.options import EvaluateOptions
from app.service.evaluate import Scored, score_models
from app.service.sweep import sweep
from app.tables import Table


def picture(
    registry: Registry, table: Table, options: EvaluateOptions, format: Literal["png", "svg"]
) -> bytes:
    # Matplotlib loads with the first picture, not with the service.
    from app.plots.bands import draw_bands
    from app.plots.calibration import draw_calibration
    from app.plots.ranked import draw_sorted
    from app.plots.style import render

    plot = options.plot or ("sorted" if options.against and not options.feature else "bands")
    scored = score_models(registry, table, options)
    results = [_result(each) for each in scored]
    if plot == "bands":
        along = sweep(scored[0], table, options.feature)
        return render(partial(draw_bands, results[0], along), format)
    return render(partial(draw_sorted if plot == "sorted" else draw_calibration, results), format)


def _result(scored: Scored) -> Result:
    report = scored.report
    return Result(
        model=f"{report['model']}@{report['version']} ({report['method']})",
        target=scored.model.target.name,
        level=report["level"],
        actual=scored.actual,
        lower=scored.lower,
        upper=scored.upper,
        coverages={point["level"]: point["coverage"] for point in report["calibration"]},
        flattered=any(warning["code"] == "training_rows" for warning in report["warnings"]),
    )
