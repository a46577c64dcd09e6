import itertools
import json

import pytest

import tourism_nlp
from tourism_nlp.errors import InputError

STEPS = ("redundancy", "negation", "special_characters", "stopwords")


def cases(block):
    return block.split()


def only(*steps, **options):
    return tourism_nlp.preprocessor("zh-paper", **{s: s in steps for s in STEPS}, **options)


@pytest.fixture(scope="module")
def negation():
    return only("negation")


@pytest.fixture(scope="module")
def redundancy():
    return only("redundancy")


@pytest.mark.parametrize(
    "case",
    cases("""
    不开心>沮丧 不開心>沮丧 风景不是很美>风景难看 不太好玩>无聊 不大好>差 地方不大>地方小
    一点都不贵>便宜 没有失望>满意 没有让我失望>满意 不推荐>劝退 没什么意思>无聊
    没有想象中那么好>差 不是非常满意>失望 不是不好>好 没有不满意>满意 不能不推荐>推荐
    不不不好玩>无聊 不贵不贵>便宜便宜 不无聊>有趣 不好找>难找 但是不是很好>但是差
    地方不大不好玩>地方小无聊 什么都没有不推荐>什么都没有劝退 不大但是很美>小但是很美
    """),
)
def test_negation_becomes_an_antonym(negation, case):
    written, expected = case.split(">")
    assert negation.clean(written) == expected
    assert "".join(negation.tokens(written)) == expected


@pytest.mark.parametrize(
    "text",
    cases("""
    不错 不仅好玩 不得不推荐 无敌好看 非常好 不过好玩 特别好 差不多 不虚此行 不好意思 不要太美
    好不容易 好不好玩 值得不值得 是不是很贵 有没有意思 不大不小 没有大巴 没有厕所 不,好 不是特别像
    """),
)
def test_other_negators_stay(negation, text):
    assert negation.clean(text) == text


@pytest.mark.parametrize(
    "figure",
    cases("""
    13800001111 １３８００００１１１１ 138-0000-1111 +8613800001111 0773-2000000 (0773)2000000
    400-000-1111 80元 ８０元 80块 80块钱 八十块 两百多块钱 几十块 一百二十元 ¥80 ￥１２.５ 1,200元
    80元/人 30-50元 9块9 8:30 ８：３０ 8:00-17:30 早上八点 八点半 下午3点20分 九点到十一点
    下午一点 2023年5月1日 2023-05-01 2023/5/1 5月1号 五月一日 二〇二三年十月 星期六
    广西桂林市象山区民主路1号 北京市东城区景山前街4号 阳朔县兴坪镇 滨江路12号
    """),
)
def test_figures_and_addresses_go(redundancy, figure):
    assert redundancy.clean(f"很好{figure}很美") == "很好很美"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("风景很美，风景很美，门票贵。风景很美！", "风景很美,门票贵。"),
        ("真的很好很好很好", "真的很好"),
        ("值得一去值得一去 推荐", "值得一去 推荐"),
        ("请问停车场在哪里？风景很美", "风景很美"),
        ("不错。什么时候开门", "不错。"),
        ("可以带宠物吗？门票多少钱？不错", "不错"),
        ("几点关门？怎么走？厕所在哪里？不错", "不错"),
    ],
)
def test_repeats_and_enquiries_go(redundancy, written, expected):
    assert redundancy.clean(written) == expected


@pytest.mark.parametrize(
    "text",
    [
        *cases("""
        一点都不好 贵了一点 十分满意 我们一块去的 两块石头 一分钱一分货 排队3小时 给4.5分 两点建议
        一日游 1000年历史 桂林市最美景区 这个城市很美 21号导游很好 这也叫景点吗? 为什么这么贵?
        不知道好在哪里 有意思吗? 没花多少钱 小哥热情地告诉我怎么走 ...好
        """),
        "not good, not bad",
    ],
)
def test_opinions_stay(redundancy, text):
    assert redundancy.clean(text) == text


@pytest.mark.parametrize(
    "unit", ["1", "一", "1,", "不", "不太", "桂林市", "请问", "有", "a ", "好玩", "["]
)
def test_hostile_text_finishes(unit):
    """Backtracking on these would hang the run."""
    assert tourism_nlp.preprocessor("zh-paper").clean(unit * 20_000 + "。满意").endswith("满意")


@pytest.mark.parametrize("switches", list(itertools.product([False, True], repeat=4)))
def test_each_switch_acts_alone_on_both_views(switches):
    preprocessor = only(*itertools.compress(STEPS, switches))
    text = "我们不开心，门票80元，但是没有厕所"
    clean = preprocessor.clean(text)
    assert tuple(sign not in clean for sign in ("80元", "不开心", ",", "我们")) == switches
    assert "但是没有厕所" in clean
    assert "".join(preprocessor.tokens(text)) == clean.replace(" ", "")


def test_deleting_a_mark_makes_no_negation():
    assert only("special_characters").clean("【没有】，好玩👍") == "没有 好玩赞"


def test_lexicons_from_files(tmp_path):
    files = {
        "antonyms": "開心——難過\n貴\t實惠\n好--坏\n远,近\n",
        "stopword_list": "我们\n没有\n不\n好\n#\n",
        "symbols": "★\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content, encoding="utf-16")
    preprocessor = only(*STEPS, **{name: tmp_path / name for name in files})
    rebuilt = tourism_nlp.preprocessor("zh-paper", **json.loads(json.dumps(preprocessor.options())))
    for either in (preprocessor, rebuilt):
        assert either.clean("我们不开心★不实惠,不远,没有厕所") == "难过 贵,近,没有厕所"
        assert either.clean("天气不坏").startswith("天气不")


def test_built_in_lexicons_are_saved_by_value():
    options = tourism_nlp.preprocessor("zh-paper").options()
    assert options["antonyms"]["开心"] == "沮丧"
    assert "的" in options["stopword_list"]
    meaningful = {*options["negators"], *options["antonyms"], *options["antonyms"].values()}
    assert not {*meaningful, "但是", "不过", "很", "太"} & set(options["stopword_list"])


def test_bad_options(tmp_path):
    (tmp_path / "pairs.txt").write_text("开心--沮丧\n孤单\n", encoding="utf-8")
    with pytest.raises(InputError, match="孤单"):
        only(antonyms=tmp_path / "pairs.txt")
    with pytest.raises(InputError, match="antonyms"):
        only(antonyms={"好": ""})
    with pytest.raises(InputError, match="negation"):
        tourism_nlp.preprocessor("zh-paper", negation="no")
