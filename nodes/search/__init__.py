"""Emotion Search, which has the host run the artist's own graph again until a picture is on target."""
