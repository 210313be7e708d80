"""The requests that fitted arrays answer, in the user's own ids. Nothing here imports training code."""
