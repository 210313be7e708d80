"""Course text: words, keywords and similar courses."""
