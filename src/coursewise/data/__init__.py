"""The checked tables, and the arrays that everything above works on."""
