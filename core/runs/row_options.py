"""The enrichment options that a row of a table may set, by the step of the method that takes them."""

PARSING: dict[str, type] = {"subject": str}
CHOOSING: dict[str, type] = {"strategy": str, "k": int, "intensity": float, "variation": int, "keep": str, "ban": str}
INSERTING: dict[str, type] = {"context_words": bool, "phrases": bool, "weight": float, "replace_clashes": bool}
OPTIONS = {**CHOOSING, **INSERTING, **PARSING}

NODE_OPTIONS = {
    "EPIG_EmotionPrompt": OPTIONS,
    "EPIG_PromptDecomposer": PARSING,
    "EPIG_VADDescriptorSelector": CHOOSING,
    "EPIG_RoleAwareAugmenter": INSERTING,
}
