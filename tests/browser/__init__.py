"""A package, so that the browser closes when these tests end: Playwright holds the thread's event loop."""
