"""Turns the schemas into the committed models. Run it with `python -m codegen`."""
