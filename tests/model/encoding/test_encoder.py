import json
import shutil

import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from model.cli import main
from model.core.errors import InputError
from model.encoding.packed import packed_attention
from model.encoding.packing import Item

SIZES = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
SPECIAL = {"pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3}
ARCHITECTURES = {
    "modernbert": {
        "intermediate_size": 64,
        "local_attention": 8,
        "cls_token_id": 2,
        "sep_token_id": 3,
    },
    "deberta-v2": {
        "intermediate_size": 64,
        "relative_attention": True,
        "pos_att_type": ["p2c", "c2p"],
    },
    "albert": {"intermediate_size": 64, "embedding_size": 16},
    "fnet": {"intermediate_size": 64},  # it reads its padding
    "mpnet": {"intermediate_size": 64},
    "bart": {
        "encoder_ffn_dim": 64,
        "decoder_ffn_dim": 64,
        "decoder_attention_heads": 2,
        "decoder_layers": 1,
    },
}
SHORT = "Prellow made a 33-yard field goal. Then Naskow made a 49-yard field goal."


@pytest.fixture
def tiny(models, tmp_path):
    def save(architecture, **more):
        tokenizer = AutoTokenizer.from_pretrained(models / "bert")
        options = SIZES | SPECIAL | ARCHITECTURES.get(architecture, {}) | more
        config = AutoConfig.for_model(
            architecture, vocab_size=len(tokenizer), max_position_embeddings=160, **options
        )
        torch.manual_seed(0)
        for part in (AutoModel.from_config(config), tokenizer):
            part.save_pretrained(tmp_path / architecture)
        return tmp_path / architecture

    return save


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@torch.no_grad()
def test_joint_encoding_gives_what_the_library_gives(make_network, tiny, architecture):
    folder = tiny(architecture)
    network = make_network(encoder=folder, encoding="joint").eval()
    texts = [(SHORT, "How many field goals?"), (SHORT * 12, "Who?"), ("He ran.", "Who ran first?")]
    items = [Item(network.featurize.passage(p), network.featurize.question(q)) for p, q in texts]
    assert len(items[1].passage) > 2 * network.pack.window
    ours = network.encode(items).encoded
    assert ours.passages.shape[1] == len(items[1].passage)
    stock, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    stock = stock.get_encoder() if stock.config.is_encoder_decoder else stock
    for at in (0, 2):
        typed = bool(getattr(stock.config, "type_vocab_size", 0))
        inputs = tokenizer(*texts[at][::-1], return_tensors="pt", return_token_type_ids=typed)
        theirs, asked = stock(**inputs).last_hidden_state[0], len(items[at].question)
        torch.testing.assert_close(ours.summaries[at], theirs[0])
        torch.testing.assert_close(ours.questions[at, :asked], theirs[1 : 1 + asked])
        torch.testing.assert_close(
            ours.passages[at, : len(items[at].passage)], theirs[2 + asked : -1]
        )


@pytest.mark.parametrize(
    ("architecture", "settings"),
    [("modernbert", "frozen_share=0.4"), ("deberta-v2", "precision=bf16"), ("bart", "model=mtmsn")],
)
def test_another_architecture_trains_and_predicts(
    built_project, tiny, tmp_path, capsys, architecture, settings
):
    out, version = tmp_path / "run", built_project.version().path
    command = (
        f"train --artifact {version} --out {out} --encoder {tiny(architecture)} --max-steps 12"
    )
    small = [
        "--encoding",
        "joint",
        "--set",
        "batch_questions=6",
        "practice=0",
        "reader=none",
        settings,
    ]
    assert main([*command.split(), *small]) == 0
    log = [json.loads(line) for line in (out / "metrics.jsonl").read_text().splitlines()]
    assert sum(line["loss"] for line in log[-4:]) < sum(line["loss"] for line in log[:4])
    capsys.readouterr()
    assert main(["evaluate", str(out), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["f1"] == log[-1]["validation_f1"]


def test_shared_encoding_refuses_what_it_would_run_wrongly(make_network, tiny):
    with pytest.raises(InputError, match=r"cannot run modernbert.*use --encoding joint"):
        make_network(encoder=tiny("modernbert"))


@pytest.mark.parametrize(
    ("architecture", "more"), [("gpt2", {}), ("bloom", {}), ("bert", {"is_decoder": True})]
)
def test_a_decoder_is_refused(make_network, tiny, architecture, more):
    with pytest.raises(InputError, match="is a decoder"):
        make_network(encoder=tiny(architecture, **more), encoding="joint")


def test_packed_attention_swallows_no_argument():
    vectors = torch.zeros(3, 1, 1, 2, 4)
    with pytest.raises(InputError, match="needs sliding_window"):
        packed_attention(None, *vectors, None, packs=[], scaling=1.0, sliding_window=64)


def test_an_encoder_is_refused_if_its_files_lack_a_weight_that_would_be_run(
    make_network, models, tmp_path
):
    make_network(encoder=models / "reader")  # which has no pooler
    folder = shutil.copytree(models / "bert", tmp_path / "deeper")
    AutoConfig.from_pretrained(folder, num_hidden_layers=3).save_pretrained(folder)
    with pytest.raises(InputError, match=r"lack 16 of the weights .* such as encoder\.layer\.2"):
        make_network(encoder=folder)
