"""The headers and platform text of Spanish exports."""

from tourism_nlp.language import ExportTerms

COLUMN_NAMES = {
    role: names.split(", ")
    for role, names in {
        "text": "reseña, opinión, comentario, texto, reseñas, opiniones, comentarios, "
        "texto de la reseña, texto de la opinión, texto del comentario, crítica, contenido, "
        "cuerpo, observaciones",
        "title": "título, título de la opinión, título de la reseña, título del comentario, "
        "titular, encabezado, asunto",
        "rating": "calificación, puntuación, estrellas, valoración, puntaje, nota, polaridad",
        "place": "lugar, nombre del lugar, atracción, atractivo, sitio, establecimiento, "
        "nombre del hotel, hotel, nombre del restaurante, restaurante, museo, destino, pueblo",
        "date": "fecha, fecha de la opinión, fecha de la reseña, fecha del comentario, "
        "fecha de publicación, fecha de visita, fecha de la visita, fecha de estancia",
        "label": "etiqueta, sentimiento, polaridad, clase",
    }.items()
}

EXPORT_TERMS = ExportTerms(
    header_words={
        "review": "reseña, opinión, comentario, crítica, observación, testimonio",
        "text": "texto, contenido, cuerpo, mensaje",
        "title": "título, titular, encabezado, asunto, resumen",
        "liked": "gustó, gusta, positivo, positiva, bueno, mejor, ventaja, a favor",
        "disliked": "no gustó, no le gustó, no te gustó, no me gustó, no les gustó, no nos gustó, "
        "no gusta, no me gusta, menos le gustó, menos te gustó, menos me gustó, menos gustó, "
        "gustó menos, disgustó, negativo, negativa, malo, peor, contra, desventaja, queja, mejorar",
        "reply": "respuesta, contestación, réplica, respondido",
        "owner": "propietario, dueño, gerencia, gerente, anfitrión",
        "translation": "traducción, traducido, traducida",
        "rating": "calificación, puntuación, estrella, valoración, puntaje, nota, escala, "
        "satisfacción, evaluación, burbuja",
        "overall": "general, global, total, final",
        "average": "promedio, media, medio",
        "subscore": "limpieza, servicio, personal, comida, confort, instalaciones, ambiente, "
        "desayuno, atención, calidad",
        "count": "número, núm, cantidad, aportación, contribución, voto, útil, noche, edad, nivel, "
        "precio, foto, persona",
        "date": "fecha, hora, día, mes, creado, creación",
        "published": "publicación, publicado, publicada, escrito, escrita, enviado, envío",
        "visit": "visita, estancia, estadía, viaje, entrada, salida, llegada, reserva, experiencia",
        "scrape": "extracción, extraído, descarga, descargado, captura, actualización, "
        "actualizado, modificación, exportación, recolección, consulta",
        "place": "lugar, hotel, restaurante, atracción, atractivo, museo, establecimiento, "
        "alojamiento, negocio, propiedad, sucursal, sede, hostal, parque, empresa",
        "location": "ubicación, destino, pueblo, sitio",
        "name": "nombre",
        "id": "identificador, código, folio",
        "url": "enlace",
        "author": "autor, usuario, cliente, huésped, viajero, visitante, turista, perfil",
        "source": "fuente, plataforma, canal, portal",
        "other": "país, ciudad, estado, región, provincia, nacionalidad, nacional, origen, "
        "procedencia, dirección, idioma, habitación, tipo, categoría, dispositivo, género, sexo, "
        "teléfono, nacimiento, motivo, grupo",
        "ignored": "de, del, el, la, lo, los, las, que, qué, le, te, su, tu, en, sobre, más",
    },
    months=(
        *("enero", "febrero", "marzo", "abril", "mayo", "junio", "julio", "agosto"),
        *("septiembre, setiembre", "octubre", "noviembre", "diciembre"),
    ),
    relative_date=r"\bhace (?:\d+|una?|unos|unas) (?:minuto|hora|d[ií]a|semana|mes|a[nñ]o)\w*"
    r"(?: en \w+)?$|^(?:ayer|hoy|anteayer|la semana pasada|el mes pasado)$",
    rating_words={
        1: "pésimo, pésima, muy malo, muy mala, muy mal, horrible, terrible, muy insatisfecho",
        2: "malo, mala, mal, insatisfecho",
        3: "regular, normal, promedio, aceptable",
        4: "muy bueno, muy buena, muy bien, bueno, buena, bien, satisfecho",
        5: "excelente, muy satisfecho",
    },
    score_titles="excepcional, fantástico, fabuloso, agradable, decepcionante, pasable, "
    "genial, increíble, perfecto, maravilloso, recomendable, fatal",
    rating_unit="estrellas?|puntos?|burbujas?",
    rating_divider="de|sobre",
    place_name=r"\b(?:hotel|hostal|posada|parador|casa|hacienda|restaurante|taquer[ií]a|mes[oó]n|"
    r"museo|parque|playa|mirador|castillo|palacio|catedral|templo|mercado|jard[ií]n|cenote)\b",
    not_a_name=r"\b(?:muy|no|fue|habitaci[oó]n|doble|individual|parejas?|familia|amigos|negocios|"
    r"viaj\w+|unidos?)\b",
    sheet_name="hoja",
    anonymous=r"an[oó]nim[oa]|(?:un |una )?(?:usuari[oa]|cliente|hu[eé]sped|miembro|viajer[oa])"
    r"(?: de \w+| an[oó]nim[oa])?",
    nothing=r"(?:absolutamente |no hay |no hubo )?(?:nada|ningun[oa])(?: (?:en particular|"
    r"en especial|en absoluto|de nada|malo|negativo|(?:que|a|para) \w+|que no \w+ gustara))*|"
    r"(?:sin|ninguna|no tengo) (?:queja|pega)s?|no",
    reply_marker=r"(?:respuesta|contestaci[oó]n) de(?:l| la) (?:hotel|propietari[oa]|alojamiento|"
    r"establecimiento|restaurante|negocio|anfitri[oó]n|direcci[oó]n|gerencia|propiedad|empresa)",
    reply_formula=r"\b(?:estimad|apreciad|querid)[oa]s?(?:/a)? "
    r"(?:cliente|hu[eé]sped|se[nñ]or|sr|viajer)|"
    r"(?:gracias por|agradecemos) (?:(?:su|tu)s? (?:\w+ )?(?:comentario|opini|visita|rese|valoraci|"
    r"estancia|preferencia)|compartir|elegirnos|visitarnos)|"
    r"esperamos (?:volver a )?(?:ver|recibir)[lt]|"
    r"\blamentamos (?:mucho )?(?:que su|l[oa]s (?:molestias|inconvenientes))",
    translation_marker="traducido por google|traducci[oó]n de google",
    original_marker="original|texto original",
    read_more=r"(?:…|\.\.\.)\s*(?:leer |ver |mostrar )?m[aá]s|"
    r"\n(?:leer|ver|mostrar) (?:m[aá]s|menos)",
)
