"""The paper's three steps on a prompt, a node each."""

from typing import TYPE_CHECKING, Any

from comfy_api.latest import io

from .. import files
from ..sockets import DescriptorsSocket, RolesSocket, TargetSocket, card
from . import inputs

if TYPE_CHECKING:
    from ...core.emotion import Target
    from ...core.prompt.roles import Roles
    from ...core.selection.select import Selection


class PromptDecomposer(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="EPIG_PromptDecomposer",
            display_name="Prompt Decomposer (EPIG)",
            category="EPIG",
            description="Splits a prompt into its subject, the stimulus of the emotion, and the context.",
            search_aliases=[*inputs.ALIASES, "subject", "roles"],
            has_intermediate_output=True,
            inputs=[inputs.prompt(), *inputs.parsing()],
            outputs=[
                RolesSocket.Output("roles", tooltip="The parsed prompt, for the selector and the augmenter."),
                io.String.Output("subject", tooltip="Who or what carries the emotion."),
                io.String.Output("stimulus", tooltip="The cause of the emotion, or else the place."),
                io.String.Output("context", tooltip="The rest of the prompt."),
                io.String.Output("prompt", tooltip="The prompt as you wrote it, for the scorer."),
            ],
        )

    @classmethod
    def execute(cls, **widgets: Any) -> io.NodeOutput:
        from ...core.prompt.roles import decompose

        roles = decompose(**inputs.for_core(widgets))
        subject = f"{roles.subject} ({roles.kind})" if roles.subject else ""
        rows = [["subject", subject], ["stimulus", roles.stimulus], ["context", roles.context]]
        shown = card(rows=rows, notes=roles.notes)
        return io.NodeOutput(roles, roles.subject, roles.stimulus, roles.context, roles.prompt, ui=shown)


class VADDescriptorSelector(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="EPIG_VADDescriptorSelector",
            display_name="VAD Descriptor Selector (EPIG)",
            category="EPIG",
            description="Chooses the words that carry a target emotion, by their valence, arousal and dominance.",
            search_aliases=[*inputs.ALIASES, "lexicon", "adjectives"],
            has_intermediate_output=True,
            inputs=[
                TargetSocket.Input("target", tooltip="The emotion to aim at."),
                RolesSocket.Input("roles", tooltip="The decomposed prompt, so that the words suit it."),
                *inputs.steering(),
                *inputs.choosing(advanced=False),
                inputs.gamma(),
            ],
            outputs=[
                DescriptorsSocket.Output("descriptors", tooltip="The words, each with its role and relevance."),
                io.String.Output("words", tooltip="The same words as text, with commas between."),
            ],
        )

    @classmethod
    def fingerprint_inputs(cls, lexicon: str | None = None, **_: Any) -> str:
        return files.fingerprint(lexicon)

    @classmethod
    def execute(cls, target: "Target", roles: "Roles", **widgets: Any) -> io.NodeOutput:
        from ...core.selection.options import make_options
        from ...core.selection.select import select

        selection = select(roles, target, make_options(**inputs.for_core(widgets)))
        rows = [[choice.word, choice.role, f"{choice.relevance:.3f}"] for choice in selection.choices]
        shown = card(table={"columns": ["word", "role", "relevance"], "rows": rows}, notes=selection.notes)
        return io.NodeOutput(selection, ", ".join(choice.word for choice in selection.choices), ui=shown)


class RoleAwareAugmenter(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="EPIG_RoleAwareAugmenter",
            display_name="Role-Aware Augmenter (EPIG)",
            category="EPIG",
            description="Inserts the chosen words where they belong, and leaves the rest of the prompt as it is.",
            search_aliases=[*inputs.ALIASES, "insert"],
            has_intermediate_output=True,
            inputs=[
                RolesSocket.Input("roles", tooltip="The decomposed prompt."),
                DescriptorsSocket.Input("descriptors", tooltip="The selector's words."),
                *inputs.inserting(advanced=False),
            ],
            outputs=[
                *inputs.prompt_outputs(),
                io.String.Output("notes", tooltip="What was left out, and why; one note a line."),
            ],
        )

    @classmethod
    def execute(cls, roles: "Roles", descriptors: "Selection", **switches: Any) -> io.NodeOutput:
        from ...core.augment import augment

        result = augment(roles, descriptors, **switches)
        shown = card(text=result.enriched, spans=result.spans, notes=result.notes)
        return io.NodeOutput(result.enriched, result.negative, "\n".join(result.notes), ui=shown)
