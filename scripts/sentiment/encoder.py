"""intfloat/e5-small-v2 (Wang and others 2022, MIT) with a head of three labels after every two layers."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from stocktui.engine.news.sentiment.tokens import LONGEST, SUBJECT

BASE = "intfloat/e5-small-v2"
WIDTH, HEADS, DEPTH = 384, 12, 12
STAGE = 2  # Layers between two heads.
DROPOUT = 0.1
# The subject's token starts as the mean of these, so that it reads as some company's name.
COMPANIES = "microsoft boeing nokia siemens toyota intel nike honda samsung ibm chrysler motorola sony"
_PARTS = {
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "down_norm": "output.LayerNorm",
}


class Batch(NamedTuple):
    """Texts packed end to end into rows, so that little work goes on padding."""

    ids: Tensor
    places: Tensor  # Of each token in its own text.
    owners: Tensor  # The text that each token belongs to, or -1 for padding.

    @classmethod
    def of(cls, texts: Sequence[Sequence[int]]) -> "Batch":
        rows: list[list[tuple[int, int, int]]] = []
        for owner in sorted(range(len(texts)), key=lambda owner: -len(texts[owner])):
            row = next((row for row in rows if len(row) + len(texts[owner]) <= LONGEST), None)
            if row is None:
                rows.append(row := [])
            row += [(token, place, owner) for place, token in enumerate(texts[owner])]
        return cls(*torch.tensor([row + [(0, 0, -1)] * (LONGEST - len(row)) for row in rows]).unbind(-1))


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.qkv, self.mix = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.mix_norm, self.down_norm = nn.LayerNorm(WIDTH, 1e-12), nn.LayerNorm(WIDTH, 1e-12)

    def forward(self, x: Tensor, hidden: Tensor) -> Tensor:
        query, key, value = self.qkv(x).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        # Written out, since PyTorch's fused attention is slow to differentiate in bfloat16 on a CPU.
        attended = (query @ key.mT * (WIDTH // HEADS) ** -0.5 + hidden).softmax(-1) @ value
        x = self.mix_norm(x + self._drop(self.mix(attended.transpose(1, 2).flatten(2))))
        return self.down_norm(x + self._drop(self.down(functional.gelu(self.up(x)))))

    def _drop(self, x: Tensor) -> Tensor:
        return functional.dropout(x, DROPOUT, self.training)


class Head(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.up, self.out = nn.Linear(WIDTH, WIDTH // 2), nn.Linear(WIDTH // 2, 3)

    def forward(self, x: Tensor, means: Tensor) -> Tensor:
        return self.out(means @ functional.gelu(self.up(x.flatten(0, 1))))


class Encoder(nn.Module):
    """The embeddings stay as they were pretrained."""

    def __init__(self) -> None:
        super().__init__()
        pretrained = load_file(hf_hub_download(BASE, "model.safetensors"))
        self.vocabulary, words = _vocabulary(pretrained["embeddings.word_embeddings.weight"])
        places = pretrained["embeddings.position_embeddings.weight"][:LONGEST]
        self.words = nn.Embedding.from_pretrained(words)
        self.places = nn.Embedding.from_pretrained(
            places + pretrained["embeddings.token_type_embeddings.weight"][0]
        )
        self.norm = nn.LayerNorm(WIDTH, 1e-12)
        self.layers = nn.ModuleList(Layer() for _ in range(DEPTH))
        self.mark = nn.Parameter(0.1 * torch.randn(WIDTH))  # Added to the subject's token.
        self.heads = nn.ModuleList(Head() for _ in range(DEPTH // STAGE))
        self.load_state_dict(_renamed(pretrained), strict=False)

    def forward(self, batch: Batch) -> Tensor:
        """The logits of negative, neutral and positive, by head and by text."""
        hidden = torch.where(batch.owners[:, :, None] == batch.owners[:, None, :], 0, -torch.inf)[:, None]
        owned = (batch.owners.flatten() == torch.arange(int(batch.owners.max()) + 1)[:, None]).float()
        x = self.norm(self.words(batch.ids) + self.places(batch.places))
        x = x + (batch.ids == self.vocabulary.index(SUBJECT))[..., None] * self.mark
        logits = []
        for index, head in enumerate(self.heads):
            for layer in self.layers[index * STAGE : (index + 1) * STAGE]:
                x = layer(x, hidden)
            logits.append(head(x, owned / owned.sum(1, keepdim=True)))
        return torch.stack(logits)


def _vocabulary(table: Tensor) -> tuple[list[str], Tensor]:
    """The tokens that English headlines need, with the subject's first, and their embeddings."""
    tokens = Path(hf_hub_download(BASE, "vocab.txt")).read_text(encoding="utf-8").splitlines()
    kept = [
        index
        for index, token in enumerate(tokens)
        if (token.isascii() or token in "€£¥₹…") and not token.startswith("[unused")
    ]
    names = table[[tokens.index(name) for name in COMPANIES.split()]]
    subject = functional.normalize(names.mean(0), dim=0) * names.norm(dim=1).mean()
    return [SUBJECT, *(tokens[index] for index in kept)], torch.cat([subject[None], table[kept]])


def _renamed(pretrained: dict[str, Tensor]) -> dict[str, Tensor]:
    state = {}
    for kind in ("weight", "bias"):
        state[f"norm.{kind}"] = pretrained[f"embeddings.LayerNorm.{kind}"]
        for index in range(DEPTH):
            source, target = f"encoder.layer.{index}", f"layers.{index}"
            state[f"{target}.qkv.{kind}"] = torch.cat(
                [pretrained[f"{source}.attention.self.{part}.{kind}"] for part in ("query", "key", "value")]
            )
            for ours, theirs in _PARTS.items():
                state[f"{target}.{ours}.{kind}"] = pretrained[f"{source}.{theirs}.{kind}"]
    return state
