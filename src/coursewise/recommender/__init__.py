"""A fitted model: its requests, and its folder on disk. Nothing here imports training code."""
