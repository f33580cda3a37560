"""From a selection to the final prompt, in each dialect."""
