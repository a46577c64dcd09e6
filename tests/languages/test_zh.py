import pickle
import tempfile

import pytest

import tourism_nlp
from tourism_nlp.errors import InputError

PLACE = "云上仙居大峡谷"


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        ("服務態度很差，不會再來", "服务态度很差,不会再来"),
        ("看著很乾淨，瞭解了著名的乾清宮", "看着很干净,了解了著名的乾清宫"),
        ("乾隆的名著，效果显著", "乾隆的名著,效果显著"),
        ("ＷｉＦｉ １２３ Café", "wifi 123 cafe"),
        ("“好”…—", '"好"...-'),
        ("\ufeff不\u200b好\x00", "不好"),
        ("👍🏽😡❤️🐼", "赞愤怒喜欢 "),
        ("[强][失望R][SEP][1]", "赞失望[sep][1]"),
        ("好\r\n差\r美\t景", "好\n差\n美 景"),
        ("但是没有不好,不过一般", "但是没有不好,不过一般"),
    ],
)
def test_clean_normalizes_text(written, clean):
    preprocessor = tourism_nlp.preprocessor("zh")
    assert preprocessor.clean(written) == clean
    assert preprocessor.clean([written] * 200) == [clean] * 200
    assert preprocessor.clean(clean) == clean


def test_tokens_and_spans():
    preprocessor = tourism_nlp.preprocessor("zh")
    assert preprocessor.tokens("風景 很美\r\n门票便宜") == ["风景", "很", "美", "门票", "便宜"]
    text = "🐼门票 Ｖ\r\n便宜"
    assert [text[a:b] for a, b in preprocessor.word_spans(text)] == ["🐼", "门票", "Ｖ", "便宜"]


@pytest.mark.parametrize("segmenter", ["rjieba", "jieba"])
def test_places_belong_to_one_instance(segmenter, tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with_places = tourism_nlp.preprocessor("zh", segmenter=segmenter, places=[PLACE])
    other = tourism_nlp.preprocessor("zh", segmenter=segmenter)
    assert PLACE in with_places.tokens(f"{PLACE}很美")
    assert PLACE not in other.tokens(f"{PLACE}很美")
    assert PLACE in pickle.loads(pickle.dumps(with_places)).tokens(f"{PLACE}很美")
    assert capfd.readouterr().err == ""
    assert not list(tmp_path.iterdir())


def test_places_file_is_carried_by_value(tmp_path):
    path = tmp_path / "places.txt"
    path.write_text("雲上仙居大峽谷 30 ns\r\n\r\n象鼻山,\r\n", encoding="utf-8-sig")
    options = tourism_nlp.preprocessor("zh", places=path).options()
    assert options["places"] == [PLACE, "象鼻山"]


def test_tagged_returns_parts_of_speech():
    (pairs,) = tourism_nlp.preprocessor("zh", places=[PLACE]).tagged([f"{PLACE}的 風景"])
    assert pairs == [(PLACE, "ns"), ("的", "uj"), ("风景", "n")]


@pytest.mark.parametrize("options", [{"segmenter": "other"}, {"places": 3}, {"places": [3]}])
def test_bad_options(options):
    with pytest.raises(InputError, match=next(iter(options))):
        tourism_nlp.preprocessor("zh", **options)
