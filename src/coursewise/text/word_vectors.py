"""Word vectors for the published method: trained on the catalogue with gensim, or read from a file."""

from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from coursewise import progress
from coursewise.data.arrays import Floats
from coursewise.errors import CoursewiseError, InputError
from coursewise.text.settings import FusionSettings

_MOST_BUCKETS = 200_000  # for fastText's character n-grams; gensim's 2 million take 2.4 GB at 300 dimensions


def train_vectors(documents: list[list[str]], terms: list[str], settings: FusionSettings, seed: int) -> Floats:
    """A vector for each of `terms`; zeros where word2vec saw it too seldom."""
    _require_gensim()
    from gensim.models import FastText, Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    hierarchical = settings.loss == "hierarchical-softmax"
    options = {
        "vector_size": settings.dimensions,
        "window": settings.window,
        "min_count": settings.min_count,
        "sg": int(settings.architecture == "skip-gram"),
        "hs": int(hierarchical),
        "negative": 0 if hierarchical else 5,
        "seed": seed % 2**32,
        "workers": 1,  # more would make the result depend on thread timing
    }
    buckets = min(_MOST_BUCKETS, 20 * len(terms) + 1)
    model = FastText(bucket=buckets, **options) if settings.vectors == "fasttext" else Word2Vec(**options)
    vectors = np.zeros((len(terms), settings.dimensions), np.float32)
    uses = Counter(stem for stems in documents for stem in stems)
    if sum(count >= settings.min_count for count in uses.values()) < 2:  # gensim fails, or hangs, with fewer
        return vectors
    model.build_vocab(documents)
    with progress.stage(f"Training {settings.vectors} vectors", settings.epochs) as advance:
        each_epoch = CallbackAny2Vec()
        each_epoch.on_epoch_end = lambda _: advance()
        model.train(documents, total_examples=len(documents), epochs=settings.epochs, callbacks=[each_epoch])
    for number, term in enumerate(terms):
        if term in model.wv:
            vectors[number] = model.wv[term]
    return vectors


def read_vectors(path: str, stems: dict[str, str], terms: list[str]) -> Floats:
    """A vector for each of `terms`: the mean over the words, the keys of `stems`, that the file has for it."""
    _require_gensim()
    from gensim.models import KeyedVectors

    file = Path(path).expanduser().resolve()
    try:
        known = KeyedVectors.load_word2vec_format(file, binary=".bin" in file.suffixes)
    except (OSError, ValueError, EOFError, MemoryError) as error:
        raise InputError(
            f"fusion.vector_file: cannot read {path} as vectors in word2vec format ({error}). "
            "Its first line gives the number of words and of dimensions, and a binary file's name ends in .bin."
        ) from error
    numbers = {term: number for number, term in enumerate(terms)}
    sums, counts = np.zeros((len(terms), known.vector_size), np.float32), np.zeros((len(terms), 1), np.float32)
    forms = stems | {word.lower(): stem for word, stem in stems.items()}
    for word, stem in sorted(forms.items()):
        if word in known and np.isfinite(known[word]).all():
            sums[numbers[stem]] += known[word]
            counts[numbers[stem]] += 1
    if terms and not counts.any():
        raise InputError(f"fusion.vector_file: {path} has none of the catalogue's words. Is it in another language?")
    sums /= counts.clip(1)
    return sums


def _require_gensim() -> None:
    if find_spec("gensim") is None:
        raise CoursewiseError(
            "The methods fusion, word2vec and fasttext need gensim, which is left out on Python 3.14 and later because "
            "it has no wheel there. Use another method or Python 3.13, or try: pip install gensim"
        )
