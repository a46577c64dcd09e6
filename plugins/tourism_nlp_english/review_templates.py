"""Model-written phrases from which English reviews are generated."""

from tourism_nlp.language import ReviewTemplates

REVIEW_TEMPLATES = ReviewTemplates(
    subjects=(
        "the view",
        "the service",
        "the room",
        "the breakfast",
        "the guide",
        "the museum",
        "the tour",
        "the atmosphere",
    ),
    opinions=(
        ("was awful", "is horrible", "was a disaster", "was terrible"),
        ("was poor", "is lacking", "disappointed us", "needs work"),
        ("is average", "was ordinary", "is acceptable", "was passable"),
        ("is good", "was pleasant", "was nice", "is enjoyable"),
        ("is excellent", "was wonderful", "delighted us", "was spectacular"),
    ),
    facts=(
        "we arrived on day {}",
        "the ticket costs {} dollars",
        "we walked for {} minutes",
        "there were {} of us",
    ),
)
