"""Render, measure and revise. Nothing here renders: the node and `epig batch` do, with what `next_attempt` asks for."""
