"""Shows how `epig batch` binds each API-format workflow in a folder, for a person to read.

    python tools/check_workflows.py FOLDER

Under each name: what `--workflow` replaces, the texts that it leaves alone, and the graph that `--loader` builds.
"""

import sys
from pathlib import Path

from epig.core.comfy.binding import bind
from epig.core.comfy.graph import Graph, feeding, value_at
from epig.core.comfy.loader import read_loader
from epig.core.comfy.shipped import text_to_image
from epig.core.comfy.workflow_file import read_graph
from epig.errors import EpigError, quoted


def show_binding(path: Path) -> None:
    workflow = bind(read_graph(path), None)
    graph, placed = workflow.graph, workflow.places()
    for slot in ("text", "prompt", "negative"):
        for place in workflow.slots[slot]:
            kept = workflow.kept.get(".".join(place), "")
            print(f"  {slot:9}{'.'.join(place):18}{quoted(value_at(graph, place), 45)}", kept and f"keeping {kept}")
    for id_ in feeding(graph, [saver for saver, _ in workflow.outputs]):
        for name, value in graph[id_]["inputs"].items():
            if isinstance(value, str) and value.count(" ") > 2 and (id_, name) not in placed:
                print(f"  {'left':9}{f'{id_}.{name}':18}{quoted(value, 45)}")


def show_loader(path: Path) -> None:
    loader = read_loader(path)
    graph: Graph = text_to_image(loader, loader.sampling, None).graph
    kinds = dict.fromkeys(each["class_type"] for each in graph.values())
    print("  loader  ", *vars(loader.sampling).values(), "|", *kinds)


def main() -> None:
    paths = sorted(Path(sys.argv[1]).glob("*.json"))
    taken = {show_binding: 0, show_loader: 0}
    for path in paths:
        print(path.name)
        for show in taken:
            try:
                show(path)
                taken[show] += 1
            except EpigError as error:
                print(f"  REFUSED  {error}")
    print(f"Of {len(paths)}, --workflow takes {taken[show_binding]} with no flag, and --loader {taken[show_loader]}.")


if __name__ == "__main__":
    main()
