"""The mutual-information models and `zh-paper` against their peers."""

from dataclasses import replace
from typing import Any

from tourism_nlp_peers.chinese import Jieba, SnowNLP
from tourism_nlp_peers.linear import FastText, TfIdf

from timing.context import DATASETS, Context, Measure, Section, compute_ratios
from tourism_nlp.bench import Contender

_REVIEW_COUNT = 45_000
"""The test splits alone would give rounds of a few milliseconds."""


def prepare_mi(context: Context) -> Measure:
    """Each `mi` model against fastText and, without `--quick`, TF-IDF and SnowNLP."""
    peers: dict[str, dict[str, Any]] = {}
    for language in DATASETS:
        fasttext: Any = FastText(buckets=1000) if context.tiny else FastText()
        fasttext = context.build_peer(f"fasttext-{language}", fasttext, language)
        peers[language] = {"fastText": replace(fasttext, offsets=False)}
        if not context.quick:
            tfidf = context.build_peer(f"tfidf-{language}", TfIdf(), language)
            peers[language]["TF-IDF and a linear SVM"] = tfidf
    if not context.quick:
        peers["zh"]["SnowNLP"] = SnowNLP()

    def measure() -> Section:
        runs = []
        for language in DATASETS:
            name = f"mi-{language}"
            models = {name: name, f"{name}, one thread": Contender(name, threads=1)}
            workload = context.build_workload(language, _REVIEW_COUNT)
            runs.append(context.measure(models | peers[language], workload))
        method = (
            "From raw strings to one of three sentiment labels. The peers use one thread, and "
            "were trained on the stars of up to 10,000 training reviews."
        )
        rows = [row for run in runs for row in compute_ratios(run.results[:2], run.results[2:])]
        return Section(method, rows, runs)

    return measure


def prepare_zh_paper(context: Context) -> Measure:
    """All four steps, in both views, against word segmentation alone."""
    contenders = {
        "zh-paper, words": Contender("zh-paper", options={"view": "tokens"}),
        "zh-paper, text": Contender("zh-paper", options={"view": "clean"}),
        "jieba.lcut": Jieba(),
    }

    def measure() -> Section:
        run = context.measure(contenders, context.build_workload("zh"))
        method = "All four steps on the test reviews, with dictionaries loaded."
        return Section(method, compute_ratios(run.results[:2], run.results[2:]), [run])

    return measure
