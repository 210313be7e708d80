"""Settings of the text pipeline and of the published fusion method."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator, model_validator

TextField = Literal["title", "description", "objectives"]
Word = Annotated[str, StringConstraints(pattern=r"\w")]


class TextSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    language: str = Field(
        default="en",
        description="Two-letter code of the language to stem and drop stop words for. Chinese is always read.",
    )
    stop_words: tuple[Word, ...] = Field(default=(), description="Further words to ignore.")
    terms: tuple[Word, ...] = Field(
        default=(), description="Words and phrases to keep whole, even if they are stop words."
    )
    attributes: tuple[str, ...] = Field(
        default=("category", "concepts", "department", "keywords", "skills", "subject", "tags", "theme", "topics"),
        description="Columns that say what a course is about, read as part of its text.",
    )
    encoder: str | None = Field(
        default=None, description="Name or folder of a sentence-transformers model to add. Needs the neural extra."
    )

    @field_validator("language")
    @classmethod
    def _known_language(cls, language: str) -> str:
        from stopwordsiso import langs

        if language not in langs():
            raise ValueError(f"choose one of {', '.join(sorted(langs()))}")
        return language


class FusionSettings(BaseModel):
    """The defaults are those of Huang (2023). The paper leaves `epochs`, `window` and `min_count` open."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    fields: tuple[TextField, ...] = Field(
        default=("description",), min_length=1, description="The text that is compared."
    )
    keywords: int = Field(
        default=10, ge=1, description="How many of a course's heaviest words make its semantic vector."
    )
    vectors: Literal["word2vec", "fasttext"] = Field(
        default="word2vec", description="The word vectors that fusion trains."
    )
    architecture: Literal["cbow", "skip-gram"] = Field(
        default="cbow", description="What the word vectors learn to predict."
    )
    loss: Literal["negative-sampling", "hierarchical-softmax"] = Field(
        default="negative-sampling", description="How the word vectors are trained."
    )
    dimensions: int = Field(default=300, ge=1, le=2048, description="Size of a word vector.")
    epochs: int = Field(default=30, ge=1, le=1000, description="Passes over the catalogue.")
    window: int = Field(default=5, ge=1, le=100, description="Words of context on each side.")
    min_count: int = Field(default=2, ge=1, description="Rarer words get no vector.")
    vector_file: str | None = Field(
        default=None,
        description="Pretrained vectors in word2vec format (binary if named .bin), used instead of training.",
    )
    alpha: float = Field(default=0.7, ge=0, le=1, description="Weight of the TF-IDF cosine.")
    beta: float = Field(default=0.3, ge=0, le=1, description="Weight of the semantic cosine.")

    @model_validator(mode="after")
    def _something_is_compared(self) -> Self:
        if self.alpha + self.beta == 0:
            raise ValueError("alpha and beta cannot both be 0")
        return self
