"""Fine-tuning a sequence-to-sequence model to ask about a marked answer, and running it."""

import random
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from torch import Tensor
from torch.nn.functional import cross_entropy
from tqdm import tqdm
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, GenerationConfig

from model.core.errors import InputError, first_line
from model.core.files import follow_umask
from model.core.pretrained.devices import pick_device, torch_settings, uses_bf16
from model.core.pretrained.hub import load, load_whole
from pipeline.pairs.batching import in_batches
from pipeline.pairs.generation.prompts import MARKER

MAX_PROMPT_TOKENS = 512
MAX_QUESTION_TOKENS = 50
# The CPU's bf16 kernels are compiled, and kept, for each shape, so lengths are rounded up.
PROMPT_STEP, QUESTION_STEP = 16, 5
IGNORED = -100
CPU_TOKENS_AT_ONCE = 512  # the few long batches would set the peak of memory, so they run in parts

Example = tuple[str, str]  # a prompt and its question


@dataclass(frozen=True, kw_only=True)
class Recipe:
    epochs: int
    max_steps: int  # 0: no limit
    batch_size: int
    learning_rate: float
    label_smoothing: float
    train_embeddings: bool
    precision: str
    seed: int


@torch_settings()
def fine_tune(
    name: str, examples: list[Example], recipe: Recipe, device_name: str, folder: Path
) -> dict[str, float]:
    """Train, save the model in `folder`, and return the number of updates and the late loss."""
    torch.manual_seed(recipe.seed)
    device = pick_device(device_name)
    tokenizer, model = _load(name)
    if tokenizer.add_tokens([MARKER]):
        model.resize_token_embeddings(len(tokenizer))
        _start_marker_as_a_word(tokenizer, model)
    model.get_input_embeddings().requires_grad_(recipe.train_embeddings)
    model.to(device).train()
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, recipe.learning_rate, weight_decay=0.0, fused=True)
    batches = _batches(examples, recipe)
    warmup = max(len(batches) // 20, 1)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / warmup, 1 - step / (len(batches) + 1))
    )
    losses = []
    for batch in (bar := tqdm(batches, desc="Fine-tuning the generator", mininterval=1)):
        loss = _add_gradients(tokenizer, model, batch, recipe)
        if not loss.isfinite():
            raise InputError("[QuestionGenerator]: the loss is not finite; lower learning_rate")
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        losses.append(loss.item())
        bar.set_postfix(loss=f"{losses[-1]:.2f}", refresh=False)
    optimizer.state.clear()  # twice the weights' size, and saving makes a copy of them
    try:
        model.save_pretrained(folder)
    except SafetensorError as error:
        raise InputError(f"{folder}: cannot be written ({first_line(error)})") from error
    for path in folder.glob("*.safetensors"):
        follow_umask(path)
    tokenizer.save_pretrained(folder)
    late = losses[-20:]
    return {"updates": len(losses), "loss": round(sum(late) / len(late), 2)}


def _add_gradients(tokenizer: Any, model: Any, batch: list[Example], recipe: Recipe) -> Tensor:
    """Returns the batch's mean loss over its questions' tokens."""
    device = model.device
    prompts, questions = map(list, zip(*batch, strict=True))
    inputs = _encode(tokenizer, prompts, MAX_PROMPT_TOKENS, PROMPT_STEP).to(device)
    target = _encode(tokenizer, questions, MAX_QUESTION_TOKENS, QUESTION_STEP).to(device)
    labels = target.input_ids.masked_fill(target.attention_mask == 0, IGNORED)  # [B, L]
    shifted = model.prepare_decoder_input_ids_from_labels(labels=labels)
    fitting = max(CPU_TOKENS_AT_ONCE // inputs.input_ids.shape[1], 1)
    losses = []
    for rows in torch.arange(len(batch)).split(fitting if device.type == "cpu" else len(batch)):
        part = {name: tensor[rows] for name, tensor in inputs.items()}
        with torch.autocast(device.type, torch.bfloat16, uses_bf16(recipe.precision, device)):
            logits = model(**part, decoder_input_ids=shifted[rows], use_cache=False).logits
        total = cross_entropy(
            logits.flatten(0, 1).float(),  # [B * L, V]
            labels[rows].flatten(),
            reduction="sum",
            label_smoothing=recipe.label_smoothing,
        )
        losses.append(total / target.attention_mask.sum())
        losses[-1].backward()
    return torch.stack(losses).detach().sum()


class Generator:
    def __init__(self, name: str, device_name: str, precision: str) -> None:
        device = pick_device(device_name)
        self.tokenizer, model = _load(name)
        dtype = torch.bfloat16 if uses_bf16(precision, device) else torch.float32
        self.model = model.to(device, dtype).eval()
        # Keep only token ids: a checkpoint's own settings may demand long or unrepeated text.
        ids = {k: v for k, v in model.generation_config.to_dict().items() if k.endswith("token_id")}
        self.model.generation_config = GenerationConfig(
            **ids, max_new_tokens=MAX_QUESTION_TOKENS, num_beams=1, do_sample=False
        )

    @torch_settings()
    def ask(self, prompts: list[str]) -> list[str]:
        return in_batches(self._ask, prompts, len)

    def _ask(self, prompts: list[str]) -> list[str]:
        inputs = _encode(self.tokenizer, prompts, MAX_PROMPT_TOKENS, PROMPT_STEP)
        with torch.inference_mode():
            output = self.model.generate(**inputs.to(self.model.device))
        return self.tokenizer.batch_decode(output, skip_special_tokens=True)


load_generator = cache(Generator)


def _load(name: str) -> tuple[Any, Any]:
    return load(AutoTokenizer, name), load_whole(AutoModelForSeq2SeqLM, name, dtype=torch.float32)


def _start_marker_as_a_word(tokenizer: Any, model: Any) -> None:
    """A new row starts at the mean embedding, which a frozen table could never make distinct."""
    table = model.get_input_embeddings().weight
    with torch.no_grad():
        word = tokenizer.encode(" ***", add_special_tokens=False)[-1]
        table[tokenizer.convert_tokens_to_ids(MARKER)] = table[word]


def _encode(tokenizer: Any, texts: list[str], limit: int, step: int) -> Any:
    return tokenizer(
        texts,
        padding=True,
        pad_to_multiple_of=step,
        truncation=True,
        max_length=limit,
        return_token_type_ids=False,
        return_tensors="pt",
    )


def _batches(examples: list[Example], recipe: Recipe) -> list[list[Example]]:
    """Shuffled batches of prompts of like length, which waste little on padding."""
    rng, size = random.Random(recipe.seed), recipe.batch_size
    batches: list[list[Example]] = []
    for _ in range(recipe.epochs):
        ordered = sorted(examples, key=lambda example: len(example[0]) * rng.uniform(0.8, 1.2))
        epoch = [ordered[at : at + size] for at in range(0, len(ordered), size)]
        batches += rng.sample(epoch, len(epoch))
    return batches[: recipe.max_steps or None]
