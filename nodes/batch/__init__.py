"""The benchmark node, and the route that headless runs ask about this server."""

from .benchmark import Benchmark
from .host import register

__all__ = ["NODES", "register"]

NODES: list[type] = [Benchmark]
