"""A test-only node pack: a real SDXL-shaped model, small enough to sample on a CPU.

Its weights are random, so its pictures are noise that depends on the prompt and the seed.
"""

import zlib

import comfy.model_patcher
import comfy.sd
import comfy.sdxl_clip
import comfy.supported_models
import torch
from comfy.ldm.models.autoencoder import AutoencoderKL
from comfy.supported_models_base import ClipTarget

UNET = {
    "image_size": 32,
    "in_channels": 4,
    "out_channels": 4,
    "model_channels": 32,
    "channel_mult": [1, 1, 2],
    "num_res_blocks": [1, 1, 1],
    "transformer_depth": [0, 0, 0],
    "transformer_depth_output": [0] * 6,
    "transformer_depth_middle": 1,
    "context_dim": 64,
    "adm_in_channels": 1568,
    "num_classes": "sequential",
    "use_spatial_transformer": True,
    "use_linear_in_transformer": True,
    "legacy": False,
    "use_checkpoint": False,
    "use_temporal_attention": False,
    "use_temporal_resblock": False,
}
TRANSFORMER = {
    "image_model": "qwen_image",
    "num_layers": 1,
    "attention_head_dim": 16,
    "num_attention_heads": 2,
    "joint_attention_dim": 32,
    "axes_dims_rope": (4, 6, 6),
}
TEXT_ENCODER = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_attention_heads": 2,
    "num_hidden_layers": 3,
    "projection_dim": 32,
}
AUTOENCODER = {
    "embed_dim": 4,
    "ddconfig": {
        "double_z": True,
        "z_channels": 4,
        "resolution": 256,
        "in_channels": 3,
        "out_ch": 3,
        "ch": 32,
        "ch_mult": [1, 1, 1, 1],
        "num_res_blocks": 0,
        "attn_resolutions": [],
        "dropout": 0.0,
    },
}


def fill(module):
    """Give every parameter a seeded value; the host allocates them without initialising."""
    generator = torch.Generator().manual_seed(0)
    for name, parameter in module.named_parameters():
        if parameter.dim() > 1:
            values = torch.randn(parameter.shape, generator=generator) / parameter[0].numel() ** 0.5
        else:
            values = torch.full(parameter.shape, 1.0 if name.endswith("weight") else 0.0)
        parameter.data.copy_(values)
    return module


def build_model(config):
    config.set_inference_dtype(torch.float32, None)
    model = config.get_model({})
    fill(model.diffusion_model)
    cpu = torch.device("cpu")
    return comfy.model_patcher.ModelPatcher(model, load_device=cpu, offload_device=cpu)


def build_clip():
    clip = comfy.sd.CLIP(
        ClipTarget(comfy.sdxl_clip.SDXLTokenizer, comfy.sdxl_clip.SDXLClipModel),
        model_options={
            "clip_l_model_config": TEXT_ENCODER,
            "clip_g_model_config": TEXT_ENCODER,
            "dtype": torch.float32,
        },
    )
    fill(clip.cond_stage_model)
    return clip


def build_vae():
    weights = fill(AutoencoderKL(**AUTOENCODER)).state_dict()
    return comfy.sd.VAE(sd=weights, config={"params": AUTOENCODER}, dtype=torch.float32)


class TinyCheckpoint:
    """Stands in for CheckpointLoaderSimple; any ``ckpt_name`` gives the same model."""

    CATEGORY = "tests"
    RETURN_TYPES = ("MODEL", "CLIP", "VAE")
    FUNCTION = "load"

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"ckpt_name": ("STRING", {"default": "tiny"})}}

    def load(self, ckpt_name):
        return build_model(comfy.supported_models.SDXL(UNET)), build_clip(), build_vae()


class TinyQwenImage:
    """Another family: a flow transformer on latents with a time axis, whose text encoder is a language model."""

    CATEGORY = "tests"
    RETURN_TYPES = ("MODEL", "CLIP")
    FUNCTION = "load"

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {}}

    def load(self):
        return build_model(comfy.supported_models.QwenImage(TRANSFORMER)), WordEncoder()


class WordEncoder:
    """Encodes as a language model does: a row for each token, an attention mask, and nothing pooled."""

    def tokenize(self, text):
        return [zlib.crc32(word.encode()) for word in ["<start>", *text.split(), "<padding>"]]

    def encode_from_tokens_scheduled(self, tokens):
        rows = torch.stack([torch.randn(32, generator=torch.Generator().manual_seed(token)) for token in tokens])
        return [[rows[None], {"attention_mask": torch.tensor([[1] * (len(tokens) - 1) + [0]])}]]


NODE_CLASS_MAPPINGS = {"TinyCheckpoint": TinyCheckpoint, "TinyQwenImage": TinyQwenImage}
