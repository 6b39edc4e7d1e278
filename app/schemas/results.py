"""The shapes of results. The use cases return plain dicts of these shapes."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

ColumnType = Literal["number", "category", "datetime"]
Verdict = Literal["consistent", "too_narrow", "too_wide", "lopsided"]


class ResultWarning(BaseModel):
    code: str
    message: str
    column: str | None
    rows: list[int] = Field(description="The first 100 rows concerned, counted from 0.")
    count: int = Field(description="How many rows are concerned.")


class Target(BaseModel):
    name: str
    mean: float
    min: float
    max: float


class RowCounts(BaseModel):
    received: int
    used: int


class Feature(BaseModel):
    name: str
    type: ColumnType
    min: float | str | None = None
    max: float | str | None = None
    categories: list[str] | None = None
    typical: float | str | None = Field(None, description="The median or the commonest label.")
    missing: int


class Ignored(BaseModel):
    name: str
    reason: str


class Coefficient(BaseModel):
    name: str
    estimate: float
    std_error: float | None
    lower: float | None
    upper: float | None
    p_value: float | None = None
    quantile: float | None = None


class Learner(BaseModel):
    name: str
    weight: float


class Slice(BaseModel):
    column: str
    value: str | None
    rows: int
    coverage: float
    mean_width: float


class Validation(BaseModel):
    rows: int
    coverage: float | None
    mean_width: float | None
    interval_score: float | None
    rmse: float | None
    worst_slice: Slice | None
    note: str


class Guarantee(BaseModel):
    pi: str
    ci: str


class Outcomes(BaseModel):
    """What the training targets showed to be possible."""

    non_negative: bool
    whole: bool
    lowest: float | None = Field(description="A least value that many rows share.")
    highest: float | None = Field(description="A greatest value that many rows share.")


class Card(BaseModel):
    model: str
    version: int
    method: str
    level: float
    max_level: float | None
    created_at: str
    aliases: list[str]
    options: dict[str, Any]
    target: Target
    rows: RowCounts
    features: list[Feature]
    ignored: list[Ignored]
    coefficients: list[Coefficient] | None
    r2: float | None = None
    residual_std_error: float | None = None
    df: float | None = None
    learners: list[Learner] | None = None
    outcomes: Outcomes | None = None
    bias: float | None = Field(None, description="The measured shift that was added to the mean.")
    recalibrated_from: int | None = None
    validation: Validation
    guarantee: Guarantee
    warnings: list[ResultWarning]


class PredictedRow(BaseModel):
    """`id`, `levels`, `quantiles` and `thresholds` add keys."""

    model_config = ConfigDict(extra="allow")

    mean: float
    ci_lower: float
    ci_upper: float
    pi_lower: float
    pi_upper: float


class Predictions(BaseModel):
    model: str
    version: int
    method: str
    level: float
    predictions: list[PredictedRow] | dict[str, list[Any]] = Field(
        description="One result per row; an object of arrays when the table came as `columns`."
    )
    warnings: list[ResultWarning]


class CalibrationPoint(BaseModel):
    level: float
    coverage: float


class Miss(BaseModel):
    row: int
    actual: float
    pi_lower: float
    pi_upper: float


class Evaluation(BaseModel):
    model: str
    version: int
    method: str
    level: float
    rows: int
    coverage: float
    coverage_lower: float
    coverage_upper: float
    below: int
    above: int
    verdict: Verdict
    mean_width: float
    interval_score: float
    rmse: float
    mae: float
    r2: float | None
    calibration: list[CalibrationPoint]
    slices: list[Slice]
    worst: list[Miss]
    against: list["Evaluation"]
    warnings: list[ResultWarning]


class InspectedColumn(BaseModel):
    name: str
    type: ColumnType
    missing: int
    ignored: str | None = Field(description="Why training would leave the column out, if so.")


class Inspection(BaseModel):
    rows: int
    columns: list[InspectedColumn]
    preview: list[dict[str, Any]] = Field(description="The first rows, as they were read.")


class Job(BaseModel):
    job: str
    status: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    progress: float
    result: Card | None
    error: dict[str, Any] | None = Field(description="A problem, when the job has failed.")


class VersionSummary(BaseModel):
    model: str
    version: int
    method: str
    level: float
    target: str
    created_at: str
    aliases: list[str]


class ModelPage(BaseModel):
    models: list[VersionSummary]
    next: str | None = Field(description="Pass as `after` for the next page.")


class VersionPage(BaseModel):
    versions: list[VersionSummary]
    next: int | None = Field(description="Pass as `after` for the next page.")
