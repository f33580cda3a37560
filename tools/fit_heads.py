"""Fit a backbone's heads, and write them into the package.

    python tools/fit_heads.py oasis/ratings.csv glasgow.csv drawings [--model SigLIP-B/16]

They are fitted on every label. tools/measure_heads.py fits them again without the pictures that it measures on.
"""

import json

from epig.core.scoring.heads import Shipped, heads_path, to_json
from fit_calibrated import BENDS, fit_calibrated
from fit_expressed import fit_expressed
from head_data import Data, arguments

CREDIT = (
    "Fitted to people's ratings of the OASIS photographs (Kurdi, Lozano and Banaji 2017), with a prior from the "
    "Glasgow Norms (Scott et al. 2019, CC BY 4.0). `expressed` is also fitted to model labels of those photographs, "
    "of Noto Emoji (Google), Twemoji (Twitter), Fluent Emoji (Microsoft) and EmojiOne, and of Avataaars and Open "
    "Peeps (Pablo Stanley)."
)


def main() -> None:
    data = Data(arguments(__doc__))
    heads = Shipped(
        fit_expressed(data.photos, data.drawings, data.texts),
        fit_calibrated(data.photos, data.texts.directions, BENDS[data.model]),
    )
    text = json.dumps({"credit": CREDIT, **to_json(heads)}, separators=(",", ":"))
    heads_path(data.model).write_text(text + "\n", encoding="utf-8")
    print(f"Wrote {heads_path(data.model)}")


if __name__ == "__main__":
    main()
