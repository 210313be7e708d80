"""Course text: words, keywords, similar courses and search."""
