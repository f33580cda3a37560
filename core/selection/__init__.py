"""Strategies, which go from a reading of the prompt and a target to the words to insert."""

STRATEGIES = {"visual": ".visual", "paper": ".paper"}
"""Each strategy's name, and the module that has its `choose` function. It is loaded on first use."""
