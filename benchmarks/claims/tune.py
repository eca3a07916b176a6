"""Tune the change model on the labelled pairs, and write its adapter into the package.

python benchmarks/claims/tune.py [CHECKPOINT_FOLDER] [--added NAME...]

It needs PyTorch, and takes up to an hour on one core with bfloat16. The publisher's weights stay as they are. What is
learned is a low-rank addition to each matrix of the upper layers, the marks, and the head. One group of pairs in twenty
is left out, and shows what each threshold gives.

With --added it goes on from the package's adapter for one pass, in which the named files of pairs count twice. Give
new files names that sort last, so that the same groups stay left out.
"""

import argparse
import math
import random
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import torch
from examples import Pair, fitted_pairs, written_pairs
from huggingface_hub import snapshot_download
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from memlore.semantic.changes.convert import identity_of
from memlore.semantic.changes.graph import EPSILON, HEADS, LAYERS, MARKED_LAYER, MAX_TOKENS
from memlore.semantic.changes.pieces import paired, split, write_vocabulary
from memlore.semantic.models import ADAPTER, TOKENIZER
from memlore.semantic.space import CHANGE_MODEL
from memlore.text.words import overlap

RANK, EPOCHS, BATCH, RATE, WARM_UP = 8, 2, 32, 1e-3, 30
# Some labels are wrong, so none is taken as certain.
DOUBT = 0.01
LEFT_OUT = 20
CROSSINGS = 3000
# Texts from different lines that share more than this now and then do contradict each other.
MOST_OVERLAP = 0.35
CONTRADICTION = 2

Example = tuple[tuple[int, ...], list[int], bool]


class Tuned(nn.Module):
    """DeBERTa, computed as in `memlore.semantic.changes.graph`."""

    def __init__(self, checkpoint: dict[str, Tensor]) -> None:
        super().__init__()
        self.fixed = {name.removeprefix("deberta."): value.float() for name, value in checkpoint.items()}
        self.learned: dict[str, nn.Parameter] = {}
        for name, value in self.fixed.items():
            if name.startswith("encoder.layer.") and value.dim() == 2:
                self.fixed[name] = value.bfloat16()
                if int(name.split(".")[2]) >= MARKED_LAYER:
                    outputs, inputs = value.shape
                    self.learned[name.replace("weight", "down")] = nn.Parameter(torch.randn(RANK, inputs) / inputs**0.5)
                    self.learned[name.replace("weight", "up")] = nn.Parameter(torch.zeros(outputs, RANK))
        classes = self.fixed["classifier.weight"]
        self.learned["marks"] = nn.Parameter(torch.zeros(4, classes.shape[1]))
        self.learned["head.weight"] = nn.Parameter((classes[CONTRADICTION] - classes.mean(0))[None] / 2)
        self.learned["head.bias"] = nn.Parameter(torch.tensor([-1.0]))
        # What the lower layers make of a text never changes.
        self.lower: dict[tuple[int, ...], Tensor] = {}

    def forward(self, batch: list[Example]) -> Tensor:
        mask = padded([torch.zeros(len(tokens)) for tokens, _, _ in batch], -1e4)[:, None, None]
        if any(tokens not in self.lower for tokens, _, _ in batch):
            words = self.fixed["embeddings.word_embeddings.weight"][padded([torch.tensor(row[0]) for row in batch])]
            states = self.layers(self.normalised(words, "embeddings.LayerNorm"), mask, range(MARKED_LAYER))
            self.lower |= {row[0]: state[: len(row[0])].half() for row, state in zip(batch, states, strict=True)}
        states = padded([self.lower[tokens] for tokens, _, _ in batch])
        states = states + self.learned["marks"][padded([torch.tensor(marks) for _, marks, _ in batch])]
        first = self.layers(states, mask, range(MARKED_LAYER, LAYERS))[:, 0]
        pooled = functional.linear(first, self.fixed["pooler.dense.weight"], self.fixed["pooler.dense.bias"])
        return functional.linear(functional.gelu(pooled), self.learned["head.weight"], self.learned["head.bias"])[:, 0]

    def layers(self, states: Tensor, mask: Tensor, numbers: range) -> Tensor:
        for name in (f"encoder.layer.{number}" for number in numbers):
            attended = self.linear(
                self.attention(states, mask, f"{name}.attention.self"), f"{name}.attention.output.dense"
            )
            states = self.normalised(states + attended, f"{name}.attention.output.LayerNorm")
            inner = functional.gelu(self.linear(states, f"{name}.intermediate.dense"))
            states = self.normalised(states + self.linear(inner, f"{name}.output.dense"), f"{name}.output.LayerNorm")
        return states

    def attention(self, states: Tensor, mask: Tensor, name: str) -> Tensor:
        def by_head(value: Tensor, part: str) -> Tensor:
            return self.linear(value, f"{name}.{part}_proj").float().unflatten(-1, (HEADS, -1)).transpose(-2, -3)

        count, table = states.shape[1], self.fixed["encoder.rel_embeddings.weight"]
        positions = self.normalised(table[len(table) // 2 - count + 1 : len(table) // 2 + count], "encoder.LayerNorm")
        rows = (torch.arange(count)[:, None] - torch.arange(count) + count - 1).expand(len(states), HEADS, -1, -1)
        query, key, value = (by_head(states, part) for part in ("query", "key", "value"))
        forward = torch.einsum("bhtd,hpd->bhtp", query, by_head(positions, "key")).gather(-1, rows)
        backward = torch.einsum("bhtd,hpd->bhtp", key, by_head(positions, "query")).gather(-1, rows.mT)
        scores = (query @ key.mT + forward + backward.mT) / math.sqrt(3 * query.shape[-1])
        return ((scores + mask).softmax(-1) @ value).transpose(1, 2).flatten(2)

    def linear(self, value: Tensor, name: str) -> Tensor:
        value = value.bfloat16()
        result = functional.linear(value, self.fixed[f"{name}.weight"], self.fixed[f"{name}.bias"].bfloat16())
        if f"{name}.up" not in self.learned:
            return result
        return result + value @ self.learned[f"{name}.down"].bfloat16().T @ self.learned[f"{name}.up"].bfloat16().T

    def normalised(self, value: Tensor, name: str) -> Tensor:
        scale, shift = self.fixed[f"{name}.weight"], self.fixed[f"{name}.bias"]
        return functional.layer_norm(value.float(), scale.shape, scale, shift, EPSILON)


def padded(rows: list[Tensor], filler: float = 0) -> Tensor:
    return nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=filler)


def crossed_pairs(pairs: list[Pair]) -> Iterator[Pair]:
    """Texts about different things that have words in common, as most of a fact's neighbours in a store are."""
    for one in random.sample(pairs, CROSSINGS):
        others = (pair for pair in random.sample(pairs, 300) if pair.group != one.group)
        shares = {text: overlap(text, one.new) for pair in others for text in pair[:2]}
        old = max(shares, key=lambda text: shares[text] * (shares[text] <= MOST_OVERLAP))
        yield Pair(old, one.new, False, "crossed", one.group)


def sibling_pairs(pairs: list[Pair]) -> Iterator[Pair]:
    """Two neighbours of one note stand in the same list, and so hold together."""
    kept = [pair for pair in pairs if pair.source.startswith("notes") and not pair.is_change]
    for one, other in pairwise(kept):
        if one.group == other.group:
            yield Pair(other.new, one.new, False, "siblings", one.group)


def examples_of(pairs: list[Pair], vocabulary: Path) -> list[Example]:
    texts = list({text for pair in pairs for text in pair[:2]})
    tokens = dict(zip(texts, split(vocabulary, texts), strict=True))
    rows = ((*paired(tokens[pair.old], tokens[pair.new]), pair.is_change) for pair in pairs)
    return [(tuple(ids), marks, is_change) for ids, marks, is_change in rows if len(ids) <= MAX_TOKENS]


def batches_of(examples: list[Example]) -> list[list[Example]]:
    """Each of about one length, so that little is padding."""
    ordered = sorted(examples, key=lambda example: len(example[0]) + 3 * random.random())
    batches = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
    return random.sample(batches, len(batches))


def train(model: Tuned, examples: list[Example], epochs: int) -> None:
    optimiser = torch.optim.AdamW(model.learned.values(), RATE)
    batches = [batch for _ in range(epochs) for batch in batches_of(examples)]
    for step, batch in enumerate(batches):
        optimiser.param_groups[0]["lr"] = RATE * min((step + 1) / WARM_UP, 1) * (1 - step / len(batches))
        wanted = torch.tensor([1 - DOUBT if is_change else DOUBT for _, _, is_change in batch])
        optimiser.zero_grad()
        functional.binary_cross_entropy_with_logits(model(batch), wanted).backward()
        nn.utils.clip_grad_norm_(model.learned.values(), 1)
        optimiser.step()
        if step % 100 == 0:
            print(f"Step {step} of {len(batches)}", flush=True)


@torch.no_grad()
def report(model: Tuned, examples: list[Example]) -> None:
    batches = batches_of(examples)
    scores = torch.cat([model(batch) for batch in batches])
    is_change = torch.tensor([example[2] for batch in batches for example in batch])
    for needed in (0, 1, 2, 3, 3.5, 4):
        counts = [f"{int((scores[rows] > needed).sum())} of {int(rows.sum())}" for rows in (is_change, ~is_change)]
        print(f"Over {needed}: {counts[0]} changes, {counts[1]} look-alikes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", nargs="?")
    parser.add_argument("--added", nargs="+", default=[], metavar="NAME")
    arguments = parser.parse_args()
    files = ["model.safetensors", TOKENIZER]
    folder = Path(arguments.checkpoint or snapshot_download(CHANGE_MODEL, allow_patterns=files))
    random.seed(0)
    torch.manual_seed(0)
    written = written_pairs()
    known = [pair for pair in written if pair.group % LEFT_OUT]
    derived = [*crossed_pairs(known), *sibling_pairs(known), *(p for p in known if p.source in arguments.added)]
    with tempfile.TemporaryDirectory() as name:
        write_vocabulary(folder / TOKENIZER, Path(name))
        training = examples_of([*known, *fitted_pairs(), *derived], Path(name))
        testing = examples_of([pair for pair in written if not pair.group % LEFT_OUT], Path(name))
    model = Tuned(load_file(folder / "model.safetensors"))
    if arguments.added:
        adapter = load_file(ADAPTER)
        for name, value in model.learned.items():
            value.data = adapter[name].float()
    train(model, training, 1 if arguments.added else EPOCHS)
    base = torch.tensor(identity_of({"pooler.dense.weight": model.fixed["pooler.dense.weight"].numpy()}))
    save_file({name: value.detach().half() for name, value in model.learned.items()} | {"base": base}, ADAPTER)
    report(model, testing)


if __name__ == "__main__":
    main()
