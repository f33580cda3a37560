"""Nodes that score images, and pick, plot and lay them out."""

from .grid import LabelledGrid
from .picker import ImagePicker
from .plot import AffectPlot
from .scorer import CLIPAffectScorer

NODES = [CLIPAffectScorer, ImagePicker, AffectPlot, LabelledGrid]
