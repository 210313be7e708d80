"""Everything that a fit can be told. No setting is needed."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, ValidationError

from coursewise.errors import InputError
from coursewise.methods.kgmrm.settings import KgmrmSettings
from coursewise.text.settings import FusionSettings, TextSettings

Method = Literal["blend", "linear", "popular", "content", "fusion", "tfidf", "word2vec", "fasttext", "kgmrm"]
SignalName = Literal[
    "enrolment_links",
    "sequence",
    "peers",
    "audiences",
    "popularity",
    "catalogue_links",
    "topics",
    "attributes",
    "order",
    "borrowed",
]


class Settings(BaseModel):
    """The settings of a fit. "Methods" and "Course text" in the manual explain each."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    method: Method = "blend"
    seed: int = Field(default=0, ge=0, lt=2**31)
    liked_from: float = Field(
        default=4.0, description="A lower rating is not a like, and that course is not offered again."
    )
    penalty: tuple[PositiveFloat, NonNegativeFloat, PositiveFloat, NonNegativeFloat] | None = Field(
        default=None,
        description="Constant and share of the diagonal, for each of the two regressions. Unset: searched for.",
    )
    signals: tuple[SignalName, ...] | None = Field(
        default=None, description="The signals that the ranker of blend reads. Unset: all of them."
    )
    id_order: bool = Field(
        default=True, description="Whether the order of course ids stands in for launch dates. evaluate turns it off."
    )
    text: TextSettings = TextSettings()
    fusion: FusionSettings = FusionSettings()
    kgmrm: KgmrmSettings = KgmrmSettings()

    def uses(self, signal: str) -> bool:
        """Whether the ranker may read this `signal`."""
        return self.signals is None or signal in self.signals


def check_settings(values: Settings | Mapping[str, Any] | None, **changes: Any) -> Settings:
    """Settings from `values`, with those `changes` that are not None."""
    given = values.model_dump() if isinstance(values, Settings) else dict(values or {})
    try:
        return Settings.model_validate(given | {name: value for name, value in changes.items() if value is not None})
    except ValidationError as error:
        problems = [f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors()]
        raise InputError(f"These settings cannot be used. {'; '.join(problems)}.") from None
