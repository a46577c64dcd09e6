"""How many negated opinion words in zh-attractions does the antonym list cover?

    python benchmarks/negation_coverage.py --data DATA

An opinion word is one that jieba's dictionary tags as an adjective, one in the project's antonym
list, or one in `OTHER_OPINION_WORDS`. The figure for adjectives alone owes nothing to our lists.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from tourism_nlp_chinese import lexicon_files, segmentation
from tourism_nlp_chinese.normalization import normalize
from tourism_nlp_chinese.paper import ChinesePaperPreprocessor

OTHER_OPINION_WORDS = """
    想 愿意 愿 肯 情愿 甘心 舍得 懂 明白 理解 影响 耽误 耽搁 妨碍 区别 差别 变化 感觉 印象 体验
    服务 管理 维护 性价比 排队 推销 商业 期待 佩服 欣赏 搭理 理睬 理 管 配 符 符合 匹配 成正比 够
    足 缺 用 作用 味道 心情 感冒 在意 在乎 压力 要脸 自觉 作为 公平 效率 保障 内容 内涵 收获 氛围
    气氛 风景 景色 可言 赶时间 着急 迷路 晕船 通 流通 严重 一般 普通 错过 接受 支持 相信 信 敢
    恭维
"""
"""Model-written: negated words that can carry an opinion, whatever their part of speech."""


def find_negated_words(texts: list[str]) -> Iterator[tuple[str, bool]]:
    """Yield each negated word, and whether `zh-paper` replaces it."""
    rewriter = ChinesePaperPreprocessor().rewriter
    cut = segmentation.Segmenter("rjieba", (), use_hmm=False)
    for text in normalize(texts):
        for negation in rewriter.find_negations(text):
            if span := rewriter.find_negated_word(text, negation):
                yield text[span[0] : span[1]], True
            else:
                yield "".join(cut(text[negation.end : negation.end + 8])[:1]), False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="holds zh-attractions/")
    parser.add_argument("--split", default="train")
    parser.add_argument("--missed", type=int, default=20, help="how many missed words to list")
    arguments = parser.parse_args()

    table = pl.read_parquet(arguments.data / "zh-attractions" / f"{arguments.split}.parquet")
    counts = Counter(find_negated_words(table["text"].to_list()))
    tags = segmentation.get_tagger(()).word_tag_tab
    adjectives = {word for word, _ in counts if tags.get(word, "").startswith("a")}
    opinions = adjectives | {*lexicon_files.read_antonyms(None), *OTHER_OPINION_WORDS.split()}
    for name, words in (("opinion words", opinions), ("adjectives", adjectives)):
        covered = sum(counts[word, True] for word in words)
        total = covered + sum(counts[word, False] for word in words)
        print(f"{name}: {covered:,} of {total:,} replaced ({covered / total:.1%})")
    missed = Counter({word: counts[word, False] for word in sorted(opinions)})
    print("missed:", *(f"{word} {n}" for word, n in missed.most_common(arguments.missed)))


if __name__ == "__main__":
    main()
