import pytest

import tourism_nlp
from tourism_nlp import registry
from tourism_nlp.aspects import DEFAULT_ASPECTS, split_clauses
from tourism_nlp.screening import Status, screen
from tourism_nlp.testing import check_language

SHORT = ["ok", "👍👍👍", "😡", "666", "10/10", "(ノಠ益ಠ)ノ", "¯\\_(ツ)_/¯"]
ENGLISH = [
    "Rude staff",
    "Worst hotel ever",
    "Very dirty room",
    "Beautiful Teatro Juárez",
    "The room was dirty and the staff were rude.",
    "Beautiful beach, would come again",
    "We stayed at El Cid in Los Cabos and loved the tacos y mas stand, it was great.",
    "THE WORST HOTEL WE HAVE EVER SEEN",
]
OTHER_LANGUAGES = [
    "Não gostei",
    "مكان جميل",
    "حلو",
    "Топ",
    "景色が綺麗",
    "A comida estava muito boa e o atendimento foi ótimo.",
    "Lugar maravilhoso, vale muito a pena conhecer.",
    "Il y a trop de monde et la chambre était sale.",
    "Très bel endroit, personnel accueillant.",
    "Il cibo era buono ma il servizio molto lento.",
    "Posto bellissimo con una vista mozzafiato.",
    "Das Zimmer war sauber und das Essen sehr gut.",
    "Piękne miejsce, bardzo miła obsługa, polecam każdemu, wrócimy tutaj wkrótce.",
    "Очень красивое место, всем советую.",
    "景色がとても綺麗で、また行きたいです。",
    "경치가 정말 아름다워요",
    "วิวสวยมากอาหารอร่อยพนักงานบริการดี",
]
CASES = {
    ("zh", Status.OTHER_LANGUAGE): [
        *ENGLISH,
        *OTHER_LANGUAGES,
        "No lo recomiendo",
        "We loved the boat to 阳朔 so much, a great day",
    ],
    ("es", Status.OTHER_LANGUAGE): [*ENGLISH, *OTHER_LANGUAGES, "不值得去", "风景很美，wifi也快"],
    ("en", Status.OTHER_LANGUAGE): [*OTHER_LANGUAGES, "不值得去", "Muy caro", "Pésimo servicio"],
    ("en", Status.OK): [*SHORT, *ENGLISH, "No comment, awful food", "No water", "Horrible"],
    ("en", Status.NO_CONTENT): [
        "There are no comments available for this review",
        "The user didn’t write a review, and has left just a rating.",
        "This guest did not leave a comment",
        "No comments",
        "(no title)",
        "#NAME?",
    ],
    ("zh", Status.NO_CONTENT): [
        "此评论无内容",
        "该住客未留下评语",
        "這則評語沒有內容",
        "用户未点评，系统默认好评",
        "用戶未點評，系統默認好評。",
        "【系统默认好评】",
        "此用户没有填写评价。",
        "该用户未填写评价内容",
        "评价方未及时做出评价,系统默认好评!",
        "用户 未点评 系统默认 5星好评",
        "这位用户很懒，什么都没留下",
        "暂无评论",
        "无",
        "***",
    ],
    ("es", Status.NO_CONTENT): [
        "Sin comentarios",
        "Esta entrada no tiene comentarios",
        "#¡VALOR!",
        "(SIN TÍTULO)",
        "El usuario no dejó ningún comentario.",
        "Este huesped no ha dejado un comentario",
        "No hay comentarios disponibles para esta puntuación",
        "El usuario no escribió una reseña, y solo dejó una calificación.",
        "Reseña eliminada",
        "N/A",
        "...",
    ],
    ("zh", Status.OK): [
        *SHORT,
        "好评",
        "good",
        "没有好评",
        "没内容",
        "速度快，默认好评",
        "系统默认好评？我要给差评",
        "系统默认好评😡",
        "没有评论说得那么好",
        "无聊",
        "view超级nice，very very good",
        "整理の很干净の酒店",
        "景色很美，值得一去。Really a very nice place",
    ],
    ("es", Status.OK): [
        *SHORT,
        "Sin comentarios, pésimo servicio",
        "Sin comentarios 😡",
        "No hay agua",
        "Nada",
        "Excelente",
        "Hotel all inclusive de lujo",
        "Pedimos fish and chips, ricos",
        "Comida deliciosa, ambiente familiar, precios justos",
        "Probamos el 北京烤鸭 del barrio chino, riquísimo",
        "pesimo servicio nunca mas volvere",
    ],
}


@pytest.mark.parametrize(("name", "status"), CASES)
def test_screen_gives_expected_status(name, status):
    texts = CASES[name, status]
    statuses = screen(texts, registry.get_language(name))
    assert [text for text, got in zip(texts, statuses, strict=True) if got != status] == []


@pytest.mark.parametrize(
    ("name", "text", "clauses"),
    [
        (
            "zh",
            "景色、服务：好，但贵！！人多 累……值",
            ["景色、服务：好", "但贵", "人多", "累", "值"],
        ),
        ("zh", "美只不过贵，再好不过了", ["美", "只不过贵", "再好不过了"]),
        ("en", "Nice view but pricey - avoid", ["Nice view", "but pricey", "avoid"]),
        ("es", "Buena vista, pero caro...¡no voy", ["Buena vista", "pero caro", "no voy"]),
    ],
)
def test_clause_boundary_splits_at_punctuation_and_contrast(name, text, clauses):
    assert split_clauses([text], registry.get_language(name))["clause"].to_list() == clauses


@pytest.mark.parametrize("name", ["zh", "es", "en"])
def test_aspect_words_are_in_clean_form(name):
    aspects = registry.get_language(name).aspect_words
    assert tuple(aspects) == DEFAULT_ASPECTS
    for words in aspects.values():
        assert 40 <= len(set(words)) == len(words) <= 100
        assert tourism_nlp.preprocessor(name).clean(words) == list(words)


@pytest.mark.parametrize("name", ["zh", "es", "en"])
def test_column_names_have_no_conflicting_roles(name):
    column_names = dict(registry.get_language(name).column_names)
    # Stars also serve as labels, so only `rating` and `label` may share a header.
    column_names["rating"] = {*column_names["rating"], *column_names.pop("label", ())}
    headers = [header for role in column_names.values() for header in role]
    assert len(headers) == len(set(headers))


@pytest.mark.parametrize("name", ["zh", "es", "en"])
def test_language_passes_conformance_checks(name):
    check_language(name)


@pytest.mark.parametrize("name", ["zh", "es", "en"])
def test_default_model_is_the_installed_electra_model(name):
    installed = {record.name for record in registry.components("model")} & {f"electra-{name}"}
    assert registry.get_language(name).default_model == next(iter(installed), None)
