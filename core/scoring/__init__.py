"""Measuring the emotion of images with CLIP, and picking and drawing with the scores."""
