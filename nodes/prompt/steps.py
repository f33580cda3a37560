"""The paper's three steps on a prompt, a node each."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from comfy_api.latest import io

from ...core.settings import Value
from .. import files
from ..sockets import DescriptorsSocket, RolesSocket, TargetSocket, card
from . import inputs
from .cards import listed_cues
from .combinations import combinations

if TYPE_CHECKING:
    from ...core.emotion import Target
    from ...core.prompt.reading import Reading
    from ...core.selection.choice import Selection
    from ...core.writing.augment import Choice


class Descriptors(NamedTuple):
    """What the selector hands the augmenter."""

    reading: "Reading"
    selection: "Selection"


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
            inputs=[
                inputs.prompt(),
                inputs.folded("subject"),
                inputs.folded("pipeline"),
            ],
            outputs=[
                RolesSocket.Output("roles", tooltip="The parsed prompt, for the selector."),
                io.String.Output("subject", tooltip="Who or what carries the emotion."),
                io.String.Output("stimulus", tooltip="The cause of the emotion, or else the place."),
                io.String.Output("context", tooltip="The rest of the prompt."),
                io.String.Output("prompt", tooltip="The prompt as you wrote it."),
            ],
        )

    @classmethod
    def execute(cls, prompt: str, **settings: Value) -> io.NodeOutput:
        from ...core.prompt.reading import read

        checked = inputs.settings_from(settings)
        reading = read(prompt, checked.subject, checked.pipeline)
        subject, stimulus, context = reading.subject_text, reading.stimulus_text, reading.context_text
        described = f"{subject} ({reading.subject.kind})" if reading.subject else ""
        rows = [["subject", described], ["stimulus", stimulus], ["context", context]]
        return io.NodeOutput(reading, subject, stimulus, context, prompt, ui=card(rows=rows, notes=reading.notes))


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
            is_input_list=True,
            inputs=[
                TargetSocket.Input("target", tooltip="The emotion to aim at."),
                RolesSocket.Input("roles", tooltip="The decomposed prompt, so that the words suit it."),
                inputs.shown("intensity"),
                inputs.shown("variation"),
                inputs.shown("strategy"),
                inputs.shown("k"),
                inputs.shown("lexicon"),
                inputs.folded("keep"),
                inputs.folded("ban"),
                inputs.folded("gamma"),
                inputs.every_combination(),
                inputs.shown("dialect"),
                inputs.folded("channels"),
            ],
            outputs=[
                DescriptorsSocket.Output(
                    "descriptors", is_output_list=True, tooltip="The words with their roles, and the prompt they suit."
                ),
                io.String.Output("words", is_output_list=True, tooltip="The same words as text, with commas between."),
            ],
        )

    @classmethod
    def fingerprint_inputs(cls, lexicon: Sequence[str | None] = (), **_: Any) -> str:
        return " ".join(map(files.fingerprint, lexicon))

    @classmethod
    def execute(
        cls,
        target: "list[Target]",
        roles: "list[Reading]",
        every_combination: Sequence[bool] = (False,),
        **settings: list[Value],
    ) -> io.NodeOutput:
        from ...core.selection.select import select
        from ...core.writing.augment import ranking

        chosen, words, cards = [], [], []
        for job in combinations({"roles": roles, "target": target, **settings}, pair_equal=not every_combination[0]):
            checked = inputs.settings_from(job)
            selection = select(job["roles"], job["target"], checked)
            ranked = ranking(selection, selection.choices.picks)
            chosen.append(Descriptors(job["roles"], selection))
            words.append(", ".join(choice.word for choice in ranked))
            cards.append(_ranking_card(ranked, selection, checked.strategy))
        return io.NodeOutput(chosen, words, ui={"epig": cards})


def _ranking_card(ranked: "Sequence[Choice]", selection: "Selection", strategy: str) -> dict[str, Any]:
    notes = selection.choices.notes
    if strategy != "paper":
        cues = listed_cues(ranked, selection.dialect)
        return {"cues": cues, "rows": [["dialect", selection.dialect]], "notes": notes}
    rows = [[choice.word, choice.role, f"{choice.relevance:.3f}"] for choice in ranked]
    return {"table": {"columns": ["word", "role", "relevance"], "rows": rows}, "notes": notes}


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
            is_input_list=True,
            inputs=[
                DescriptorsSocket.Input("descriptors", tooltip="The selector's words, with the prompt that they suit."),
                inputs.shown("context_words"),
                inputs.shown("phrases"),
                inputs.folded("weight"),
                inputs.folded("replace_clashes"),
            ],
            outputs=[
                *inputs.prompt_outputs(),
                io.String.Output("notes", is_output_list=True, tooltip="What was left out, and why; one note a line."),
            ],
        )

    @classmethod
    def execute(cls, descriptors: list[Descriptors], **settings: list[Value]) -> io.NodeOutput:
        from ...core.writing.augment import augment

        jobs = combinations({"descriptors": descriptors, **settings}, pair_equal=True)
        chosen = [job["descriptors"] for job in jobs]
        results = [
            augment(words.reading, words.selection, inputs.settings_from(job))
            for words, job in zip(chosen, jobs, strict=True)
        ]
        return io.NodeOutput(
            [result.enriched for result in results],
            [result.negative for result in results],
            [words.selection.target for words in chosen],
            [result.prompt for result in results],
            ["\n".join(result.notes) for result in results],
            ui={"epig": [{"text": each.enriched, "spans": each.spans, "notes": each.notes} for each in results]},
        )
