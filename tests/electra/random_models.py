import torch
import transformers

TINY = {
    "hidden_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 64,
}


def create_random_classifier(family, **settings):
    torch.manual_seed(0)
    shape = (
        {"dim": 64, "n_layers": 1, "n_heads": 2, "hidden_dim": 64}
        if family == "distilbert"
        else TINY
    )
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=600,
        pad_token_id=0,
        num_labels=3,
        initializer_range=0.1,
        **shape | settings,
    )
    return transformers.AutoModelForSequenceClassification.from_config(config).eval()
