"""From a prompt's text to a reading of it, and from edits back to text.

syntax (what is not description) → pipeline (one spaCy Doc) → reading (one frozen value) → editing (at offsets)
"""
