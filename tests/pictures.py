"""Made-up photos, and a tiny untrained image model that reads them offline."""

import numpy as np
import pandas as pd
from PIL import Image

COLOURS = {"red": (220, 30, 30), "green": (30, 180, 30), "blue": (30, 30, 220)}


def tiny_model(folder, kind="Dinov2"):
    import torch
    import transformers

    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    vision = sizes | {"image_size": 32, "patch_size": 8}
    settings = {
        "CLIP": {"vision_config": vision, "text_config": sizes},
        "ResNet": {"embedding_size": 8, "hidden_sizes": [8, 16], "depths": [1, 1]},
        "ViT": vision | {"image_size": 224, "patch_size": 32},
        "Bert": sizes,
    }.get(kind, vision)
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        config = getattr(transformers, f"{kind}Config")(**settings)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder


def picture(rng, colour=None, size="small"):
    """Grey blotches, with a coloured square somewhere among them."""
    pixels = np.repeat(rng.integers(100, 256, (8, 8, 1), dtype=np.uint8), 3, axis=2)
    if colour:
        side = 3 if size == "small" else 6
        top, left = rng.integers(9 - side, size=2)
        pixels[top : top + side, left : left + side] = COLOURS[colour]
    return Image.fromarray(pixels).resize((64, 64), Image.Resampling.NEAREST)


def album(folder, n=90, seed=0):
    """Writes n photos and their table, photos.csv, and returns the table."""
    rng = np.random.default_rng(seed)
    (folder / "shots").mkdir(parents=True)
    table = pd.DataFrame({"photo": [f"shots/snap {i}.{('jpg', 'png', 'webp')[i % 3]}" for i in range(n)]})
    table["colour"], table["size"] = rng.choice(list(COLOURS), n), rng.choice(["small", "large"], n)
    for file, colour, size in table.to_numpy():
        picture(rng, colour, size).save(folder / file)
    table.to_csv(folder / "photos.csv", index=False)
    return table
