import sys
from pathlib import Path

import pytest

import tourism_nlp
from tourism_nlp.labels import SENTIMENT_OF_STARS
from tourism_nlp.testing.synthetic import made_up

# Workers get this path too, so the peers are tested whether or not they are installed.
sys.path += [str(Path(__file__).parent), str(Path(__file__).parents[2] / "benchmarks" / "peers")]


@pytest.fixture(scope="session")
def small_model(tmp_path_factory):
    """A saved Spanish `mi` model with the tasks sentiment and rating."""
    texts, stars = made_up("es", 150)
    labels = {"sentiment": [SENTIMENT_OF_STARS[n] for n in stars], "rating": stars}
    directory = tmp_path_factory.mktemp("bench") / "small"
    tourism_nlp.create("mi", "es").fit(texts, labels).save(directory)
    return directory
