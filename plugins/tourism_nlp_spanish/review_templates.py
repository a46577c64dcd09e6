"""Model-written phrases from which Spanish reviews are generated."""

from tourism_nlp.language import ReviewTemplates

REVIEW_TEMPLATES = ReviewTemplates(
    subjects=(
        "el paisaje",
        "el servicio",
        "el cuarto",
        "el desayuno",
        "el guía",
        "el museo",
        "el recorrido",
        "el ambiente",
    ),
    opinions=(
        ("fue pésimo", "es horrible", "resultó un desastre", "fue terrible"),
        ("fue malo", "es deficiente", "nos decepcionó", "deja que desear"),
        ("es regular", "fue normal", "es aceptable", "estuvo pasable"),
        ("es bueno", "fue agradable", "nos gustó", "estuvo bonito"),
        ("es excelente", "fue maravilloso", "nos encantó", "estuvo espectacular"),
    ),
    facts=(
        "llegamos el día {}",
        "la entrada cuesta {} pesos",
        "caminamos {} minutos",
        "éramos {} personas",
    ),
)
