"""A subword vocabulary learned from reviews."""

import re
from collections import Counter
from typing import Any

import transformers
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

from tourism_nlp import Views

_SPECIAL = {
    "pad_token": "[PAD]",
    "unk_token": "[UNK]",
    "cls_token": "[CLS]",
    "sep_token": "[SEP]",
    "mask_token": "[MASK]",
}
_WORD_START = "▁"
_PUNCTUATION = r"\p{P}$+<=>^`|~"
_PUNCTUATION_EDGE = "(?<=[^P])(?=[P])|(?<=[P])(?=[^P])".replace("P", _PUNCTUATION)
_SPACES_PER_CHARACTER = 0.08
_MAX_ENTRY_LENGTH = {True: 20, False: 5}


def learn_tokenizer(texts: list[str], size: int) -> Any:
    """Byte-pair merges over clean texts.

    In Chinese the entries are characters, words and set phrases, so a review takes little more
    than half the tokens that BERT's one-per-character vocabulary needs.
    """
    spaced = sum(t.count(" ") for t in texts) > _SPACES_PER_CHARACTER * sum(map(len, texts))
    tokenizer = Tokenizer(models.BPE(unk_token="[UNK]"))
    if spaced:
        # The mark keeps the word "no" apart from the end of "cercano". tokenizers 1 reads no
        # `Punctuation` step before it, so spaces set the punctuation apart.
        tokenizer.normalizer = normalizers.Replace(Regex(_PUNCTUATION_EDGE), " ")
        last = pre_tokenizers.Metaspace(_WORD_START, "always")
    else:
        last = pre_tokenizers.Punctuation("contiguous")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), last])
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        min_frequency=2,
        special_tokens=list(_SPECIAL.values()),
        limit_alphabet=200 if spaced else max(200, size // 3),
        max_token_length=_MAX_ENTRY_LENGTH[spaced],
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    frame = [(token, tokenizer.token_to_id(token)) for token in ("[CLS]", "[SEP]")]
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A [SEP]", special_tokens=frame)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **_SPECIAL)


def spellings(tokenizer: Any, texts: Views) -> list[str]:
    """Each entry as people most often write it, which is how a pretrained encoder knows it.

    Cleaning turns "pésimo" into "pesimo"; this finds the way back.
    """
    counts = Counter(word for text in texts.raw for word in re.findall(r"\w+", text.lower()))
    words = [word for word, _ in reversed(counts.most_common(100_000))]
    usual = dict(zip(texts.preprocessor.clean_batch(words), words, strict=True))
    entries = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
    return [usual.get(bare, bare) for bare in (e.removeprefix(_WORD_START) for e in entries)]
