"""The web app. The server renders every page; `static/` posts the visitor's profile and swaps in what changed."""
