"""The options of each use case."""

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from app.errors import Invalid
from app.schemas.methods import METHODS

LARGEST_NUMBER = 1e100
MAX_NUMBERS_LISTED = 100
MAX_NAMES_LISTED = 2000
MAX_RESAMPLES = 5000
MAX_AGAINST = 8
ROW_ORDER = "row_order"

NAME = "[a-z0-9][a-z0-9_-]{0,63}"
ALIAS = "[a-z][a-z0-9_-]{0,63}"


def _no_boolean(value: object) -> object:
    """pydantic would read `"floor": false` as a floor of 0."""
    if isinstance(value, bool):
        raise ValueError("Give a number, or leave the option out")
    return value


ModelName = Annotated[str, Field(pattern=f"^{NAME}$")]
AliasName = Annotated[str, Field(pattern=f"^{ALIAS}$")]
Reference = Annotated[str, Field(pattern=f"^{NAME}(@([0-9]{{1,9}}|{ALIAS}))?$")]
ColumnName = Annotated[str, Field(min_length=1, max_length=1000)]
ColumnNames = Annotated[list[ColumnName], Field(max_length=MAX_NAMES_LISTED)]
Share = Annotated[float, Field(gt=0, lt=1)]
Shares = Annotated[list[Share], Field(max_length=MAX_NUMBERS_LISTED)]
Number = Annotated[
    float, Field(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER), BeforeValidator(_no_boolean)
]

if TYPE_CHECKING:
    MethodName = str
else:
    MethodName = Literal[tuple(METHODS)]

_EXISTING = "The model: `houses` (newest version), `houses@3` or `houses@production`."
_LEVEL = "The share of outcomes that an interval should hold. Default: the model's level."


class ReadOptions(BaseModel):
    """How to read a file. Needed only where it is ambiguous."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    day_first: bool | None = Field(None, description="Whether 03/04/2020 is the 3rd of April.")
    missing: list[str] | None = Field(
        None, max_length=MAX_NUMBERS_LISTED, description="More markers of a missing value."
    )
    header: bool | None = Field(
        None, description="`false`: no header row; columns are `column_1`, `column_2`, …"
    )
    sheet: str | None = Field(None, description="The sheet of a workbook.")
    encoding: str | None = Field(
        None, description="A text encoding other than UTF-8, UTF-16 or Windows-1252."
    )


class InspectOptions(ReadOptions):
    categorical: ColumnNames | None = Field(None, description="Columns to treat as labels.")


class TrainOptions(ReadOptions):
    model: ModelName = Field(description="The name to save under.")
    target: ColumnName = Field(description="The column to predict.")
    method: MethodName = Field("auto", description="How to fit.")
    level: Share = Field(0.95, description="The model's default level.")
    features: ColumnNames | None = Field(None, description="Columns to use. Default: all.")
    exclude: ColumnNames | None = Field(None, description="Columns to leave out.")
    categorical: ColumnNames | None = Field(None, description="Columns to treat as labels.")
    id: ColumnName | None = Field(None, description="A column that predictions echo.")
    floor: Number | None = Field(None, description="The least that the target can be.")
    ceiling: Number | None = Field(None, description="The most that the target can be.")
    seed: int = Field(0, ge=0, lt=2**63, description="The same seed gives the same model.")
    weight: ColumnName | None = Field(
        None, description="Positive weights: a row's noise variance goes as 1/weight."
    )
    group: ColumnName | None = Field(
        None, description="Marks rows that belong together; intervals then hold for new groups."
    )
    time: ColumnName | None = Field(
        None, description="The column that orders the rows, or `row_order`."
    )
    by: ColumnName | None = Field(None, description="Each of its segments gets the level.")
    wait: bool = Field(True, description="`false`: answer at once with a job to poll.")

    transform: Literal["log"] | None = Field(None, description="`ols`: fit the target's log.")
    resamples: int | None = Field(
        None,
        ge=2,
        le=MAX_RESAMPLES,
        description="`bootstrap`: refits. Default: 400 linear, 100 otherwise.",
    )
    learner: Literal["linear", "forest", "boosting"] | None = Field(
        None, description="`bootstrap`: what is refitted. Default: `linear`."
    )
    calibrate: bool | None = Field(
        None, description="`quantile` and `gbm`: `false` gives the fitted quantiles as they are."
    )
    prediction: ColumnName | None = Field(
        None, description="`external`: the column of your own model's predictions."
    )

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        for name, value in self:
            owners = [key for key, method in METHODS.items() if name in method.options]
            if value is not None and owners and self.method not in owners:
                raise Invalid(
                    "option_not_for_method",
                    f"Method '{self.method}' has no option '{name}'. "
                    f"Drop it, or set method to {' or '.join(owners)}.",
                    option=name,
                )
        if self.method == "external" and self.prediction is None:
            raise Invalid(
                "missing_option",
                "Method 'external' needs 'prediction': the column of your model's predictions.",
                option="prediction",
            )
        if self.calibrate is False and (self.time or self.by):
            raise Invalid(
                "option_not_for_method",
                "'time' and 'by' work by calibrating, which calibrate=false turns off. "
                f"Use method '{self.method}' with calibrate=true.",
                option="time" if self.time else "by",
            )
        if self.floor is not None and self.ceiling is not None and self.floor >= self.ceiling:
            raise Invalid("invalid_option", "'floor' must be below 'ceiling'.", option="floor")
        return self


class PredictOptions(ReadOptions):
    model: Reference = Field(description=_EXISTING)
    level: Share | None = Field(None, description=_LEVEL)
    levels: Shares | None = Field(None, description="Further prediction intervals.")
    quantiles: Shares | None = Field(None, description="Quantiles of the outcome.")
    thresholds: list[Number] | None = Field(
        None,
        max_length=MAX_NUMBERS_LISTED,
        description="Values for which to give the chance of a higher outcome.",
    )


class EvaluateOptions(ReadOptions):
    model: Reference = Field(description=_EXISTING)
    level: Share | None = Field(None, description=_LEVEL)
    by: ColumnName | None = Field(None, description="A column to slice the result on.")
    against: list[Reference] | None = Field(
        None, max_length=MAX_AGAINST, description="Other models to score on the same rows."
    )
    tolerance: float | None = Field(
        None, ge=0, lt=1, description="Slack in the verdict. Default: (1 − level) / 5."
    )
    plot: Literal["bands", "sorted", "calibration"] | None = Field(
        None, description="Which picture to draw, when a picture is asked for."
    )
    feature: ColumnName | None = Field(None, description="The horizontal axis of `bands`.")


class RecalibrateOptions(ReadOptions):
    model: Reference = Field(description=_EXISTING)
    by: ColumnName | None = Field(
        None, description="Each of its segments gets the level. Default: the model's own."
    )
