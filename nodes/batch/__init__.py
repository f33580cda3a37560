"""The benchmark node, and the route that headless runs ask about this server."""
