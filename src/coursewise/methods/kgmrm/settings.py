"""KGMRM's settings."""

from pydantic import BaseModel, ConfigDict, Field


class KgmrmSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    dimensions: int | None = Field(
        default=None, ge=1, le=256, description="Size of every vector (d). Unset: 16 or 32, by data."
    )
    low_layers: int = Field(default=1, ge=1, le=8, description="Connection units, and dense layers beside them (L).")
    tail_layers: int = Field(
        default=1, ge=1, le=8, description="Dense layers that predict a tail from a head and a relation."
    )
    graph_interval: int = Field(
        default=1, ge=1, description="Passes over the enrolments for each pass over the triples (t)."
    )
    graph_weight: float = Field(
        default=20.0, ge=0, le=100, description="Weight of the graph's loss (λ1); 0 turns it off."
    )
    penalty: float | None = Field(
        default=None,
        ge=0,
        le=100,
        description="Weight of the squared parameters in a batch's loss (λ2). Unset: 0.02 to 0.2.",
    )
    learning_rate: float = Field(default=0.01, gt=0, le=1, description="Adam's step on enrolments.")
    graph_learning_rate: float = Field(default=0.01, gt=0, le=1, description="Adam's step on triples.")
    batch_size: int | None = Field(
        default=None, ge=1, description="Examples in a batch. Unset: about a hundredth of the pairs."
    )
    negatives: int | None = Field(
        default=None,
        ge=1,
        le=50,
        description="Negatives for each positive: labels of 0, then sampled. Unset: 4 to 16.",
    )
    epochs: int = Field(default=60, ge=1, le=10_000, description="The most passes over the enrolments.")
    patience: int = Field(default=10, ge=1, description="Stop after this many passes without a better validation AUC.")
