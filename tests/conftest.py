import os

import pytest
from doubles import install_plugin, make_plugin_source
from hypothesis import HealthCheck, settings

import tourism_nlp
from tourism_nlp import registry
from tourism_nlp.labels import SENTIMENT_OF_STARS
from tourism_nlp.testing import made_up

os.environ["HF_HUB_OFFLINE"] = "1"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def tiny_backbone(tmp_path_factory):
    """A transformers directory with an untrained ELECTRA that knows the made-up reviews' words."""
    from tourism_nlp import Views, preprocessor
    from tourism_nlp_electra import backbones, compact

    texts = Views(preprocessor("plain"), made_up("es", 200)[0] + made_up("zh", 100)[0])
    directory = tmp_path_factory.mktemp("backbone") / "tiny"
    backbones.save_pretrained(
        *compact.create_encoder(texts, compact.Shape(2, 64, 128, 600)), directory
    )
    return str(directory)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a plugin for one test."""
    site = tmp_path / "site"

    def add(name, source):
        install_plugin(site, name, source)
        monkeypatch.syspath_prepend(site)
        registry._discover.cache_clear()

    yield add
    registry._discover.cache_clear()


@pytest.fixture
def counting(install):
    install(
        "counting-plugin", make_plugin_source(("classifier", "counting", "doubles:NaiveBayesStub"))
    )


@pytest.fixture
def model(counting):
    texts, stars = made_up("es", 300)
    labels = {"sentiment": [SENTIMENT_OF_STARS[n] for n in stars], "rating": stars}
    return tourism_nlp.create("counting", "es").fit(texts, labels)
