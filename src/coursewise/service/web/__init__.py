"""The web app. Every page is rendered here; `static/app.js` posts a visitor's choices and swaps in what changed."""
