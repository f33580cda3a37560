"""The ComfyUI adapters. Nothing outside this folder imports the host."""

from comfy_api.latest import ComfyExtension

from . import files, routes
from .batch import host
from .batch.benchmark import Benchmark
from .prompt.all_in_one import EmotionPrompt
from .prompt.guidance import EmotionGuidance
from .prompt.save import SaveImage
from .prompt.steps import PromptDecomposer, RoleAwareAugmenter, VADDescriptorSelector
from .prompt.targets import EmotionList, EmotionMixer, EmotionPad, EmotionSweep
from .scoring.grid import LabelledGrid
from .scoring.picker import ImagePicker
from .scoring.plot import AffectPlot
from .scoring.scorer import CLIPAffectScorer
from .search.nodes import EmotionSearch, EmotionSearchStep

NODES: list[type] = [
    EmotionPrompt,
    EmotionPad,
    EmotionMixer,
    EmotionSweep,
    EmotionList,
    EmotionGuidance,
    PromptDecomposer,
    VADDescriptorSelector,
    RoleAwareAugmenter,
    SaveImage,
    CLIPAffectScorer,
    ImagePicker,
    AffectPlot,
    LabelledGrid,
    Benchmark,
    EmotionSearch,
    EmotionSearchStep,
]


class Extension(ComfyExtension):
    async def on_load(self) -> None:
        files.register()
        routes.register()
        host.register()

    async def get_node_list(self) -> list[type]:
        return NODES
