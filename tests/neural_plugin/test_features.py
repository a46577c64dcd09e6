import json
import random

import polars as pl
import pytest
from doubles import TRAIN_EXTRA, run_python

from tourism_nlp import InputError
from tourism_nlp.aspects.keywords import read_aspect_words
from tourism_nlp.cli import main
from tourism_nlp_neural.features import FeatureWords, find_feature_words

SIGHTS = ["风景", "瀑布", "峡谷", "森林"]
DISHES = ["早餐", "米粉", "海鲜", "水果"]
LISTS = {"aspects": {"price": ["门票"], "scenery": ["风景"]}, "noise_words": ["风景区"]}


def generate_reviews():
    rng = random.Random(0)
    kinds = [(SIGHTS, ["很壮观", "非常秀丽", "很美"]), (DISHES, ["很好吃", "很新鲜", "太咸"])]
    return [
        f"我们和朋友，{number}。"
        + "，".join(rng.choice(things) + rng.choice(opinions) for _ in range(4))
        + "，酒店房间很好" * (number % 10 == 0)
        for number, (things, opinions) in enumerate(kinds * 300)
    ]


def get_feature_words(lists):
    return {word for words in lists.aspects.values() for word in words}


@pytest.fixture(scope="module")
def feature_words():
    return find_feature_words([*generate_reviews(), None, ""])


def test_find_feature_words_separates_features_from_noise(feature_words):
    assert get_feature_words(feature_words) == {*SIGHTS, *DISHES, "酒店房间"}
    assert set(feature_words.noise_words) == {"朋友", "新鲜", "太咸", "美"}
    assert "我们" in feature_words.stop_words
    assert not {"很", "非常", "太", "好吃"} & set(feature_words.stop_words)


def test_find_feature_words_categorizes_by_aspect_or_cluster(feature_words):
    assert set(SIGHTS) <= set(feature_words.aspects["scenery"])
    assert set(DISHES) <= set(feature_words.aspects["food"])
    clustered = find_feature_words(generate_reviews(), top=8, neighbours=0, clusters=2).aspects
    assert sorted(map(sorted, clustered.values())) == sorted(map(sorted, (SIGHTS, DISHES)))


def test_find_feature_words_expansion_keeps_edits():
    start = FeatureWords({"吃": ["米粉", "螺螄粉"], "看": ["風景"]}, ["水果"], ["森林"])
    expanded = find_feature_words(generate_reviews(), start=start, neighbours=4)
    assert expanded.aspects["吃"][:2] == ["米粉", "螺螄粉"]
    assert {*expanded.aspects["吃"][2:]} & {*DISHES}
    assert {"風景", "瀑布", "峡谷"} <= {*expanded.aspects["看"]}
    assert not {"水果", "森林"} & get_feature_words(expanded)
    assert start.aspects["看"] == ["風景"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("風景很美，门票贵，风景真美", ["风景", "门票"]),
        ("门票价格太高", ["门票"]),
        ("酒店位置很好，酒店很新", ["酒店位置", "酒店"]),
        ("这个风景区很大", []),
        ("晚上菜很少", []),
        ("没有ＷｉＦｉ", ["WiFi"]),
        ("朋友很多", []),
    ],
)
def test_extract_matches_longest_listed_phrase(text, words):
    entries = ["风景", "门票", "酒店", "酒店位置", "上菜", "WiFi", "朋友", " "]
    lists = FeatureWords({"all": entries}, noise_words=["风景区", "朋友"], preprocessor="zh")
    assert lists.extract(text) == words
    assert lists.extract([None, text, ""]) == [[], words, []]


def test_table_works_with_spanish_lists():
    lists = FeatureWords({"room": ["habitación", "aire acondicionado"], "food": ["pan"]})
    texts = ["La HABITACION y el aire  acondicionado son muy buenos", "El panorama es muy bonito"]
    assert lists.table(texts).rows() == [
        (0, "habitación", "room"),
        (0, "aire acondicionado", "room"),
    ]
    with pytest.raises(InputError, match="parts of speech"):
        find_feature_words(texts)


def test_saved_lists_round_trip_and_serve_as_aspects_file(feature_words, tmp_path):
    file = tmp_path / "lists.json"
    feature_words.save(file)
    assert read_aspect_words(file) == feature_words.aspects
    text = file.read_text(encoding="utf-8")
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "gbk"):
        file.write_text(text, encoding=encoding, newline="\r\n")
        assert FeatureWords.load(file) == feature_words


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"aspects": {"a": ["x",]}}', "not valid JSON.*line 1"),
        ('{"a": ["x"], "a": ["y"]}', "twice"),
        ('{"aspects": {"a": "x"}}', "list of words"),
        ('{"aspects": {"a": ["x"]}, "noise": []}', "'noise'"),
        ('{"aspects": {"a": []}}', "no feature word"),
        ('["x"]', "Give aspects"),
    ],
)
def test_load_explains_invalid_file(tmp_path, content, message):
    (tmp_path / "lists.json").write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        FeatureWords.load(tmp_path / "lists.json")


@pytest.mark.parametrize("texts", [[], [None, " "], ["很好"], ["风景很美"] * 50])
def test_find_feature_words_rejects_too_little_text(texts):
    with pytest.raises(InputError, match="text"):
        find_feature_words(texts)


@pytest.fixture
def directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = ["门票太贵，风景很美", None, "风景区很大", *generate_reviews()[:60]]
    pl.DataFrame({"id": [f"{n:03}" for n in range(63)], "text": texts}).write_csv("in.csv")
    (tmp_path / "edited.json").write_text(json.dumps(LISTS), encoding="utf-8")
    return tmp_path


def test_features_command_reproduces_rows_from_saved_lists(directory):
    main(["features", "in.csv", "--save-lists", "lists.json", "-o", "first.csv"])
    main(["features", "first.csv", "--lists", "lists.json", "-o", "second.csv"])
    table = pl.read_csv("second.csv", infer_schema=False)
    assert table.select("id", "text").equals(pl.read_csv("in.csv", infer_schema=False))
    assert table["feature_words"][0] == "风景"
    assert table["feature_words_2"].to_list() == table["feature_words"].to_list()


def test_features_command_extracts_without_train_extra(directory):
    code = "from tourism_nlp.cli import main\nmain(sys.argv[1:])"
    out = run_python(code, "features", "in.csv", "--lists", "edited.json", without=TRAIN_EXTRA)
    assert out.splitlines()[:4] == [
        "id,text,feature_words,feature_categories",
        "000,门票太贵，风景很美,门票; 风景,price; scenery",
        "001,,,",
        "002,风景区很大,,",
    ]


@pytest.mark.parametrize(
    "arguments",
    [["--save-lists", "edited.json"], ["-o", "edited.json"], ["-o", "in.csv"], ["--expand"]],
)
def test_features_command_never_overwrites_lists_or_input(directory, capsys, arguments):
    before = {path: path.read_bytes() for path in directory.iterdir()}
    with pytest.raises(SystemExit):
        main(["features", "in.csv", *arguments])
    assert capsys.readouterr().err.startswith("Error: ")
    assert {path: path.read_bytes() for path in directory.iterdir()} == before
