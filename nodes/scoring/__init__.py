"""Nodes that score images, and pick, plot and lay them out."""

from .drawing import AffectPlot, LabelledGrid
from .picker import ImagePicker
from .scorer import CLIPAffectScorer

NODES = [CLIPAffectScorer, ImagePicker, AffectPlot, LabelledGrid]
