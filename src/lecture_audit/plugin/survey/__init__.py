"""The survey: each study over the choices of its assumed settings, and the record of what it measured."""
