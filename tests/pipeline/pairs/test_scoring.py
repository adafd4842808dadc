"""BERTScore is the package's, whatever the model is called."""

import shutil
import string
import sys

import pytest
from bert_score import BERTScorer
from helpers import run
from transformers import RobertaConfig, RobertaModel, RobertaTokenizer

from model.core.errors import InputError
from pipeline.pairs.mining.scoring import load_scorer

FIRST, SECOND = ["field goals", "the first touchdown pass"], ["goals in the half", "yards"]


@pytest.mark.parametrize("name", ["test5", "scibert-mine"])
def test_a_folders_name_does_not_choose_the_architecture(models, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    for folder in (name, "plain"):
        shutil.copytree(models / "bert", folder)
    theirs = BERTScorer("plain", num_layers=1, device="cpu")
    theirs._tokenizer.model_max_length = 512
    ours = load_scorer(name, 1, "cpu")
    f1 = theirs.score(FIRST, SECOND)[2].tolist()
    assert ours.f1(list(zip(FIRST, SECOND, strict=True))) == pytest.approx(f1)
    with pytest.raises(InputError, match="has 2 layers, so no layer 3"):
        load_scorer(name, 3, "cpu")


def test_roberta_reads_a_first_word_as_it_reads_the_others(tmp_path):
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "Ġ", *string.ascii_lowercase]
    vocab = {piece: at for at, piece in enumerate(pieces)}
    RobertaTokenizer(vocab=vocab, merges=[]).save_pretrained(tmp_path)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    RobertaModel(RobertaConfig(vocab_size=len(vocab), **sizes)).save_pretrained(tmp_path)
    scorer, read = load_scorer(str(tmp_path), 0, "cpu"), []
    scorer.model.get_input_embeddings().register_forward_pre_hook(lambda _, ids: read.extend(ids))
    scorer.f1([("a b", "a b")])
    assert [pieces[at] for at in read[0][0]] == ["<s>", "Ġ", "a", "Ġ", "b", "</s>"]


def test_word_forms_need_neither_spacy_nor_torch():
    code = (
        "import sys; from pipeline.english.lexicon import inflect, root; "
        "print(root('fell'), inflect('blorp', 'VBD'), {'spacy', 'torch'} & set(sys.modules))"
    )
    assert run(sys.executable, "-c", code).stdout == "fall blorped set()\n"
