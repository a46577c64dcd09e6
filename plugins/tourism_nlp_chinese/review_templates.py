"""Model-written phrases from which Chinese reviews are generated."""

from tourism_nlp.language import ReviewTemplates

REVIEW_TEMPLATES = ReviewTemplates(
    subjects=(
        "风景",
        "服务",
        "房间",
        "早餐",
        "导游",
        "表演",
        "展览",
        "交通",
        "环境",
        "设施",
        "夜景",
        "讲解",
    ),
    opinions=(
        ("太差了", "非常糟糕", "让人失望", "差得离谱"),
        ("不太好", "比较差", "有点失望", "不怎么样"),
        ("一般", "还行吧", "普普通通", "马马虎虎"),
        ("不错", "挺好的", "比较满意", "还蛮好"),
        ("非常棒", "太赞了", "超级满意", "堪称完美"),
    ),
    facts=("我们{}点到的", "门票{}元", "走了{}分钟", "一共{}个人", "坐{}路车过去"),
    word_separator="",
    clause_separator="，",
    typical_clause_count=9,
)
