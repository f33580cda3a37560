"""The nodes that make targets and enrich prompts."""

from .all_in_one import EmotionPrompt
from .save import SaveImage
from .steps import PromptDecomposer, RoleAwareAugmenter, VADDescriptorSelector
from .targets import EmotionMixer, EmotionPad, EmotionSweep

NODES: list[type] = [
    EmotionPrompt,
    EmotionPad,
    EmotionMixer,
    EmotionSweep,
    PromptDecomposer,
    VADDescriptorSelector,
    RoleAwareAugmenter,
    SaveImage,
]
