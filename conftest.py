"""Makes plain `pytest claims/` an audit."""

pytest_plugins = ["lecture_audit.plugin"]
