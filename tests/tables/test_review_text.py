import pytest

from tourism_nlp.tables import ReadOptions


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (r"Nice view.\r\nNot clean", "Nice view.\nNot clean"),
        ("Bonito<br />No volveré", "Bonito\nNo volveré"),
        ("Bonito&lt;br&gt;No volveré", "Bonito\nNo volveré"),
        ('<p><span class="a">Caf&eacute; fr&#237;o</span></p>', "Café frío"),
        ("It wasn&amp;#39;t clean", "It wasn't clean"),
        ("Sucio_x000D_\ny caro", "Sucio\ny caro"),
        ("Dirty sheets\nResponse from the owner 2 days ago\nWe are sorry", "Dirty sheets"),
        ("Sucio. Respuesta del propietario: Estimado cliente, lo sentimos", "Sucio."),
        ("太吵了【商家回复】下次改进", "太吵了"),
        ("很髒 店家回覆：感謝您的光臨", "很髒"),
        ("酒店回复：尊敬的客人，欢迎再来", ""),
        ("Too long a wait... Read more", "Too long a wait"),
        ("\x1b[31mMuy malo\x1b[0m", "Muy malo"),
        ("(Traducido por Google) Muy sucio\n\n(Original)\nОчень грязно и шумно", "Muy sucio"),
        ("Очень грязно и шумно\n\n(Translated by Google)\nVery dirty", "Very dirty"),
        ("(Translated by Google) Dirty (Original) 房间很脏", "房间很脏"),
        ("(Translated by Google) Dirty", "Dirty"),
    ],
)
def test_platform_text_is_removed_and_cell_is_kept(read_columns, cell, expected):
    reviews = read_columns({"id": [1], "review": [cell]})
    assert reviews.texts == [expected]
    assert reviews.table["review"][0] == reviews.to_frame()["original_text"][0] == cell


@pytest.mark.parametrize(
    "cell",
    [
        "我问能不能换房，酒店回复：没有空房。太差了",
        "Respuesta del hotel: ninguna. Pésimo",
        "The hotel response was slow and rude",
        "B&B caro, <3 estrellas, precio <a lo esperado>",
        "Copy&paste; I want more",
    ],
)
def test_guest_text_that_resembles_platform_text_is_kept(read_columns, cell):
    assert read_columns({"id": [1], "review": [cell]}).texts == [cell]


def test_translation_is_taken_if_model_cannot_read_original(write_columns):
    path = write_columns(
        {"id": [1], "review": ["(Translated by Google) Dirty (Original) 房间很脏"]}
    )
    assert ReadOptions().read(path, languages=["en"]).texts == ["Dirty"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("Stay", "Pool", "Noise"), ("Stay\nPool\nNoise", "Pool", "Noise")),
        (("Pleasant", "Pool", "Nothing at all!"), ("Pool", "Pool", None)),
        (("", "No Positive", "Noise"), ("Noise", None, "Noise")),
        (("", "Nada", ""), ("Nada", None, "Nada")),
        (("", "", "没有"), ("没有", "没有", None)),
        (("", "#NAME?", "Noise"), ("Noise", None, "Noise")),
        (("Superb", "Sin comentarios", ""), ("Sin comentarios", None, None)),
        (("Great pool", "Sin comentarios", ""), ("Great pool", None, None)),
    ],
)
def test_parts_are_joined_without_filler(read_columns, cells, expected):
    columns = {
        name: [cell] for name, cell in zip(("title", "liked", "disliked"), cells, strict=True)
    }
    assert read_columns(columns).to_frame()["text", "liked", "disliked"].row(0) == expected
