"""The JSON API. Ids travel in the query or the body, never in the path, so that any character is safe in them."""
