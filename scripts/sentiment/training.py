"""The fine-tuning loop."""

import copy
import random
import re
import time
from collections.abc import Sequence
from pathlib import Path

import torch
from sentiment import examples
from sentiment.encoder import Batch, Encoder
from sentiment.examples import LABELS, Example
from torch import Tensor
from torch.nn import functional

from stocktui.engine.news.sentiment.tokens import Tokenizer

EPOCHS, BATCH, SEED = 4, 32, 0
RATE, HEAD_RATE = 1e-4, 1e-3
TURNS_RATE = 0.2  # Of those, in the round of turns.txt.
REFIT_EPOCHS, OTHERS_EPOCHS, REFIT_RATE = 3, 2, 1.5
REFIT_KEPT = 0.75  # Of the refit's change to each weight. All of it does worse on the held-back rows.
REFITTED = re.compile(
    r"heads\.|layers\.(?![01]\.)\d+\.(qkv|mix)\."
)  # Attention after the first stage, and heads.
WARM_UP = 0.06  # The share of the steps over which the rates climb.
SMOOTHING = 0.05
EARLY_WEIGHT = 0.15  # Of each earlier head's loss, beside the last head's.


def fit(fitted: Sequence[Example], held: Sequence[Example], checkpoint: Path) -> None:
    """Fits a new encoder, and saves it after each epoch."""
    torch.manual_seed(SEED)
    chance = random.Random(SEED)
    model = Encoder()
    _train(model, [examples.epoch(fitted, chance) for _ in range(EPOCHS)], 1.0, held, checkpoint)
    _train(model, [examples.turns_round(fitted, random.Random(SEED + 1))], TURNS_RATE, held, checkpoint)
    chance = random.Random(SEED + 2)
    refit(model, [examples.refit_epoch(fitted, chance) for _ in range(REFIT_EPOCHS)], held, checkpoint)
    chance = random.Random(SEED + 3)
    refit(model, [examples.others_epoch(fitted, chance) for _ in range(OTHERS_EPOCHS)], held, checkpoint)


def refit(
    model: Encoder, epochs: Sequence[Sequence[Example]], held: Sequence[Example], checkpoint: Path
) -> None:
    """Teaches the epochs to a fifth of the weights, and leaves the rest as they are."""
    for name, weight in model.named_parameters():
        weight.requires_grad_(bool(REFITTED.match(name)))
    before = copy.deepcopy(model.state_dict())
    _train(model, epochs, REFIT_RATE, held, checkpoint)
    model.load_state_dict(
        {name: before[name].lerp(now, REFIT_KEPT) for name, now in model.state_dict().items()}
    )
    torch.save(model.state_dict(), checkpoint)


def _train(
    model: Encoder,
    rounds: Sequence[Sequence[Example]],
    rate: float,
    held: Sequence[Example],
    checkpoint: Path,
) -> None:
    epochs = [_encoded(model, rows) for rows in rounds]
    steps = sum(-(-len(rows) // BATCH) for rows in epochs)
    print(f"{steps:,} steps, {sum(len(ids) for rows in epochs for ids, _ in rows):,} tokens", flush=True)
    groups = [
        {"params": [*model.layers.parameters(), *model.norm.parameters()], "lr": rate * RATE},
        {"params": [*model.heads.parameters(), model.mark], "lr": rate * HEAD_RATE},
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (WARM_UP * steps), (1 - step / steps) / (1 - WARM_UP))
    )
    for rows in epochs:
        model.train()
        for start in range(0, len(rows), BATCH):
            texts, labels = zip(*rows[start : start + BATCH], strict=True)
            with torch.autocast("cpu", enabled=torch.ops.mkldnn._is_mkldnn_bf16_supported()):
                loss = _loss(model(Batch.of(texts)).float(), torch.tensor(labels))
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            if schedule.last_epoch % 50 == 0:
                print(f"step {schedule.last_epoch}: loss {loss:.2f}, {time.process_time():.0f} s", flush=True)
        torch.save(model.state_dict(), checkpoint)
        _report(model, held)


def _encoded(model: Encoder, rows: Sequence[Example]) -> list[tuple[list[int], int]]:
    """Token ids and labels. A label for one company is left out if the tokens do not reach its name."""
    tokenizer = Tokenizer(model.vocabulary)
    texts = [tokenizer.ids(tokenizer.words(row.text, row.mentions)) for row in rows]
    return [
        (ids, LABELS.index(row.label))
        for row, ids in zip(rows, texts, strict=True)
        if row.is_whole or tokenizer.subject[0] in ids
    ]


def _loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Earlier heads also learn the last one's chances, so that a sure one can stand in for it."""
    *early, last = logits
    taught = (last.detach().softmax(-1) + functional.one_hot(labels, len(LABELS))) / 2
    loss = functional.cross_entropy(last, labels, label_smoothing=SMOOTHING)
    return loss + EARLY_WEIGHT * sum(functional.cross_entropy(head, taught) for head in early)


@torch.no_grad()
def _report(model: Encoder, held: Sequence[Example]) -> None:
    model.eval()
    for source in examples.SHARES:
        rows = [row for row in held if row.source == source]
        texts, labels = zip(*_encoded(model, rows), strict=True)
        logits = torch.cat([model(Batch.of(texts[at : at + BATCH])) for at in range(0, len(texts), BATCH)], 1)
        right = (logits.argmax(-1) == torch.tensor(labels)).float().mean(1)
        print(f"{source}, held back, by head:", *(f"{share:.3f}" for share in right), flush=True)
