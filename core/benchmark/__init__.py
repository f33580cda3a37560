"""The paper's benchmark: its design and its report."""
