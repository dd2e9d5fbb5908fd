"""English and Chinese text, with no Django in it."""
